// Package shell runs a page's sh, bash and console blocks, all in one bash.
package shell

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/run/golang"
	"nbcheck/internal/run/python/host"
)

// Engine runs shell blocks.
type Engine struct {
	host *host.Host
	env  []string
}

// New returns the shell engine.
func New(python *host.Host) *Engine { return &Engine{host: python} }

// Prepare gives the shell the project's Go and Python, if it has them.
func (e *Engine) Prepare(ctx context.Context, jobs []*engine.Job) {
	e.env = golang.OpenToShell(e.host.Shared, jobs)
	python, err := e.host.Interpreter(ctx)
	if err != nil {
		return
	}
	e.env = append(e.env, python.Env()...)
	// A Python that PATH already finds must not bring the rest of its folder to the front.
	if onPath, _ := exec.LookPath(filepath.Base(python.Path)); onPath == python.Path {
		e.env = append(e.env, "PATH="+os.Getenv("PATH"))
	}
}

// Close does nothing: no shell outlives its page.
func (*Engine) Close() {}

// Run runs a page's shell blocks.
func (e *Engine) Run(ctx context.Context, job *engine.Job) error {
	bash, err := exec.LookPath("bash")
	if err != nil {
		job.Unverified("bash", "there is no bash on PATH")
		return nil
	}
	s, err := newSession(job, bash)
	if err != nil {
		return err
	}
	defer s.close()
	s.env = e.env
	if e.host.Coverage != nil {
		measuring, err := e.host.Coverage.ShellEnv(job)
		if err != nil {
			return err
		}
		s.env = slices.Concat(e.env, measuring)
	}
	namespace := 0
	for _, block := range job.Blocks {
		if !job.Begin(block) {
			continue
		}
		if namespace != job.Namespace(block) {
			namespace = job.Namespace(block)
			if err := s.reset(); err != nil {
				return err
			}
		}
		result := &outcome.Result{Block: block}
		_, sign := opening(block.Code.Value)
		switch t := readTranscript(block); {
		case len(t.exchanges) > 0 && (sign != "" || block.Language == notebook.Console):
			err = s.runTranscript(ctx, t, result)
		case block.Language == notebook.Console && !block.Markers.Run:
			result.Status, result.Reason = outcome.Skipped, "it shows output, but no `$ ` prompt"
		default:
			err = s.runScript(ctx, result)
		}
		if err != nil {
			return err
		}
		job.Finish(result)
	}
	return nil
}
