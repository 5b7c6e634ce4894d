package run

import (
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

// newEngines returns one engine of each kind. None starts anything until it is given a job.
func newEngines(shared *engine.Shared, python *host.Host) map[notebook.Engine]engine.Engine {
	goBlocks := golang.New(shared)
	return map[notebook.Engine]engine.Engine{
		notebook.JupyterEngine: jupyter.New(python),
		notebook.MarimoEngine:  marimo.New(python),
		notebook.PythonEngine:  page.New(python),
		notebook.RunnerEngine:  command.New(shared),
		notebook.GoEngine:      goBlocks,
		notebook.ShellEngine:   shell.New(shared, goBlocks, python),
	}
}

// uses is engine.Uses, for each language that has a checker.
func uses(block *notebook.Block) (binds, reads []string) {
	switch block.Language.Checker() {
	case notebook.GoChecker:
		return gocode.Uses(block)
	case notebook.PythonChecker:
		// Names that a fixture or unread code may supply are not lost when this block fails.
		own := *block
		own.UncheckedNames = ""
		var bindsUnnamed bool
		binds, reads, bindsUnnamed = names.Uses(&own)
		if bindsUnnamed {
			binds = append(binds, engine.AnyName)
		}
	}
	return binds, reads
}
