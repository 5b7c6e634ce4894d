package run

import (
	"maps"
	"os"
	"path/filepath"
	"testing"
	"time"

	"nbcheck/internal/config"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/sandbox"
	"nbcheck/internal/testenv"
)

func TestMain(m *testing.M) {
	sandbox.RunChildIfAsked()
	os.Exit(m.Run())
}

// open returns a runner for a project with these files, and its documents with these names.
func open(t *testing.T, rules engine.Rules, files map[string]string, names ...string) (*Runner, []*notebook.Document) {
	t.Helper()
	cfg := &config.Config{Root: testenv.Tree(t, files)}
	selection, _ := NewSelection(cfg, "", nil)
	durations, _ := LoadDurations(cfg.Root, filepath.Join(cfg.Root, DurationsFile))
	rules.Timeout = time.Minute
	r, err := Open(t.Context(), Options{
		Shared: engine.Shared{Config: cfg, Workers: 1, Python: testenv.Python(t), Say: t.Logf}, Policy: sandbox.Policy{Project: cfg.Root},
		Selection: selection, Durations: durations, Rules: rules, Threads: 1, Started: func(*notebook.Document) {},
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	var docs []*notebook.Document
	for _, name := range names {
		docs = append(docs, notebook.Read(filepath.Join(cfg.Root, name), files[name], notebook.Options{}))
	}
	return r, docs
}

func TestARunRecordsWhatItLoaded(t *testing.T) {
	t.Setenv("PYTHONPATH", testenv.Tree(t, map[string]string{
		"leaf/__init__.py": "", "Tea_Leaf-2.1.dist-info/METADATA": "Name: Tea_Leaf\nVersion: 2.1\n", "Tea_Leaf-2.1.dist-info/RECORD": "leaf/__init__.py,,\n",
		"idle.py": "", "idle.egg-info": "Name: idle\nVersion: 1\n",
		"stray.py": "",
	}))
	const code = "import decimal, leaf, own, stray\n"
	r, docs := open(t, engine.Rules{}, map[string]string{
		"own.py": "", "page.md": "```python\n" + code + "```\n", "cells.py": "# %%\n" + code,
	}, "page.md", "cells.py")
	recorded := map[*notebook.Document]outcome.Versions{}
	if err := r.Run(t.Context(), docs, func(run *outcome.Run) error { recorded[run.Document] = run.Versions; return nil }); err != nil {
		t.Fatal(err)
	}
	for _, doc := range docs {
		today, differing := r.Installed(t.Context(), doc), maps.Clone(recorded[doc])
		maps.DeleteFunc(differing, func(name, version string) bool { return today[name] == version })
		if !maps.Equal(differing, outcome.Versions{"stray": outcome.UnknownVersion}) || today["idle"] != "1" {
			t.Errorf("%s: %v differ from %v", doc.Path, differing, today)
		}
		if used := recorded[doc]; used["tea-leaf"] != "2.1" || used["Python"] == "" || used["idle"] != "" {
			t.Errorf("%s used %v", doc.Path, used)
		}
	}
}
