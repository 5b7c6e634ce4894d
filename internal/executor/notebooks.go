package executor

import (
	"errors"
	"fmt"

	"nbcheck/internal/diag"
	"nbcheck/internal/executed"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/expect"
)

// notebooks is what a command is to write of its runs, once they have all ended.
type notebooks struct {
	folder *executed.Folder // nil unless executed notebooks were asked for
	wanted int              // how many of them, if every document runs
	edits  []outcome.Edit
	err    error
}

// prepareNotebooks refuses, before anything runs, to write where a file would be lost.
func (e *Executor) prepareNotebooks(all, mine []*notebook.Document) error {
	folder := e.notebooks.folder
	if folder == nil {
		return nil
	}
	if err := folder.Check(all); err != nil {
		return fmt.Errorf("--executed: %w", err)
	}
	for _, doc := range mine {
		if doc.HasKernel() {
			e.notebooks.wanted++
		}
		if len(doc.Blocks) == 0 { // it will not run, and a docs build needs it all the same
			e.keepNotebook(&outcome.Run{Document: doc})
		}
	}
	return nil
}

func (e *Executor) keepNotebook(run *outcome.Run) {
	n, doc := &e.notebooks, run.Document
	if !e.Covers(doc.Path) {
		return
	}
	if n.folder != nil {
		n.err = errors.Join(n.err, n.folder.Add(run, e.mask))
	}
	// Only a notebook that is named itself: many are saved without outputs on purpose.
	if !e.Options.UpdateOutput || !doc.Format.JSON || !e.Names(doc.Path) || len(doc.Blocks) == 0 {
		return
	}
	edits, changed, err := executed.Refresh(run, e.mask)
	n.edits = append(n.edits, edits...)
	if err != nil {
		e.verdict.Leave(diag.Unchecked{What: "notebook", Reason: "its outputs were not refreshed, since " + err.Error(), Count: 1, Path: doc.Path, Strict: true})
	} else if changed > 0 {
		e.verdict.Note(e.Shown(doc.Path) + ": rewrote the outputs of " + diag.Count(changed, "cell"))
	}
}

func (e *Executor) writeNotebooks() error {
	n := &e.notebooks
	if n.folder != nil {
		count, err := n.folder.Deliver()
		if err := errors.Join(n.err, err); err != nil {
			return fmt.Errorf("--executed: %w", err)
		}
		e.verdict.Note("wrote " + diag.Count(count, "executed notebook") + " into " + e.Shown(n.folder.Path))
		if count < n.wanted {
			e.verdict.Leave(diag.Unchecked{What: "notebook", Reason: "it did not run, so --executed has no new copy of it", Count: n.wanted - count})
		}
	}
	return expect.Apply(n.edits)
}
