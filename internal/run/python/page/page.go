// Package page runs the Python of pages and docstrings in plain Python, with nothing installed. The
// interpreter only executes and records: transcripts and `#>` comments are read and judged here.
package page

import (
	"context"
	"embed"
	"encoding/json"
	"sync"

	"nbcheck/internal/disk"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/run/python/host"
)

//go:embed py/*.py
var files embed.FS

// Engine runs the Python blocks of pages, and docstrings.
type Engine struct {
	host   *host.Host
	script *host.Script

	scripts        sync.Map        // by job, where its suite has a warm process
	servesDoctests disk.Memo[bool] // by conftest.py
}

// New returns the engine.
func New(python *host.Host) *Engine {
	e := &Engine{host: python}
	e.script = &host.Script{Module: "nbcheck_page", Files: files, Leading: e.leadingCode, Light: true}
	return e
}

// Prepare starts to warm the project's Python.
func (e *Engine) Prepare(ctx context.Context, jobs []*engine.Job) {
	e.host.Prepare(ctx, e.script, e.warmSuites(ctx, jobs))
}

// Run runs a document's blocks in one process, or after a crash in another.
func (e *Engine) Run(ctx context.Context, job *engine.Job) error {
	s := &session{Engine: e, job: job, claims: newClaims(job), suite: e.suiteOf(job, job.Workspace.Inside)}
	defer s.close(ctx)
	var err error
	switch {
	case job.Doc.Docstrings != nil:
		err = s.runDocstrings(ctx)
	case followsSphinx(job):
		err = s.runGroups(ctx)
	default:
		err = s.runInOrder(ctx, job.Blocks)
	}
	if err != nil {
		return host.Settle(job, err)
	}
	s.claims.noteUnjudged()
	return nil
}

// Installed returns what the project's Python has.
func (e *Engine) Installed(ctx context.Context, job *engine.Job) outcome.Versions {
	return e.host.Installed(ctx, job)
}

// Programs names the interpreter, and what was chosen for it by looking at the files around the document.
func (e *Engine) Programs(ctx context.Context, job *engine.Job) []string {
	chosen, _ := json.Marshal(e.suiteOf(job, e.host.Shown))
	if job.Doc.Docstrings != nil {
		_, module := moduleOf(job.Doc)
		chosen = append(chosen, module...)
	}
	return append(e.host.Programs(ctx, job), string(chosen))
}

// Close does nothing: the warm processes are the host's.
func (e *Engine) Close() {}

func (e *Engine) leadingCode(job *engine.Job) []string {
	if job.Doc.Docstrings != nil || followsSphinx(job) {
		return nil // the module, or conf.py, runs first
	}
	code := []string{e.host.Config.Python.Setup, e.host.Config.Python.Preamble}
	for _, block := range job.Blocks {
		if block.Language == notebook.Python {
			code = append(code, block.Code.Value)
			continue
		}
		for _, example := range splitExamples(block.Code.Value, false) {
			code = append(code, example.code)
		}
	}
	return code
}
