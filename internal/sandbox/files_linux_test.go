package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"nbcheck/internal/sandbox/confine"
	"nbcheck/internal/testenv"
)

const edits = `import os, pathlib, shutil, sqlite3, subprocess
P = pathlib.Path
assert P("near.txt").read_text() == "near" and not P("new.txt").exists() and not P.home().joinpath("note").exists()
assert sorted(str(p) for p in P("../data").rglob("*.csv")) == ["../data/a.csv", "../data/deep/er/b.csv", "../data/deep/er/c.csv"]
P("new.txt").write_text("new")
P.home().joinpath("note").touch()
with open("../far/a/b/log.txt", "a") as log: log.write(" more")
P("../far/a/c/old.txt").write_text("replaced")
os.truncate("../far/a/d/long.txt", 2)
os.rename("../far/a/e/from.txt", "../far/a/f/to.txt")
os.remove("near.txt")
os.makedirs("../far/a/g/made/here")
shutil.rmtree("../data/deep")
shutil.copy2("../data/a.csv", "copy.csv")
os.chmod("../far/a/h/script.sh", 0o755)
os.utime("new.txt", (5, 5))
P("alias/through.txt").write_text("linked")
os.symlink("new.txt", "link.txt")
sqlite3.connect("db").execute("create table t (x)"); os.remove("db")
subprocess.run("cd ../far/a/i && sed -i s/one/two/ edit.txt && cp -p edit.txt ../../../docs", shell=True, check=True)
print(P("../far/a/b/log.txt").read_text(), os.listdir("../data"), os.stat("new.txt").st_mtime, os.access("../far/a/h/script.sh", os.X_OK))`

func editedProject(t *testing.T) string {
	project := filepath.Join(testenv.Tree(t, map[string]string{"a, b:c é/keep": ""}), "a, b:c é")
	must(t, os.CopyFS(project, os.DirFS(testenv.Tree(t, map[string]string{
		"docs/near.txt": "near", "data/a.csv": "a", "data/deep/er/b.csv": "b", "data/deep/er/c.csv": "c",
		"far/a/b/log.txt": "log", "far/a/c/old.txt": "old", "far/a/d/long.txt": "long", "far/a/e/from.txt": "moved", "far/a/f/other": "",
		"far/a/g/other": "", "far/a/h/script.sh": "", "far/a/i/edit.txt": "one", "far/a/j/other": "",
	}))))
	must(t, os.Symlink("../far/a/j", filepath.Join(project, "docs", "alias")))
	return project
}

func TestWritesStayInTheirWorkspace(t *testing.T) {
	each(t, func(t *testing.T, v variant) {
		project, kept := editedProject(t), t.TempDir()
		before := describe(t, project)
		b := newBench(t, v, Policy{Project: project, Keep: kept})
		for _, name := range []string{"docs/cold.md", "docs/forked.md"} {
			workspace := b.newWorkspace(WorkspaceOptions{Name: name})
			b.prints(workspace, edits, "log more ['a.csv'] 5.0 True")
			b.prints(workspace, "print(open('new.txt').read())", "new")
			files, err := workspace.Collect([]string{"**/*.txt", "data/*"})
			must(t, err)
			const want = "map[docs/edit.txt:two docs/new.txt:new far/a/b/log.txt:log more far/a/c/old.txt:replaced far/a/d/long.txt:lo " +
				"far/a/f/to.txt:moved far/a/i/edit.txt:two far/a/j/through.txt:linked]"
			if got := fmt.Sprintf("%s", files); got != want {
				t.Errorf("collected %s\nwant      %s", got, want)
			}
			if name == "docs/cold.md" {
				b.forking() // with the first workspace still open
				continue
			}
			must(t, workspace.Close())
			if exists(filepath.Join(workspace.view.Outside(confine.Home), "note")) {
				t.Error("the workspace's files remain")
			}
		}
		if content, err := os.ReadFile(filepath.Join(kept, "docs/forked.md/docs/new.txt")); string(content) != "new" || exists(filepath.Join(kept, "docs/forked.md/data")) {
			t.Errorf("kept %q, %v:\n%s", content, err, describe(t, kept))
		}
		if after := describe(t, project); after != before {
			t.Errorf("the checkout was:\n%s\nand is:\n%s", before, after)
		}
	}, namespaces, landlock, oldLandlock)
}

