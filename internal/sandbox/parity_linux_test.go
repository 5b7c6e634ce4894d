package sandbox

import (
	"cmp"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"nbcheck/internal/sandbox/confine"
	"nbcheck/internal/testenv"
)

var (
	//go:embed testdata/probes.py
	probes string
	//go:embed testdata/shuffle.py
	shuffle string
)

func TestBackendsAgreeOnProbes(t *testing.T) {
	project := testenv.Tree(t, map[string]string{
		"probes.py": probes, "data/a.txt": "one", "data/sub/b.txt": "two", "empty.db": "", ".env": "", "deep/a/b/c/d/e/f/g/h": "", "deep/z/y": "",
	})
	for _, name := range []string{"data/a.txt", "data/sub/b.txt", "empty.db"} { // a second name keeps a file from being copied early
		must(t, os.Link(filepath.Join(project, name), filepath.Join(t.TempDir(), "link")))
	}
	before := describe(t, project)
	env := []string{"PROJECT=" + project, "OUTSIDE=" + t.TempDir(), fmt.Sprint("PROCESSORS=", runtime.NumCPU()), "PORT=" + portOf(serve(t, "tcp", ":0"))}
	each(t, func(t *testing.T, v variant) {
		t.Parallel()
		b := newBench(t, v, Policy{Project: project, Env: env}).forking()
		for _, name := range regexp.MustCompile(`probe_\w+`).FindAllString(probes, -1) {
			workspace := b.newWorkspace(WorkspaceOptions{})
			b.prints(workspace, "import runpy; runpy.run_path('probes.py')['"+name+"']()", "")
			must(t, workspace.Close())
		}
		if after := describe(t, project); after != before || exists("/tmp/probe") {
			t.Errorf("the checkout was:\n%s\nand is:\n%s", before, after)
		}
	}, namespaces, landlock)
}

// The kernel itself, on a folder of its own, says what each step must give.
func TestOverlayActsAsAFolder(t *testing.T) {
	project := func() string {
		dir := testenv.Tree(t, map[string]string{"a/a/a": "1", "a/a/b": "2", "a/b/c/d": "3", "a/c": "4", "b/a": "5", "b/b/a": "6", "b/d": "7", "c": "8"})
		must(t, cmp.Or(os.Symlink("a/b", filepath.Join(dir, "l")), os.Symlink("../c", filepath.Join(dir, "b/l"))))
		return dir
	}
	b := newBench(t, landlock, Policy{Project: project()}).forking()
	for seed := range 20 {
		code := fmt.Sprintf("import sys; sys.argv[1:] = ['%d']\n%s", seed, shuffle)
		real := exec.Command(b.python, "-Sc", code)
		real.Dir = project()
		want, err := real.Output()
		must(t, err)
		workspace := b.newWorkspace(WorkspaceOptions{})
		got, _ := b.run(workspace, code)
		must(t, workspace.Close())
		wanted := strings.Split(strings.TrimSpace(string(want)), "\n")
		for i, line := range strings.Split(got+"\n", "\n")[:min(len(wanted), strings.Count(got, "\n")+2)] {
			if line != wanted[i] {
				t.Fatalf("seed %d, step %d:\ngot  %s\nwant %s", seed, i, line, wanted[i])
			}
		}
	}
}

func TestLargeFolderIsListedWhileItChanges(t *testing.T) {
	files := map[string]string{}
	for i := range 3000 {
		files[fmt.Sprintf("data/%d.csv", i)] = ""
	}
	b := newBench(t, landlock, Policy{Project: testenv.Tree(t, files)})
	workspace := b.newWorkspace(WorkspaceOptions{})
	b.prints(workspace, `import os
open("data/new", "w"); open("data/7.csv", "a")
names = []
for entry in os.scandir("data"):
    names.append(entry.name)
    if entry.name != "9.csv": os.remove(entry)
print(len(names), len(set(names)), os.listdir("data"))`, "3001 3001 ['9.csv']")
	if made, _ := os.ReadDir(filepath.Join(workspace.view.Outside(confine.Written), "data")); len(made) > 0 {
		t.Errorf("%d files were copied", len(made))
	}
}
