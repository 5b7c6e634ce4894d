package run

import (
	"cmp"
	"context"

	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
)

// exclusion returns the result of a block that is not to run, and nil for one that is.
type exclusion func(*notebook.Document, *notebook.Block) *outcome.Result

// jobKind tells a document's jobs apart: each language has a kernel or a command of its own.
type jobKind struct {
	engine   notebook.Engine
	language notebook.Language
}

func kindOf(doc *notebook.Document, block *notebook.Block) jobKind {
	return jobKind{doc.EngineOf(block), block.Language.Input()}
}

// plan is one document, ready to run.
type plan struct {
	doc    *notebook.Document
	ledger *engine.Ledger
	jobs   map[jobKind]*engine.Job
	notes  []string // about this command alone, so they are not cached
}

// newPlan settles the blocks that will not run, and deals the rest to their engines.
func newPlan(doc *notebook.Document, rules engine.Rules, exclude exclusion) *plan {
	p := &plan{doc: doc, ledger: engine.NewLedger(doc, rules, uses), jobs: map[jobKind]*engine.Job{}}
	blocks := map[jobKind][]*notebook.Block{}
	for _, block := range doc.Blocks {
		if excluded := exclude(doc, block); excluded != nil {
			p.ledger.Exclude(excluded)
		} else {
			kind := kindOf(doc, block)
			blocks[kind] = append(blocks[kind], block)
		}
	}
	for kind, theirs := range blocks {
		p.jobs[kind] = p.ledger.Job(theirs)
	}
	return p
}

// exclusion leaves out what is not selected, and what lacks a requirement.
func (r *Runner) exclusion(ctx context.Context, doc *notebook.Document) exclusion {
	inline := r.inlineExclusion(ctx, doc)
	return func(doc *notebook.Document, block *notebook.Block) *outcome.Result {
		if excluded := r.options.Selection.Exclusion(doc, block); excluded != nil {
			return excluded
		}
		return cmp.Or(r.unmet(ctx, doc, block), inline(block))
	}
}