func TestSlotsAreReusedEmpty(t *testing.T) {
	b := newBench(t, landlock, Policy{Project: testenv.Tree(t, map[string]string{"a": ""})}).forking()
	for range 2 {
		workspace := b.newWorkspace(WorkspaceOptions{})
		b.prints(workspace, `import os
for folder in os.getcwd(), os.getenv("HOME"), "/var/tmp":
    print(os.listdir(folder), end="")
    os.makedirs(folder + "/left/over"); os.chmod(folder + "/left", 0); os.chmod(folder, 0)`, "['a'][][]")
		must(t, workspace.Close())
	}
	for range len(b.slots.free) {
		b.newWorkspace(WorkspaceOptions{})
	}
	extra := b.newWorkspace(WorkspaceOptions{})
	if _, err := b.warm.Fork(extra, Command{}, nil); err != ErrNoFork {
		t.Errorf("forking with no slot free: %v", err)
	}
	b.warm = nil
	b.prints(extra, "import os; print(os.listdir())", "['a']")
}

func TestResolvedPathsStayInTheWorkspace(t *testing.T) {
	project := testenv.Tree(t, map[string]string{"a/b/c/one": "", "d/e/f/two": "", "g/.h/three": ""})
	each(t, func(t *testing.T, v variant) {
		b := newBench(t, v, Policy{Project: project})
		b.prints(b.newWorkspace(WorkspaceOptions{}), `import os, shutil, subprocess
print(os.path.relpath(os.path.realpath("a/b/c/one")), os.path.relpath(subprocess.getoutput("realpath d/e/f/two")))
print(os.listdir(shutil.copytree("g", "copy") + "/.h"), [files for _, _, files in os.walk("g")])`, "a/b/c/one d/e/f/two\n['three'] [[], ['three']]")
	}, namespaces, landlock)
}

func TestWalksSeeTheCheckout(t *testing.T) {
	files := map[string]string{"large.bin": strings.Repeat("x", 5<<20), ".github/workflows/ci.yml": "on", "data/a/b/c/d/e/f/g/deep.txt": "deep"}
	for i := range 1000 {
		files[fmt.Sprintf("data/%d.csv", i)] = "1"
	}
	project := testenv.Tree(t, files)
	must(t, cmp.Or(os.Symlink("data/a", filepath.Join(project, "alias")), os.Symlink("1.csv", filepath.Join(project, "data/same.csv"))))
	must(t, cmp.Or(os.Mkdir(filepath.Join(project, "private"), 0o700), os.WriteFile(filepath.Join(project, "private/.env"), nil, 0o600)))
	shell := func(line string) string { return fmt.Sprintf("subprocess.getstatusoutput(%q)", line) }
	walks := []string{
		"sorted((d, sorted(folders), sorted(files)) for d, folders, files in os.walk('.'))",
		"sorted((d, len(files)) for top in ('data/a', 'data', '.') for d, _, files, _ in os.fwalk(top))",
		"sorted((str(p), p.is_symlink(), p.is_file() and p.lstat().st_size, os.path.relpath(p.resolve())) for p in pathlib.Path().rglob('*'))",
		"sorted((e.name, e.is_symlink(), e.is_dir(follow_symlinks=False)) for e in os.scandir())",
		"os.symlink(os.getcwd(), link := tempfile.mkdtemp() + '/link'), [len(files) for _, _, files in sorted(os.walk(link + '/'))]",
		"open('data/../new', 'w').write('x'), os.path.islink('alias/../same.csv'), os.path.exists('data/../new')",
		"shutil.rmtree('data'), sorted(os.listdir())",
		shell("find . -type f -printf '%p %s %m\\n' -o -printf '%p %y\\n' | sort"),
		shell("grep -rl . . | sort"),
		shell("ls -d */ data/a/*/; find alias/ -type f -delete; find data/a -type f"),
		shell("mv data/a .github $TMPDIR && cd $TMPDIR && echo er >>a/b/c/d/e/f/g/deep.txt && find a .github -type f | sort | xargs cat"),
		"os.chmod('data/a/b', 0o555), len(list(os.walk('data/a'))), open('data/a/b/c/new', 'w').write('x'), os.stat('data/a/b').st_mode",
		"os.stat('private').st_mode, os.listdir('private')",
		shell("tar cf $TMPDIR/all.tar . && tar tvf $TMPDIR/all.tar | cut -c1 | sort | uniq -c"),
		shell("cp -r data/a .github large.bin $HOME && find $HOME -type l; du -a data | wc -l; rm -r data && ls -AF"),
	}
	overlay, copied := newBench(t, namespaces, Policy{Project: project}), newBench(t, landlock, Policy{Project: project})
	for _, walk := range walks {
		code := "import os, pathlib, shutil, subprocess, tempfile\nprint(" + walk + ")"
		want, exit := overlay.run(overlay.newWorkspace(WorkspaceOptions{}), code)
		if got, _ := copied.run(copied.newWorkspace(WorkspaceOptions{}), code); got != want || exit != (Exit{}) {
			t.Errorf("%s\nprinted %.600s\nwant    %.600s", walk, got, want)
		}
	}
}

