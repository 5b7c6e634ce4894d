package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"nbcheck/internal/testenv"
)

// What knew a file of the checkout must follow it through a change. Where the file was not named
// beforehand, a backend may give a cause instead.
func TestChangedFilesKeepTheirIdentity(t *testing.T) {
	const preamble = `import ctypes, mmap, os, time
def watch(folder, event):
    watcher = ctypes.CDLL(None).inotify_init1(os.O_NONBLOCK)
    ctypes.CDLL(None).inotify_add_watch(watcher, folder.encode(), event)
    return watcher
try:
    %s
    print("right")
except (AssertionError, OSError) as error:
    print("wrong", error)
time.sleep(600)`
	project := testenv.Tree(t, map[string]string{"data/a": "one", "data/deep/b": "two", "large/a": strings.Repeat("x", 17<<20), "twins/a": ""})
	must(t, os.Link(filepath.Join(project, "twins/a"), filepath.Join(project, "twins/b")))
	each(t, func(t *testing.T, v variant) {
		b := newBench(t, v, Policy{Project: project}).forking()
		for _, test := range []struct{ code, underNamespaces, underLandlock string }{
			{`m = mmap.mmap(os.open("data/a", 0), 0, access=mmap.ACCESS_READ); open("data/a", "r+").write("new"); assert m[:] == b"new"`, "memory map", ""},
			{`m = mmap.mmap(os.open("large/a", 0), 0, access=mmap.ACCESS_READ); open("large/a", "r+").write("y"); assert m[:1] == b"y"`, "memory map", "memory map"},
			{`assert (mmap.mmap(os.open("data/a", 0), 0, prot=mmap.PROT_READ), open("data/a", "r+").write("new"))[0][:] == b"new"`, "memory map", ""},
			{`open("data/a", "r+").write("new"); m = mmap.mmap(os.open("data/a", 0), 0, access=mmap.ACCESS_READ); assert m[:] == b"new"`, "", ""},
			{`before = os.stat("data/a"); open("data/a", "a").write("x"); assert os.path.samestat(before, os.stat("data/a"))`, "", ""},
			{`before = os.fstat(os.open("data/a", 0)); open("data/a", "a").write("x"); assert os.path.samestat(before, os.stat("data/a"))`, "", ""},
			{`open("data/a", "a"); assert {e.name: e.inode() for e in os.scandir("data")}["a"] == os.lstat("data/a").st_ino`, "", ""},
			{`os.link("data/a", "link"); assert os.path.samefile("data/a", "link")`, "another inode", ""},
			{`os.link("large/a", "link"); assert os.path.samefile("large/a", "link")`, "another inode", ""},
			{`open("twins/a", "w").write("new"); assert open("twins/b").read()`, "hard links", "hard links"},
			{`os.chdir("data/deep"); os.rename("../../data", "../../moved"); assert os.getcwd().endswith("/moved/deep") and open("b")`, "cannot rename", ""},
			{`top = os.open("data", 0); os.rename("data", "moved"); open("moved/c", "w"); assert "c" in os.listdir(top)`, "cannot rename", ""},
			{`w = watch("data", 0x200); os.remove("data/a"); assert os.read(w, 99)`, "", ""},
			{`w = watch("large", 0x200); os.remove("large/a"); assert os.read(w, 99)`, "", "a watcher"},
		} {
			for _, named := range [][]string{nil, {filepath.Join(project, "data"), filepath.Join(project, "large")}} {
				want := map[variant]string{namespaces: test.underNamespaces, landlock: test.underLandlock}[v]
				if named != nil && strings.Contains(test.code, `"data`) {
					want = ""
				}
				workspace, began := b.newWorkspace(WorkspaceOptions{Named: named, Maps: strings.Contains(test.code, "PROT_READ")}), time.Now()
				printed := b.firstLine(workspace, strings.Replace(preamble, "%s", test.code, 1))
				var causes []string
				if printed != "right" {
					causes = []string{printed}
				}
				got := workspace.Unsupported(began, causes != nil, causes)
				if want == "" && (got != "" || causes != nil) || !strings.Contains(got, want) {
					t.Errorf("%s\nwith %v named: %s, and unsupported: %q\nwant %q", test.code, named, printed, got, want)
				}
				if files, _ := workspace.Collect([]string{"data/deep/*"}); len(files) > 0 {
					t.Errorf("a copy counts as written: %v", files)
				}
				must(t, workspace.Close())
			}
		}
	}, namespaces, landlock)
}

func TestACopyIsNoChange(t *testing.T) {
	project := testenv.Tree(t, map[string]string{"data/a": "one", "data/b": "two", "data/c": "six"})
	data := filepath.Join(project, "data")
	must(t, os.Chmod(data, os.ModeSetgid|0o775))
	for _, name := range []string{"a", "b", "c", "."} {
		must(t, os.Chtimes(filepath.Join(data, name), time.Time{}, time.Unix(5, 0)))
	}
	each(t, func(t *testing.T, v variant) {
		b := newBench(t, v, Policy{Project: project})
		for _, named := range [][]string{nil, {data}} {
			workspace := b.newWorkspace(WorkspaceOptions{Named: named})
			b.prints(workspace, `import os
open("data/c"), open("data/b", "r+")
print(os.stat("data").st_mtime, oct(os.stat("data").st_mode))
os.replace("data/b", "data/a")`, "5.0 0o42775")
			files, err := workspace.Collect([]string{"**"})
			if got := fmt.Sprintf("%s", files); err != nil || got != "map[data/a:two]" {
				t.Errorf("with %v named, collected %s, %v", named, got, err)
			}
		}
	}, namespaces, landlock)
}
