package cache

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/sandbox"
	"nbcheck/internal/testenv"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// project has one document, which has used each kind of input.
type project struct {
	t         *testing.T
	root, dir string
	key       string
}

func newProject(t *testing.T, dir string) *project {
	root := testenv.Tree(t, map[string]string{"data/read": "1", "data/sized": "1", "listed/a.py": "", "docs/a.md": ""})
	must(t, os.Symlink("data/read", filepath.Join(root, "link")))
	must(t, os.WriteFile(filepath.Join(root, "own.pth"), []byte(root), 0o666))
	return &project{t: t, root: root, dir: dir}
}

func (p *project) write(name, content string) {
	must(p.t, os.WriteFile(filepath.Join(p.root, name), []byte(content), 0o666))
}

func (p *project) open() (*Cache, Unit) {
	c, err := Open(p.dir, p.root, &sandbox.Sandbox{})
	must(p.t, err)
	doc := &notebook.Document{Path: filepath.Join(p.root, "docs/a.md"), Blocks: []*notebook.Block{{}}}
	return c, Unit{"docs/a.md", []*notebook.Document{doc}, map[string]string{"its settings": p.key}}
}

// run stores a run, during which meanwhile happens, and returns why that was refused.
func (p *project) run(meanwhile func()) error {
	c, unit := p.open()
	c.Lookup(unit)
	d := c.Draft(unit)
	must(p.t, d.Add(&outcome.Run{Results: []*outcome.Result{{Status: outcome.Passed, Outputs: []outcome.Output{{Text: "tea"}}}}}))
	used := []sandbox.Input{
		{Path: "data/read", Use: sandbox.Read}, {Path: "data/sized", Use: sandbox.Examined}, {Path: "data/missing", Use: sandbox.Read},
		{Path: "link", Use: sandbox.Examined}, {Path: "own.pth", Use: sandbox.Read}, {Path: "docs/missing", Use: sandbox.Examined},
		{Path: "listed", Use: sandbox.Listed}, {Path: "docs", Use: sandbox.Listed, Names: "lib.*"},
	}
	for i := range used {
		used[i].Path = filepath.Join(p.root, used[i].Path)
	}
	must(p.t, d.Finish(used))
	if meanwhile != nil {
		time.Sleep(20 * time.Millisecond) // a tick of the file system's clock
		meanwhile()
	}
	return c.Commit()[unit.Name]
}

// lookup returns the cached output, or else why there is none.
func (p *project) lookup() string {
	c, unit := p.open()
	runs, why := c.Lookup(unit)
	if runs == nil {
		return why
	}
	return runs[0].Results[0].Outputs[0].Text
}

