// Package shell runs a page's sh, bash and console blocks, all in one bash.
package shell

import (
	"cmp"
	"context"
	"os/exec"
	"slices"
	"strings"
	"time"

	"nbcheck/internal/compare"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/run/stepper"
	"nbcheck/internal/source"
)

// Engine runs shell blocks.
type Engine struct{ host *engine.Host }

// New returns the shell engine.
func New(host *engine.Host) *Engine { return &Engine{host} }

// Prepare does nothing: a shell starts at once.
func (*Engine) Prepare(context.Context, []*engine.Job) {}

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
	if e.host.Coverage != nil {
		if s.env, err = e.host.Coverage.ShellEnv(job); err != nil {
			return err
		}
	}
	for _, block := range job.Blocks {
		if !job.Begin(block) {
			continue
		}
		if block.Markers.Fresh {
			if err := s.reset(); err != nil {
				return err
			}
		}
		result := &outcome.Result{Block: block}
		switch code := block.Code.Value; {
		case isTranscript(code) || block.Language == notebook.Console && len(readTranscript(block.Code)) > 0:
			err = s.runTranscript(ctx, result)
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

func (s *session) runTranscript(ctx context.Context, result *outcome.Result) error {
	block, markers := result.Block, result.Block.Markers
	exchanges := readTranscript(block.Code)
	// A block that shows no output at all is a list of commands.
	result.Compared = !markers.IgnoreOutput && slices.ContainsFunc(exchanges, func(e exchange) bool { return e.shown.End > e.shown.Start })
	deadline := time.Now().Add(s.job.Timeout(block))
	for i, e := range exchanges {
		out := s.job.Collect(block)
		failure, err := s.run(ctx, e.command, out.Stream(outcome.Stdout), nil, max(time.Until(deadline), time.Millisecond))
		if err != nil {
			return err
		}
		outputs := s.outputs(out)
		result.Outputs = append(result.Outputs, outputs...)
		statusShown := i+1 < len(exchanges) && strings.Contains(exchanges[i+1].command.Value, "$?")
		if failure != nil && (failure.Fatal || !statusShown) {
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
			result.Mismatches = append(result.Mismatches, e.compare(block.Code, outcome.Printed(outputs, outcome.Stdout))...)
		}
	}
	return nil
}

// compare holds what a command printed against the page. Lines that look like remarks may be either.
func (e exchange) compare(code *source.Text, got string) []outcome.Mismatch {
	want, end := code.Value[e.shown.Start:e.shown.End], e.shown.End
	if compare.Printed(want, got) {
		return nil
	}
	for line := range strings.Lines(code.Value[end:e.end]) {
		if end += len(line); compare.Printed(code.Value[e.shown.Start:end], got) {
			return nil
		}
	}
	line, _ := code.LineAt(e.shown.Start)
	mismatch := outcome.Mismatch{At: code.LocateLine(line), Want: want, Got: got}
	if want == "" {
		mismatch.At = e.command.LocateLine(1)
	}
	// Output that looks like a prompt would be run as a command.
	if len(readTranscript(source.File("", got))) == 0 {
		mismatch.Fix = engine.Rewrite(code, e.shown.Start, e.shown.End, stepper.LinePrefix(code, e.start), got)
	}
	return []outcome.Mismatch{mismatch}
}
