package run

import (
	"sync"

	"nbcheck/internal/gocode"
	"nbcheck/internal/names"
	"nbcheck/internal/notebook"
	"nbcheck/internal/run/command"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/run/golang"
	"nbcheck/internal/run/python/host"
	"nbcheck/internal/run/python/jupyter"
	"nbcheck/internal/run/python/marimo"
	"nbcheck/internal/run/python/page"
	"nbcheck/internal/run/shell"
)

// engines holds one engine of each kind. None starts anything until it is given a job.
type engines struct {
	python *host.Host
	byKind map[notebook.Engine]engine.Engine
}

func newEngines(shared *engine.Shared) *engines {
	python, goBlocks := host.New(shared), golang.New(shared)
	return &engines{python, map[notebook.Engine]engine.Engine{
		notebook.JupyterEngine: jupyter.New(python),
		notebook.MarimoEngine:  marimo.New(python),
		notebook.PythonEngine:  page.New(python),
		notebook.RunnerEngine:  command.New(shared),
		notebook.GoEngine:      goBlocks,
		notebook.ShellEngine:   shell.New(shared, goBlocks, python),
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
		switch block.Language.Checker() {
		case notebook.GoChecker:
			binds, reads = gocode.Uses(block)
		case notebook.PythonChecker:
			var bindsUnnamed bool
			binds, reads, bindsUnnamed = names.Uses(block)
			if bindsUnnamed {
				binds = append(binds, engine.AnyName)
			}
		}
		known.Store(block, uses{binds, reads})
		return binds, reads
	}
}
