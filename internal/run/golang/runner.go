package golang

import (
	"context"
	"fmt"
	"slices"
	"time"

	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/run/golang/driver"
	"nbcheck/internal/run/process"
)

// noPart is a part that no program has. Asking for it waits for the package's variables to be set.
const noPart = -1

// serverWait is how long a block that starts a server may take to show that it ends all the same.
const serverWait = 3 * time.Second

// runner runs the blocks of one page.
type runner struct {
	*Engine
	*page
	sessions map[*target]*session
}

// session is one process of a driven program.
type session struct {
	*process.Stepper
	ran map[*notebook.Block]bool
}

func (r *runner) stop() {
	for _, s := range r.sessions {
		s.Kill()
	}
	clear(r.sessions)
}

func (r *runner) end(t *target) {
	r.sessions[t].Kill()
	delete(r.sessions, t)
}

func (r *runner) run(ctx context.Context, block *notebook.Block) (*outcome.Result, error) {
	if result := r.cannotRun(block); result != nil {
		return result, nil
	}
	step := r.steps[block]
	t, result := r.targets[step.Program], &outcome.Result{Block: block, Interpreted: r.toolchain == nil}
	s := r.sessions[t]
	if lost := slices.IndexFunc(step.State, func(from *notebook.Block) bool { return s == nil || !s.ran[from] }); lost >= 0 {
		return r.blocked(block, "the program that held the variables of "+engine.Place(step.State[lost])+" has ended"), nil
	}

	limit := r.job.Timeout(block)
	mayServe := step.Serves && block.Markers.Timeout == 0
	if mayServe {
		limit = min(limit, serverWait)
	}
	allowed := process.Allow(limit)
	ask := func(part int) (process.Answer, string, error) {
		request, out := "", r.job.Collect(block)
		if t.Driven {
			request = fmt.Sprintln(s.Mark, part)
		}
		answer, err := s.Ask(ctx, request, out.Stream(outcome.Stdout), out.Stream(outcome.Stderr), allowed)
		if answer.Exit != nil {
			r.end(t)
		}
		outputs := out.Outputs()
		for i := range outputs {
			outputs[i].Text = r.job.Workspace.Outside(t.plain(outputs[i].Text))
		}
		result.Outputs = append(result.Outputs, outputs...)
		return answer, outcome.Printed(outputs, outcome.Stdout), err
	}

	if s == nil {
		var err error
		if s, err = r.start(t); err != nil {
			return nil, err
		}
		if t.Driven {
			answer, _, err := ask(noPart)
			if err != nil {
				return nil, err
			}
			if answer.Exit != nil {
				return r.failedToStart(ctx, t, result, answer)
			}
		}
	}
	for i, part := range step.Parts {
		answer, printed, err := ask(t.PartNumber(block, i))
		if err != nil {
			return nil, err
		}
		if answer.Reply == driver.Absent {
			return r.blocked(block, "an earlier block that shares its variables did not reach its end"), nil
		}
		if mayServe && answer.Limit > 0 {
			result.Status, result.Missing = outcome.Unverified, "server"
			result.Reason = "it compiles, and starts a server that does not stop; mark it `no-run`, or give it a `timeout` if it does"
			return result, nil
		}
		result.Error, _ = t.failure(answer)
		if result.Error == nil || block.Markers.Raises {
			compareComments(result, part.Wants, printed)
		}
		if result.Error != nil || answer.Exit != nil {
			break
		}
	}
	s.ran[block] = true
	if step.UnrunTest != "" && result.Error == nil && len(result.Mismatches) == 0 {
		result.Status = outcome.Unverified
		result.Reason = fmt.Sprintf("`%s` was compiled but not run; give it a block that has no statements, main or example, and reads no other's variables", step.UnrunTest)
	}
	return result, nil
}

func (r *runner) blocked(block *notebook.Block, reason string) *outcome.Result {
	return &outcome.Result{Block: block, Status: outcome.Blocked, Reason: reason, Interpreted: r.toolchain == nil}
}

func (r *runner) start(t *target) (*session, error) {
	command, err := r.backend.command(t)
	if err != nil {
		return nil, err
	}
	command.Dir = r.job.Dir()
	started, err := process.StartStepper(r.job.Workspace, command)
	if err != nil {
		return nil, err
	}
	r.sessions[t] = &session{started, map[*notebook.Block]bool{}}
	return r.sessions[t], nil
}
