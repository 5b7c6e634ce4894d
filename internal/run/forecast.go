package run

import (
	"context"
	"slices"

	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
)

// Forecast returns the result that each block would have if all that ran passed. It takes every
// requirement for met.
func (s *Selection) Forecast(doc *notebook.Document) []*outcome.Result {
	return forecast(doc, s.Exclusion)
}

// Forecast is the Selection's, after looking for what the blocks require.
func (r *Runner) Forecast(ctx context.Context, doc *notebook.Document) []*outcome.Result {
	return forecast(doc, r.exclusion(ctx, doc))
}

func forecast(doc *notebook.Document, exclude exclusion) []*outcome.Result {
	ledger := engine.NewLedger(doc, engine.Rules{}, cachedUses())
	job := ledger.Job(slices.DeleteFunc(slices.Clone(doc.Blocks), func(block *notebook.Block) bool {
		excluded := exclude(doc, block)
		if excluded != nil {
			ledger.Exclude(excluded)
		}
		return excluded != nil
	}))
	for _, block := range job.Blocks {
		if job.Begin(block) {
			job.Finish(&outcome.Result{Block: block, Status: outcome.Passed})
		}
	}
	return ledger.Run().Results
}
