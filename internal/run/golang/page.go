package golang

import (
	"fmt"
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/gocode"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/run/golang/program"
)

// page is the state of one job.
type page struct {
	job     *engine.Job
	code    *gocode.Page
	steps   map[*notebook.Block]*program.Step
	targets map[*program.Program]*target
	faults  map[*notebook.Block]*outcome.Result // of the blocks that cannot be built
	folder  string                              // the only folder of the cache that its workspace can read
}

// cannotRun returns the result of a block that cannot run, or nil if it can.
func (p *page) cannotRun(block *notebook.Block) *outcome.Result {
	step, result := p.steps[block], &outcome.Result{Block: block}
	switch {
	case p.faults[block] != nil:
		return p.faults[block]
	case step.Syntax != nil:
		result.Error = &outcome.Error{Type: "syntax error", Text: step.Syntax.Message, At: step.Syntax.Location}
	case step.Unrunnable != "":
		result.Status, result.Reason = outcome.Unverified, step.Unrunnable+markNoRun
	case step.Lacks == nil:
		return nil
	default:
		cause, fault := step.Lacks.Block, p.faults[step.Lacks.Block]
		needs := fmt.Sprintf("it needs `%s` from %s", step.Lacks.Name, engine.Place(cause))
		switch {
		case fault != nil && fault.Status == outcome.Unverified:
			return engine.HeldUp(block, "needs `"+step.Lacks.Name+"` from", fault)
		case slices.Contains(p.job.Blocks, cause):
			result.Interpreted = fault != nil && fault.Interpreted
			result.Status, result.Reason = outcome.Blocked, needs+", which cannot run"
		case fault != nil:
			result.Error = &outcome.Error{Type: compileError, Text: needs + ", which does not compile: " + fault.Error.Text}
		default:
			result.Error = &outcome.Error{Type: compileError, Text: needs + ", which is not run"}
		}
	}
	return result
}

const (
	compileError = "compile error"
	markNoRun    = "; mark it no-run"
)

// reject records that a block does not compile. Its first error is the finding, and all are listed.
func (p *page) reject(block *notebook.Block, at diag.Location, message string) {
	message = program.PageNames(message)
	if p.code.Unshadow(block, message) {
		return // it is planned again
	}
	if reason := gocode.Excuse(block, message); reason != "" {
		p.leaveUnverified("", reason+markNoRun, block)
		return
	}
	line := fmt.Sprintf("line %d: %s\n", at.Line, message)
	switch fault := p.faults[block]; {
	case fault == nil || fault.Error == nil && fault.Missing == "": // an excuse covers no other error
		text, more, _ := strings.Cut(message, "\n")
		p.faults[block] = &outcome.Result{Block: block, Error: &outcome.Error{Type: compileError, Text: text, At: at, Detail: more}}
	case fault.Error != nil && fault.Error.At != at && !strings.Contains(fault.Error.Detail+"\n", line):
		fault.Error.Detail = strings.TrimSpace(fault.Error.Detail + "\n" + line)
	}
}

// leaveUnverified records that blocks cannot be judged here.
func (p *page) leaveUnverified(missing, reason string, blocks ...*notebook.Block) {
	for _, block := range blocks {
		if p.faults[block] == nil {
			p.faults[block] = &outcome.Result{Block: block, Status: outcome.Unverified, Missing: missing, Reason: reason}
		}
	}
}
