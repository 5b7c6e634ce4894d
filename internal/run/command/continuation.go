package command

import (
	"context"
	"slices"
	"strings"

	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
)

// This file joins blocks. A command keeps no state, so a `continuation` runs the blocks that it
// continues once more, and what they printed before is taken off its output.

// run runs a block after those that it continues.
func (p *page) run(ctx context.Context, block *notebook.Block) (*outcome.Result, error) {
	above, below := p.chain(block)
	for _, earlier := range above {
		if result := p.job.Result(earlier); result.Error != nil || result.Status != outcome.Passed && len(result.Mismatches) == 0 {
			return engine.HeldUp(block, "continues", result), nil
		}
	}
	if len(above) == 0 {
		p.printed = nil
	}
	blocks := append(above, block)
	result, err := p.execute(ctx, block, blocks)
	if err != nil {
		return nil, err
	}
	if mayBeIncomplete(result) && len(below) > 0 {
		return p.judgeAsPart(ctx, block, slices.Concat(blocks, below))
	}
	all := result.Outputs
	result.Outputs = withoutEarlier(all, p.printed)
	if result.Error == nil {
		p.printed = all
	}
	return result, nil
}

// chain returns the blocks that a block continues, and those that continue it. One that its author
// keeps from running, or means to fail, is no part of a program.
func (p *page) chain(block *notebook.Block) (above, below []*notebook.Block) {
	isPart := func(b *notebook.Block) bool {
		return !b.IsExcused() && !b.Markers.NoRun && !b.Markers.Fragment
	}
	at := slices.Index(p.blocks, block)
	for i := at; i > 0 && p.blocks[i].Markers.Continues; i-- {
		if isPart(p.blocks[i-1]) {
			above = append(above, p.blocks[i-1])
		}
	}
	slices.Reverse(above)
	for i := at + 1; i < len(p.blocks) && p.blocks[i].Markers.Continues; i++ {
		if isPart(p.blocks[i]) && slices.Contains(p.job.Blocks, p.blocks[i]) {
			below = append(below, p.blocks[i])
		}
	}
	return above, below
}

func mayBeIncomplete(result *outcome.Result) bool {
	return result.Error != nil && !result.Error.Fatal && !result.Block.IsExcused()
}

// judgeAsPart judges a block that failed alone by the whole program, as it may only lack its end:
// a closing brace, or a function that it calls. A fault that lies further down is reported there.
func (p *page) judgeAsPart(ctx context.Context, block *notebook.Block, whole []*notebook.Block) (*outcome.Result, error) {
	result, err := p.execute(ctx, block, whole)
	if err != nil {
		return nil, err
	}
	if result.Error == nil || p.job.Index(p.blamed) > p.job.Index(block) {
		return &outcome.Result{Block: block}, nil
	}
	return result, nil
}

// withoutEarlier takes as many lines off each stream as the blocks above printed. Their text may
// differ from run to run.
func withoutEarlier(outputs, earlier []outcome.Output) (rest []outcome.Output) {
	for _, output := range outputs {
		repeated := outcome.Printed(earlier, output.Name)
		for range strings.Count(repeated, "\n") {
			_, output.Text, _ = strings.Cut(output.Text, "\n")
		}
		output.Text = strings.TrimPrefix(output.Text, repeated[strings.LastIndexByte(repeated, '\n')+1:])
		if output.Text != "" {
			rest = append(rest, output)
		}
	}
	return rest
}
