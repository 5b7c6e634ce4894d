package project

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"nbcheck/internal/config"
	"nbcheck/internal/testenv"
)

// open makes a project of files. A name in empty stands for a file with no content.
func open(t *testing.T, files map[string]string, empty ...string) *Project {
	t.Helper()
	if files == nil {
		files = map[string]string{}
	}
	for _, name := range empty {
		files[name] = ""
	}
	return openAt(t, testenv.Tree(t, files))
}

func openAt(t *testing.T, folder string) *Project {
	t.Helper()
	cfg, err := config.Find(folder)
	if err != nil {
		t.Fatal(err)
	}
	p, err := Open(cfg)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// found lists files as `path=alias`, with ! after one that was named.
func found(t *testing.T, p *Project, options FindOptions, names ...string) string {
	t.Helper()
	var paths, listed []string
	for _, name := range names {
		paths = append(paths, filepath.Join(p.Root, name))
	}
	files, err := p.Find(paths, options)
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		entry := p.Rel(file.Path)
		if file.Explicit {
			entry += "!"
		}
		for _, alias := range file.Aliases {
			entry += "=" + p.Rel(alias)
		}
		listed = append(listed, entry)
	}
	return strings.Join(listed, " ")
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if start, open := strings.CutSuffix(want, "…"); got != want && (!open || !strings.HasPrefix(got, start)) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func link(t *testing.T, p *Project, name, target string) {
	t.Helper()
	if err := os.Symlink(target, filepath.Join(p.Root, name)); err != nil {
		t.Fatal(err)
	}
}

func TestKindsOfFile(t *testing.T) {
	p := open(t, nil, "a.IPYNB", "b.py", ".github/c.md", "é d/e.Mdx", "f.qmd", "g.html", "h.toml", "i.png", "._a.ipynb")
	expect(t, found(t, p, FindOptions{}), ".github/c.md a.IPYNB b.py f.qmd é d/e.Mdx")
	expect(t, found(t, p, FindOptions{Text: true, HTML: true}), ".github/c.md a.IPYNB b.py f.qmd g.html h.toml é d/e.Mdx")
	expect(t, found(t, p, FindOptions{}, "i.png", "b.py", "é d", "b.py"), "b.py! é d/e.Mdx")
}

func TestGeneratedFoldersArePassedOver(t *testing.T) {
	p := open(t, map[string]string{"nbcheck.yaml": "snapshot: {store: tests/baselines}", "mkdocs.yml": "site_name: a"},
		".venv/a.py", "env3/pyvenv.cfg", "env3/a.py", "tools/conda-meta/history", "tools/a.py", "web/node_modules/a.md",
		"n/.ipynb_checkpoints/a.ipynb", "build/a.py", "pkg/setup.py", "pkg/dist/a.py", "docs/_build/a.md", "site/a.ipynb",
		".nbcheck/a.md", "tests/baselines/a.md", "docs/build/kept.md", "env/kept.md")
	expect(t, found(t, p, FindOptions{}), "docs/build/kept.md env/kept.md pkg/setup.py")
	expect(t, found(t, p, FindOptions{}, "build", ".venv/a.py"), ".venv/a.py! build/a.py")
	expect(t, found(t, p, FindOptions{ForceExclude: true}, "build", ".venv/a.py", "env3/a.py", "env/kept.md"), "env/kept.md!")
}

func TestExclude(t *testing.T) {
	p := open(t, map[string]string{"nbcheck.yaml": `exclude: ["drafts/**", "**/old.md"]`}, "drafts/a.md", "drafts/deep/b.md", "docs/old.md", "docs/new.md")
	expect(t, found(t, p, FindOptions{}), "docs/new.md")
	expect(t, found(t, p, FindOptions{}, "docs"), "docs/new.md")
	expect(t, found(t, p, FindOptions{}, "drafts/deep", "docs/old.md"), "docs/old.md! drafts/deep/b.md")
	expect(t, found(t, p, FindOptions{ForceExclude: true}, "drafts/deep", "docs/old.md", "docs/new.md"), "docs/new.md!")
}

func TestAMissingPathIsAnError(t *testing.T) {
	p := open(t, nil)
	if _, err := p.Find([]string{filepath.Join(p.Root, "gone.png")}, FindOptions{}); err == nil || !strings.Contains(err.Error(), "gone.png does not exist") {
		t.Errorf("got %v", err)
	}
}

func TestSymbolicLinks(t *testing.T) {
	outside := testenv.Tree(t, map[string]string{"shared/s.md": ""})
	p := open(t, nil, "z.md", "real/r.md")
	link(t, p, "a.md", "z.md")
	link(t, p, "also", "real")
	link(t, p, "real/up", "..")
	link(t, p, "real/self", ".")
	link(t, p, "out", filepath.Join(outside, "shared"))
	link(t, p, "out/back", p.Root)
	expect(t, found(t, p, FindOptions{}), "out/s.md real/r.md=also/r.md z.md=a.md")
	expect(t, found(t, p, FindOptions{}, "a.md", "z.md", "also/r.md"), "also/r.md! z.md!=a.md")
}

func TestAProjectReachedByAnotherName(t *testing.T) {
	p := open(t, nil, "a.md")
	other := filepath.Join(t.TempDir(), "other")
	if err := os.Symlink(p.Root, other); err != nil {
		t.Fatal(err)
	}
	expect(t, found(t, p, FindOptions{}, p.Rel(filepath.Join(other, "a.md"))), "a.md!")
	expect(t, found(t, p, FindOptions{}, p.Rel(other)), "a.md")
}

func TestFoldersThatAllLinkToEachOther(t *testing.T) {
	names := strings.Split("abcdefghijkl", "")
	var files []string
	for _, name := range names {
		files = append(files, name+"/page.md")
	}
	p := open(t, nil, files...)
	for _, from := range names {
		for _, to := range names {
			link(t, p, from+"/"+to, "../"+to)
		}
	}
	if listed, err := p.Find(nil, FindOptions{}); err != nil || len(listed) != len(names) {
		t.Errorf("found %d files, and %v", len(listed), err)
	}
}