func TestOnlyWhatWasUsedIsAChange(t *testing.T) {
	for want, change := range map[string]func(*project){
		"tea": func(p *project) {
			p.write("data/read", "1")
			p.write("data/sized", "2")
			p.write("data/neighbour", "")
			p.write("docs/neighbour.py", "")
			must(t, os.Mkdir(filepath.Join(p.root, "listed/__pycache__"), 0o777))
		},
		"data/read changed": func(p *project) {
			info, err := os.Stat(filepath.Join(p.root, "data/read"))
			must(t, err)
			p.write("data/read", "2")
			must(t, os.Chtimes(filepath.Join(p.root, "data/read"), info.ModTime(), info.ModTime()))
		},
		"data/read is gone":            func(p *project) { must(t, os.Remove(filepath.Join(p.root, "data/read"))) },
		"data/sized changed":           func(p *project) { p.write("data/sized", "10") },
		"data/missing is new":          func(p *project) { p.write("data/missing", "") },
		"the files in listed/ changed": func(p *project) { p.write("listed/b", "") },
		"the files in docs/ changed":   func(p *project) { p.write("docs/lib.py", "") },
		"its settings changed":         func(p *project) { p.key = "other" },
		"link changed": func(p *project) {
			must(t, os.Remove(filepath.Join(p.root, "link")))
			must(t, os.Symlink("data/sized", filepath.Join(p.root, "link")))
		},
	} {
		p := newProject(t, t.TempDir())
		must(t, p.run(nil))
		change(p)
		if got := p.lookup(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAnotherCheckoutHits(t *testing.T) {
	first := newProject(t, t.TempDir())
	must(t, first.run(nil))
	second := newProject(t, first.dir)
	if got := second.lookup(); got != "tea" {
		t.Errorf("got %q", got)
	}
	second.write("own.pth", first.root) // it would import the first checkout's code
	if got := second.lookup(); got != "own.pth changed" {
		t.Errorf("got %q", got)
	}
}

func TestARememberedDigestEndsWithAnyEdit(t *testing.T) {
	program, err := os.Executable() // old enough to be remembered
	must(t, err)
	info, err := os.Stat(program)
	must(t, err)
	key, _ := stampOf(info)
	path := filepath.Join(t.TempDir(), digestsFile)
	d := loadDigests(path, "/root", strings.Clone)
	d.known[key], d.hasChanged = digest("remembered"), true
	d.save()
	if sum, _ := loadDigests(path, "/root", strings.Clone).of(program, info); sum != digest("remembered") {
		t.Error("the file was read again")
	}

	file := filepath.Join(t.TempDir(), "file")
	stamps := map[stamp]bool{}
	for _, content := range []string{"1", "2"} {
		time.Sleep(20 * time.Millisecond)
		must(t, os.WriteFile(file, []byte(content), 0o666))
		must(t, os.Chtimes(file, info.ModTime(), info.ModTime()))
		edited, err := os.Stat(file)
		must(t, err)
		key, _ := stampOf(edited)
		stamps[key] = true
	}
	if len(stamps) != 2 {
		t.Error("an edit that keeps size and time kept the stamp")
	}
}

func TestAnEditDuringTheRunIsNotCached(t *testing.T) {
	p := newProject(t, t.TempDir())
	if err := p.run(func() { p.write("data/read", "2") }); fmt.Sprint(err) != "data/read changed during the run" {
		t.Errorf("got %v", err)
	}
	if err := p.run(func() { must(t, os.Remove(filepath.Join(p.root, "data/sized"))) }); err == nil {
		t.Error("a file that the run may have seen was recorded as missing")
	}
	must(t, p.run(func() { p.write("docs/.a.md.swp", "") }))
}

func TestADamagedEntryIsAMiss(t *testing.T) {
	p := newProject(t, t.TempDir())
	must(t, p.run(nil))
	c, unit := p.open()
	_, path := c.header(unit)
	whole, err := os.ReadFile(path)
	must(t, err)
	for _, content := range []string{"", string(whole[:len(whole)/2]), strings.Replace(string(whole), "tea", "tee", 1)} {
		must(t, os.WriteFile(path, []byte(content), 0o666))
		if got := p.lookup(); got != damagedEntry {
			t.Errorf("got %q", got)
		}
	}
}

func TestConcurrentCommandsSeeWholeEntries(t *testing.T) {
	p := newProject(t, t.TempDir())
	must(t, p.run(nil))
	var commands sync.WaitGroup
	for range 4 {
		commands.Go(func() {
			for range 3 {
				if err, got := p.run(nil), p.lookup(); err != nil || got != "tea" {
					t.Errorf("got %q, %v", got, err)
				}
			}
		})
	}
	commands.Wait()
}

func TestTheCacheIsBounded(t *testing.T) {
	p := newProject(t, t.TempDir())
	for i := range mostVariants + 2 {
		p.key = fmt.Sprint(i)
		must(t, p.run(nil))
		time.Sleep(10 * time.Millisecond)
	}
	folder := filepath.Join(p.dir, digest("docs/a.md"))
	entries := entriesIn(folder)
	if len(entries) != mostVariants {
		t.Fatalf("%d entries", len(entries))
	}
	trim(p.dir, entries[0].size)
	if left := entriesIn(folder); len(left) != 1 || p.lookup() != "tea" {
		t.Errorf("want only the latest entry, got %v", left)
	}
}
