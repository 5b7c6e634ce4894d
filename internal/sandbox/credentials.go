package sandbox

import (
	"bytes"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"nbcheck/internal/disk"
)

// These tables name the files that well-known tools keep credentials in. A pattern matches a
// file's name, or the name of its folder and its own.
const (
	credentialFolders = `.ssh .aws .azure .gnupg .kube .oci .snowflake .snowsql .terraform.d .config/gcloud`

	credentialFiles = `.env .env.* *.env .envrc .Renviron .dev.vars .netrc _netrc .npmrc .pypirc .git-credentials
		.pgpass .my.cnf .mylogin.cnf .s3cfg .boto .vault-token .terraformrc .databrickscfg .cdsapirc .modal.toml .secrets.toml .dockercfg
		.streamlit/secrets.toml .dlt/secrets.toml .dvc/config.local .docker/config.json .cargo/credentials .cargo/credentials.toml
		.gem/credentials .m2/settings.xml .dbt/profiles.yml .huggingface/token huggingface/token huggingface/stored_tokens
		gh/hosts.yml pypoetry/auth.toml config/master.key
		gha-creds-*.json application_default_credentials.json client_secret*.json credentials.tfrc.json kaggle.json
		rclone.conf kubeconfig *.kubeconfig *.tfstate *.tfstate.backup *.p12 *.pfx *.ppk *.keytab *.jks *.keystore .htpasswd token.pickle
		id_rsa id_dsa id_ecdsa id_ecdsa_sk id_ed25519 id_ed25519_sk`

	// These are hidden if they hold a private key or an OAuth secret, and so not if they are certificates or data.
	// The last is the name under which Google Cloud downloads a service account's key.
	keyFiles = `*.pem *.key *.p8 *.asc id_* *_rsa *_ed25519 *_key *-key
		sa.json sa[-_]*.json *[-_]sa.json gcp*.json *token*.json *key*.json *cred*.json *secret*.json *account*.json *-adminsdk-*.json *-????????????.json`

	// These matter where the home lies in the project or the system.
	privateInHome = `.ssh .aws .azure .gnupg .kube .docker .config .netrc .git-credentials .pypirc .npmrc .pgpass
		.bash_history .zsh_history .cargo/credentials.toml .cache/huggingface/token .local/share/keyrings`
)

var isCredentialFolder, isCredentialFile, mayBeKey = matcher(credentialFolders), matcher(credentialFiles), matcher(keyFiles)

// holdsCredentials reports whether a file or folder in dir is to be hidden.
func holdsCredentials(dir, name string, folder bool) bool {
	switch {
	case folder:
		return isCredentialFolder(dir, name)
	case slices.Contains([]string{".example", ".sample", ".template", ".dist"}, filepath.Ext(name)):
		return false
	}
	return isCredentialFile(dir, name) || mayBeKey(dir, name) && holdsPrivateKey(filepath.Join(dir, name))
}

// matcher files a table's patterns by extension, since a project may have a million data files.
func matcher(table string) func(dir, name string) bool {
	const anyExtension = ".*"
	index := sync.OnceValue(func() map[string][]string {
		patterns := map[string][]string{}
		for pattern := range strings.FieldsSeq(table) {
			patterns[path.Ext(pattern)] = append(patterns[path.Ext(pattern)], pattern)
		}
		return patterns
	})
	return func(dir, name string) bool {
		matches := func(pattern string) bool {
			folder, file := path.Split(pattern)
			matched, _ := path.Match(file, name) // the tables are well formed
			return matched && (folder == "" || folder == filepath.Base(dir)+"/")
		}
		return slices.ContainsFunc(index()[path.Ext(name)], matches) || slices.ContainsFunc(index()[anyExtension], matches)
	}
}

// holdsPrivateKey looks for the armour of PEM, OpenSSH and OpenPGP, and for the fields in which Google's
// clients keep what stands for a key. A key may follow its certificates.
func holdsPrivateKey(path string) bool {
	const mostBytes = 64 << 10
	if !disk.IsFile(path) {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false // nor can confined code read it
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, mostBytes))
	return slices.ContainsFunc([]string{"PRIVATE KEY-----", "PRIVATE KEY BLOCK-----", `"client_secret": "`, `"client_secret":"`},
		func(mark string) bool { return bytes.Contains(start, []byte(mark)) })
}