func TestOnlyATrustedStepReachesTheCache(t *testing.T) {
	each(t, func(t *testing.T, v variant) {
		t.Setenv("XDG_CACHE_HOME", t.TempDir())
		b := newBench(t, v, Policy{Project: t.TempDir()})
		file := filepath.Join(b.Cache("tool"), "built")
		b.prints(b.newWorkspace(WorkspaceOptions{WriteCache: "tool"}), fmt.Sprintf("print(open(%q, 'w').write('ok'))", file), "2")
		attempts := fmt.Sprintf("for mode in 'ra':\n try: open(%q, mode); print('yes')\n except OSError: print('no')", file)
		b.prints(b.newWorkspace(WorkspaceOptions{Read: []string{file}}), attempts, "yes\nno")
		b.prints(b.newWorkspace(WorkspaceOptions{}), attempts, "no\nno")
	}, namespaces, landlock)
}

func TestProjectBehindALink(t *testing.T) {
	each(t, func(t *testing.T, v variant) {
		link := filepath.Join(t.TempDir(), "link")
		must(t, os.Symlink(testenv.Tree(t, map[string]string{"docs/a.txt": "a"}), link))
		b := newBench(t, v, Policy{Project: link})
		workspace := b.newWorkspace(WorkspaceOptions{Name: "docs/page.md"})
		b.prints(workspace, fmt.Sprintf("open('a.txt', 'a').write('b'); print(open(%q).read())", workspace.Inside(filepath.Join(link, "docs/a.txt"))), "ab")
	}, namespaces, landlock)
}

func TestGitWorksWithoutItsConfig(t *testing.T) {
	project := testenv.Tree(t, map[string]string{"docs/a.txt": "a", "src/deep/b.txt": "b"})
	setUp := exec.Command("sh", "-c", "git init -q && git config http.extraheader token && git add . && git -c user.name=t -c user.email=t@example.org commit -qm t")
	setUp.Dir = project
	must(t, setUp.Run())
	each(t, func(t *testing.T, v variant) {
		b := newBench(t, v, Policy{Project: project})
		b.prints(b.newWorkspace(WorkspaceOptions{Name: "docs/page.md"}), "import os; os.system('git ls-files; git status --short; git config http.extraheader')", "a.txt")
		b.prints(b.newWorkspace(WorkspaceOptions{Named: []string{project + "/src"}}), "import os; os.system('git diff-files')", "")
		b.prints(b.newWorkspace(WorkspaceOptions{}), "import os; os.system('git clone -q . $TMPDIR/clone && cat $TMPDIR/clone/src/deep/b.txt')", "b")
	}, namespaces, landlock)
}

func TestProjectWithinSoftware(t *testing.T) {
	outer := testenv.Tree(t, map[string]string{"pyvenv.cfg": "", "app/.env": "secret", "app/a.txt": "a"})
	each(t, func(t *testing.T, v variant) {
		b := newBench(t, v, Policy{Project: filepath.Join(outer, "app")})
		b.AllowRead(outer)
		b.prints(b.newWorkspace(WorkspaceOptions{}), "open('a.txt', 'a')\n"+readable(outer, "pyvenv.cfg app/.env app/a.txt"), "pyvenv.cfg app/a.txt")
	}, namespaces, landlock)
}
