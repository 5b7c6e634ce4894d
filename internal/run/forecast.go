package run

import (
	"context"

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
	p := newPlan(doc, engine.Rules{}, exclude)
	for _, block := range doc.Blocks {
		if job := p.jobs[kindOf(doc, block)]; job != nil && job.Result(block) == nil && job.Begin(block) {
			job.Finish(&outcome.Result{Block: block, Status: outcome.Passed})
		}
	}
	return p.ledger.Run().Results
}
