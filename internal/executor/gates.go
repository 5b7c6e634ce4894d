package executor

import (
	"slices"

	"nbcheck/internal/diag"
	"nbcheck/internal/outcome"
)

// This file makes sure that a run in which little or nothing ran does not look like a pass.

// minBlocks is nil where the default holds: under --strict, not every block may be skipped. A hook
// names files, and may well name only one that is skipped, so it is exempt.
func (e *Executor) minBlocks() *int {
	if e.Options.MinBlocks == nil && !e.WalksFolders() {
		return new(0)
	}
	return e.Options.MinBlocks
}

func (e *Executor) requireBlocks(least *int) {
	ran, interpreted := 0, 0
	for _, block := range e.blocks {
		if block.Status == outcome.Passed || block.Status == outcome.Failed {
			ran++
			if block.Interpreted {
				interpreted++
			}
		}
	}
	if interpreted > 0 {
		e.verdict.Note(diag.Count(interpreted, "Go block") + " interpreted by yaegi, not compiled")
	}
	allSkipped := !slices.ContainsFunc(e.blocks, func(block outcome.Block) bool { return block.Status != outcome.Skipped })
	switch {
	case e.Interrupted():
	case least != nil && ran < *least:
		e.verdict.Add(diag.Findingf(diag.NothingChecked, e.Location(), "",
			"%s ran, and --min-blocks asks for %d; `nbcheck list` shows what is left out", diag.Count(ran, "block"), *least))
	case ran > 0 || len(e.blocks) == 0:
	case least == nil && allSkipped && e.Policy.Strict:
		e.verdict.Add(diag.Findingf(diag.NothingChecked, e.Location(), "",
			"every block was skipped, which fails under --strict; `nbcheck list` shows why, and `--min-blocks 0` allows it"))
	default:
		e.verdict.Note("no block ran")
	}
}

// Adopt takes the blocks of all of a run's shards for this command's own, so that Finish judges
// the run as a whole.
func (e *Executor) Adopt(blocks []outcome.Block, first *outcome.Shard, strict bool) {
	e.blocks = blocks
	e.Policy.Strict = e.Policy.Strict || strict
	if theirs := first.MinBlocks; theirs != nil && (e.Options.MinBlocks == nil || *theirs > *e.Options.MinBlocks) {
		e.Options.MinBlocks = theirs
	}
	for i, block := range blocks {
		blocks[i].Required = block.Required || e.Policy.Strict && block.Status == outcome.Unverified
	}
}
