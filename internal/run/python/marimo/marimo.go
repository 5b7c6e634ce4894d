// Package marimo runs marimo notebooks on marimo's own kernel, which chooses the order of the
// cells, and runs some again when state changes.
package marimo

import (
	"context"
	"embed"
	"strings"

	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/run/python/host"
)

//go:embed py/*.py
var files embed.FS

// Engine runs marimo's .py and Markdown files.
type Engine struct {
	host   *host.Host
	script *host.Script
}

// New returns the engine.
func New(python *host.Host) *Engine {
	leading := func(job *engine.Job) []string {
		return append([]string{python.Config.Python.Setup}, leadingCode(job)...)
	}
	return &Engine{python, &host.Script{Module: "nbcheck_marimo", Files: files, Leading: leading}}
}

// Prepare starts to import marimo.
func (e *Engine) Prepare(ctx context.Context, jobs []*engine.Job) {
	e.host.Prepare(ctx, e.script, jobs)
}

// Run runs a notebook. If a cell ends the process, those that do not depend on it run in another.
func (e *Engine) Run(ctx context.Context, job *engine.Job) error {
	g := newGraph(job)
	for again := true; again; {
		process, err := e.host.Start(ctx, e.script, job)
		if err != nil {
			g.finishRun()
			return host.Settle(job, err)
		}
		process.Name = "marimo's kernel"
		s := &session{process: process, graph: g, setup: e.host.Config.Python.Setup}
		again, err = s.run(ctx)
		process.Close(ctx)
		if err != nil {
			g.finishRun()
			return host.Settle(job, err)
		}
	}
	g.finishRun()
	g.finishRest()
	return nil
}

// Installed returns what the project's Python has.
func (e *Engine) Installed(ctx context.Context, job *engine.Job) outcome.Versions {
	return e.host.Installed(ctx, job)
}

// Programs names the interpreter.
func (e *Engine) Programs(ctx context.Context, job *engine.Job) []string {
	return e.host.Programs(ctx, job)
}

// Close does nothing: the warm processes are the host's.
func (e *Engine) Close() {}

// leadingCode returns the cells that are sure to run first. Prose may run at any time, as it
// imports nothing, and marimo is imported already.
func leadingCode(job *engine.Job) []string {
	var code []string
	for _, block := range job.Blocks {
		text := block.Code.Value
		if strings.HasPrefix(text, "mo.md(") {
			continue
		}
		if len(block.Params) > 0 || !job.Doc.Format.Script {
			break
		}
		code = append(code, strings.TrimPrefix(strings.Replace("\n"+text+"\n", "\nimport marimo as mo\n", "\n", 1), "\n"))
	}
	return code
}
