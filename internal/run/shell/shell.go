// Package shell runs a page's sh, bash and console blocks, all in one bash.
package shell

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/run/golang"
	"nbcheck/internal/run/pyhost"
	"nbcheck/internal/run/stepper"
)

// Engine runs shell blocks.
type Engine struct {
	host *pyhost.Host
	env  []string
}

// New returns the shell engine.
func New(host *pyhost.Host) *Engine { return &Engine{host: host} }

// Prepare gives the shell the project's Go and Python, if it has them.
func (e *Engine) Prepare(ctx context.Context, jobs []*engine.Job) {
	e.env = golang.OpenToShell(e.host.Host, jobs)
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

func (s *session) runScript(ctx context.Context, result *outcome.Result) (err error) {
	block := result.Block
	out := s.job.Collect(block)
	result.Error, err = s.run(ctx, block.Code, out.Stream(outcome.Stdout), out.Stream(outcome.Stderr), s.job.Timeout(block))
	result.Outputs = s.outputs(out)
	return err
}

func (s *session) outputs(out *engine.Collector) []outcome.Output {
	outputs := out.Outputs()
	for i := range outputs {
		outputs[i].Text = s.plain(outputs[i].Text)
	}
	return outputs
}

func (s *session) runTranscript(ctx context.Context, t transcript, result *outcome.Result) error {
	block, markers := result.Block, result.Block.Markers
	result.Compared = !markers.IgnoreOutput && t.showsOutput()
	deadline := time.Now().Add(s.job.Timeout(block))
	for i, e := range t.exchanges {
		out := s.job.Collect(block)
		failure, err := s.run(ctx, e.command, out.Stream(outcome.Stdout), nil, max(time.Until(deadline), time.Millisecond))
		if err != nil {
			return err
		}
		outputs := s.outputs(out)
		result.Outputs = append(result.Outputs, outputs...)
		printed := outcome.Printed(outputs, outcome.Stdout)
		if failure != nil && (failure.Fatal || markers.Raises || !t.showsFailure(i, printed)) {
			result.Error = cmp.Or(result.Error, failure)
			if failure.Fatal || !markers.Raises && !markers.MayRaise {
				if !time.Now().Before(deadline) {
					failure.Text = stepper.TimedOut(s.job.Timeout(block))
				}
				result.Error, result.Mismatches = failure, nil
				return nil
			}
		}
		if result.Compared {
			result.Mismatches = append(result.Mismatches, t.compare(e, printed)...)
		}
	}
	return nil
}
