package host

import (
	_ "embed"
	"encoding/json"
	"time"

	"nbcheck/internal/config"
	"nbcheck/internal/run/engine"
)

// Hook is Python that runs beside every document, in its process.
type Hook struct {
	// Source is a module that defines any of four functions:
	//
	//	prepare(config)                   once, before any preloading or fork
	//	start(config)                     in the document's workspace, before its first block
	//	register(filename, block, lines)  before code with that file name runs; block indexes
	//	                                  Doc.Blocks, and lines is as in nbcheck_host.register
	//	stop()                            after the last block; its result goes to Done as JSON
	Source string
	Config any           // for prepare
	Limit  time.Duration // for stop(), if that may be slow
	Never  []string      // top-level packages that must not be preloaded, even from site-packages

	Start func(job *engine.Job) any // returns the config for start; it may be nil
	// Done is called while the job's workspace is still open. The result is nil if the process died.
	// It may be nil.
	Done func(job *engine.Job, result json.RawMessage)
}

//go:embed nbcheck_seed.py
var seedSource string

//go:embed nbcheck_workspace.py
var workspaceSource string

// ownHooks applies `python.seed`, and lets Python rename folders under every backend.
func ownHooks(settings config.Python) (hooks []*Hook) {
	if settings.Seed != nil {
		hooks = []*Hook{{Source: seedSource, Start: func(*engine.Job) any { return *settings.Seed }}}
	}
	return append(hooks, &Hook{Source: workspaceSource, Start: func(job *engine.Job) any {
		return map[string]bool{"renames": !job.Workspace.RenamesEverything()}
	}})
}
