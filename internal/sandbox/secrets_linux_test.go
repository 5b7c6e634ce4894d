package sandbox

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"nbcheck/internal/config"
	"nbcheck/internal/testenv"
)

func TestCredentialsAreHidden(t *testing.T) {
	const key, certificate = "-----BEGIN EC PRIVATE KEY-----", "-----BEGIN CERTIFICATE-----"
	files := map[string]string{
		"tls/bundle.pem": certificate, "talk.key": "slides", "monkey.json": "{}", "tokenizer.json": `{"client_secret": 7}`, "id_rsa.pub": "ssh-rsa",
		".env.example": "", ".streamlit/config.toml": "", ".dvc/config": "", "secrets.toml": "", "venv/.env/pyvenv.cfg": "",
	}
	open := slices.Sorted(maps.Keys(files))
	maps.Copy(files, map[string]string{
		"tls/both.pem": certificate + key, "tls/server.key": key, "deploy_key": key, "shop-0123456789ab.json": `{"private_key": "` + key,
		"credentials.json": `{"installed":{"client_secret":"x"}}`, "token.json": `{"client_secret": "x"}`, "sa.json": key, "release.jks": "",
		"app/.streamlit/secrets.toml": "", ".aws/config": "", "a/.ssh/any": "", ".pgpass": "", ".dvc/config.local": "", "gha-creds-1f.json": "",
	})
	project := testenv.Tree(t, files)
	names := strings.Join(slices.Sorted(maps.Keys(files)), " ")
	each(t, func(t *testing.T, v variant) {
		b := newBench(t, v, Policy{Project: project})
		b.prints(b.newWorkspace(WorkspaceOptions{}), readable(project, names), strings.Join(open, " "))
	}, namespaces, landlock)
}

func TestNamingOneFileOfAHiddenFolderOpensNoOther(t *testing.T) {
	project := testenv.Tree(t, map[string]string{".aws/config": "", ".aws/credentials": ""})
	b := newBench(t, namespaces, Policy{Project: project, Trust: true, Config: config.Sandbox{Read: []string{".aws/config"}}})
	b.prints(b.newWorkspace(WorkspaceOptions{}), readable(project, ".aws/config .aws/credentials"), ".aws/config")
}

func TestOwnFoldersAreNeverSeen(t *testing.T) {
	each(t, func(t *testing.T, v variant) {
		project := testenv.Tree(t, map[string]string{"tests/a.py": "", "old/a.json": ""})
		own := []string{"old", "new", "tests/deep/store"}
		for range 2 { // the second run starts with what the first has made
			b := newBench(t, v, Policy{Project: project, Own: own})
			for _, folder := range own {
				must(t, save(project, folder+"/b.json", strings.NewReader("")))
			}
			b.prints(b.newWorkspace(WorkspaceOptions{}), "import glob; print(glob.glob('**', recursive=True))", "['tests', 'tests/a.py']")
		}
	}, namespaces, landlock)
}

func TestExposedSecrets(t *testing.T) {
	home := testenv.Tree(t, map[string]string{".aws/credentials": "", "data/table.csv": "", "data/.env": ""})
	project := testenv.Tree(t, map[string]string{".env": "", "app/.env": "", "notes": ""})
	t.Setenv("HOME", home)
	t.Setenv("MY_TOKEN", "token")
	policy := Policy{Project: project, Config: config.Sandbox{Env: []string{"MY_*", "PATH"}, Read: []string{".env", "app", "notes", "~/.aws", "~/data"}}}
	if values, files := Exposed(policy); len(values)+len(files) > 0 {
		t.Errorf("without trust: %v, %v", values, files)
	}
	policy.Trust = true
	want := fmt.Sprintf("map[MY_TOKEN:token] [%s/.env %s/.aws/credentials %[2]s/data/.env]", project, home)
	if got := fmt.Sprint(Exposed(policy)); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
