// Package jupyter runs notebook cells on Jupyter kernels, and gives the outputs that nbclient would.
//
// The project's ipykernel is forked from a warm process and speaks over a pipe. Under --cold, or
// where that cannot be done, it starts afresh with its ZeroMQ sockets, as does every other kernel.
package jupyter

import (
	"context"
	"embed"
	"slices"
	"sync/atomic"

	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/run/python/host"
)

//go:embed py/*.py
var files embed.FS

// Engine runs .ipynb files, percent scripts, and the cells of MyST and Quarto pages.
type Engine struct {
	host          *host.Host
	forked, stock *host.Script
	unfit         atomic.Bool // the project's ipykernel works only with its sockets
}

// New returns the engine.
func New(python *host.Host) *Engine {
	leading := func(job *engine.Job) []string {
		return append([]string{python.Config.Python.Setup, job.Doc.Prologues[notebook.Python]}, leadingCode(job)...)
	}
	return &Engine{
		host:   python,
		forked: &host.Script{Module: "nbcheck_kernel", Files: files, Leading: leading},
		stock:  &host.Script{Module: "nbcheck_stock", Files: files},
	}
}

// Prepare opens the documents' kernels to the sandbox, and starts to warm the project's.
func (e *Engine) Prepare(ctx context.Context, jobs []*engine.Job) {
	var own []*engine.Job
	for _, job := range jobs {
		if spec, err := e.locate(ctx, job); err == nil && spec.isProjects() {
			own = append(own, job)
		} else if err == nil {
			job.Reads, _ = engine.UserLibraries(spec.path)
		}
	}
	e.host.Prepare(ctx, e.forked, own)
}

// Run runs a document's cells on a kernel of their own.
func (e *Engine) Run(ctx context.Context, job *engine.Job) error {
	k, err := e.start(ctx, job)
	if err != nil {
		return host.Settle(job, err)
	}
	if k.python == nil {
		job.Used(outcome.Versions{"kernel": outcome.UnknownVersion})
	}
	front := &frontend{job: job, kernel: k, setup: e.host.Config.Python.Setup}
	defer k.close(ctx)
	defer front.finish()
	return job.RunEach(ctx, front.run)
}

// Installed returns what the Python of the document's kernel has. Another kernel cannot be asked.
func (e *Engine) Installed(ctx context.Context, job *engine.Job) outcome.Versions {
	switch spec, err := e.locate(ctx, job); {
	case err == nil && spec == nil:
		return e.host.Installed(ctx, job)
	case err == nil && spec.python != nil:
		return spec.python.Installed()
	}
	return nil
}

// Programs names the interpreter, and the kernelspec if there is one.
func (e *Engine) Programs(ctx context.Context, job *engine.Job) []string {
	spec, _ := e.locate(ctx, job) // a kernel that is missing gives no run to cache
	if spec == nil {
		return e.host.Programs(ctx, job)
	}
	return slices.Concat(e.host.Programs(ctx, job), []string{spec.dir, spec.path}, spec.Argv, slices.Sorted(slices.Values(spec.environment())))
}

// Close does nothing: the warm processes are the host's.
func (e *Engine) Close() {}

func leadingCode(job *engine.Job) []string {
	var code []string
	for _, block := range job.Blocks {
		code = append(code, block.Code.Value)
		if block.Epilogue != nil {
			break
		}
	}
	return code
}
