package golang

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sort"

	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/process"
)

// failedToStart handles a shared program that ended before any block could run: a package-level
// variable panicked, or yaegi refused it. The fault goes to the block that it points at, and the
// others get a new program.
func (r *runner) failedToStart(ctx context.Context, t *target, result *outcome.Result, answer process.Answer) (*outcome.Result, error) {
	current := result.Block
	rest := t.Blocks[slices.Index(t.Blocks, current):]
	failure, culprit := t.failure(answer)
	if failure == nil {
		failure = &outcome.Error{Text: "the program ended while it set its package-level variables"}
	}
	if culprit == nil && !failure.Fatal {
		var err error
		if culprit, err = r.firstThatCannotStart(ctx, rest); err != nil {
			return nil, err
		}
	}
	if slices.Contains(rest, culprit) {
		result.Block = culprit
	}
	result.Error = failure
	r.faults[result.Block] = result
	if err := r.build(ctx, map[*page][]*notebook.Block{r.page: rest}); err != nil {
		return nil, err
	}
	return r.run(ctx, current)
}

// firstThatCannotStart finds the block at fault where the failure names no line, by trying the
// program without its later blocks.
func (r *runner) firstThatCannotStart(ctx context.Context, blocks []*notebook.Block) (_ *notebook.Block, err error) {
	first := sort.Search(len(blocks)-1, func(last int) bool {
		var starts bool
		if err == nil {
			starts, err = r.starts(ctx, blocks[:last+1])
		}
		return !starts
	})
	return blocks[first], err
}

func (r *runner) starts(ctx context.Context, blocks []*notebook.Block) (bool, error) {
	if err := r.build(ctx, map[*page][]*notebook.Block{r.page: blocks}); err != nil {
		return false, err
	}
	tried := map[*target]bool{}
	for _, block := range blocks {
		t := r.targets[r.steps[block].Program]
		if t == nil || !t.ready || !t.Driven || tried[t] {
			continue
		}
		tried[t] = true
		s, err := r.start(t)
		if err != nil {
			return false, err
		}
		answer, err := s.Ask(ctx, fmt.Sprintln(s.Mark, noPart), io.Discard, io.Discard, process.Allow(r.job.Timeout(block)))
		r.end(t)
		if err != nil || answer.Exit != nil {
			return false, err
		}
	}
	return true, nil
}
