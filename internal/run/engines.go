package run

import (
	"sync"

	"nbcheck/internal/gocode"
	"nbcheck/internal/names"
	"nbcheck/internal/notebook"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/run/golang"
	"nbcheck/internal/run/python/host"
	"nbcheck/internal/run/python/jupyter"
	"nbcheck/internal/run/python/marimo"
	"nbcheck/internal/run/python/page"
	"nbcheck/internal/run/shell"
)

type engineKind string

const (
	jupyterEngine engineKind = "jupyter"
	marimoEngine  engineKind = "marimo"
	pythonEngine  engineKind = "python"
	goEngine      engineKind = "go"
	shellEngine   engineKind = "shell"
)

func engineFor(doc *notebook.Document, block *notebook.Block) engineKind {
	switch {
	case doc.Format == notebook.Marimo || doc.Format == notebook.MarimoMarkdown:
		return marimoEngine
	case doc.Format != notebook.Markdown || block.IPython:
		return jupyterEngine
	case block.Language == notebook.Go:
		return goEngine
	case block.Language == notebook.Shell || block.Language == notebook.Console:
		return shellEngine
	default:
		return pythonEngine
	}
}

// EngineName says what would run a block.
func EngineName(doc *notebook.Document, block *notebook.Block) string {
	return string(engineFor(doc, block))
}

// engines holds one engine of each kind. None starts anything until it is given a job.
type engines struct {
	python *host.Host
	byKind map[engineKind]engine.Engine
}

func newEngines(shared *engine.Shared) *engines {
	python, goBlocks := host.New(shared), golang.New(shared)
	return &engines{python, map[engineKind]engine.Engine{
		jupyterEngine: jupyter.New(python),
		marimoEngine:  marimo.New(python),
		pythonEngine:  page.New(python),
		goEngine:      goBlocks,
		shellEngine:   shell.New(shared, goBlocks, python),
	}}
}

func (e *engines) close() {
	for _, each := range e.byKind {
		each.Close()
	}
	e.python.Close()
}

// cachedUses analyses each block of a document at most once.
func cachedUses() engine.Uses {
	type uses struct{ binds, reads []string }
	var known sync.Map
	return func(block *notebook.Block) (binds, reads []string) {
		if cached, found := known.Load(block); found {
			return cached.(uses).binds, cached.(uses).reads
		}
		switch block.Language {
		case notebook.Go:
			binds, reads = gocode.Uses(block)
		case notebook.Python, notebook.PyCon:
			var bindsUnnamed bool
			if binds, reads, bindsUnnamed = names.Uses(block); bindsUnnamed {
				binds = append(binds, engine.AnyName)
			}
		}
		known.Store(block, uses{binds, reads})
		return binds, reads
	}
}
