package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"nbcheck/internal/disk"
	"nbcheck/internal/sandbox/confine"
	"nbcheck/internal/testenv"
)

func TestInputsAreRecorded(t *testing.T) {
	const warm = "import sys\nopen('warm.txt')\nserver = {}\nexec(sys.argv[1], server)\nexec(server['serve']())"
	const code = `import ctypes, os
open("python.txt"); ctypes.CDLL(None).fopen(b"c.txt", b"r"); os.system("cd sub && cat ../child.txt; ../script")
os.stat("stat.txt"); os.stat("module.py"); os.path.exists("missing/deep"); os.path.exists(".env"); os.path.exists("__pycache__/a.pyc")
open("link/behind.txt"); os.rename("moved.txt", "new.txt"); os.rename("own", "new"); open("emptied.txt", "w"); open("/tmp/own", "w")
os.path.exists("/not/shown/yet"); os.listdir("early"); assert os.access("/run/nbcheck/earlier/*.pth", os.F_OK); os.listdir("listed")
assert os.access("/run/nbcheck/names/*.csv", os.F_OK); os.listdir("sub")`
	files := map[string]string{"script": "#!tool\n"}
	for name := range strings.FieldsSeq("warm.txt python.txt c.txt child.txt stat.txt module.py .env sub/behind.txt moved.txt emptied.txt early/a listed/a own/a unused") {
		files[name] = ""
	}
	project := testenv.Tree(t, files)
	must(t, cmp.Or(os.Symlink("sub", filepath.Join(project, "link")), os.Symlink("/bin/true", filepath.Join(project, "sub/tool")), os.Chmod(filepath.Join(project, "script"), 0o755)))
	each(t, func(t *testing.T, v variant) {
		b := newBench(t, v, Policy{Project: project, Record: true})
		var err error
		b.warm, err = b.StartWarm(Command{Path: b.python, Args: []string{"-uSc", warm, ForkServerSource}, Stderr: os.Stderr})
		must(t, err)
		defer b.warm.Close()
		b.prints(b.newWorkspace(WorkspaceOptions{}), "open('unused')", "")
		workspace := b.newWorkspace(WorkspaceOptions{Named: []string{project + "/own", project + "/python.txt"}})
		b.prints(workspace, code, "")
		inputs, err := workspace.Inputs()
		must(t, err)
		var got []string
		loader := false
		for _, input := range inputs {
			if name, inside := disk.Within(project, input.Path); inside && name != "." {
				got = append(got, string(input.Use)+":"+name+input.Names)
			}
			loader = loader || input.Use == Read && strings.HasPrefix(filepath.Base(input.Path), "ld-")
			if confine.Within(input.Path, "/proc", "/dev", "/run/nbcheck", "/tmp/own", b.setup.Scratch) {
				t.Errorf("%s is no input", input.Path)
			}
		}
		if absent := (Input{Path: "/not/shown/yet", Use: Examined}); !slices.Contains(inputs, absent) {
			t.Errorf("%s is an input too", absent.Path)
		}
		const want = "r:c.txt r:child.txt e:early l:early*.pth e:emptied.txt e:link e:listed l:listed e:missing r:module.py r:moved.txt e:new e:new.txt e:own l:own*.pth r:own/a r:python.txt r:script " +
			"e:stat.txt e:sub l:sub*.csv r:sub/behind.txt e:sub/tool r:warm.txt"
		if strings.Join(got, " ") != want || !loader {
			t.Errorf("got  %s\nwant %s\nthe loader: %v", strings.Join(got, " "), want, loader)
		}
	}, namespaces, landlock)
}

func TestInputsAreUnknownUnlessRecorded(t *testing.T) {
	b := newBench(t, unconfined, Policy{Project: t.TempDir(), Record: true})
	if _, err := b.newWorkspace(WorkspaceOptions{}).Inputs(); err == nil {
		t.Error("an unconfined workspace claims to know its inputs")
	}
}
