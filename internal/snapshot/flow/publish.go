package flow

import (
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
	"nbcheck/internal/snapshot/store"
)

// publishBaselines is --publish.
func (s *command) publishBaselines(found *documents) error {
	p, err := s.store.Publisher(s.Context, s.options.DryRun)
	if err != nil {
		return err
	}
	if p.Unlisted {
		s.leaveUnlisted()
	}
	var uploads errgroup.Group
	uploads.SetLimit(store.Transfers)
	for _, doc := range found.docs {
		name := s.Rel(doc.Path)
		switch {
		case s.isAllSkipped(doc): // it is an orphan
		case slices.Contains(p.Local, name):
			uploads.Go(func() error { return s.upload(p, doc) })
		case p.Holds(s.Context, name):
			s.addRow(name, Row{State: unchanged})
		case s.needsBaseline(doc):
			s.reportMissing(doc, "")
		}
	}
	if err := uploads.Wait(); err != nil {
		return err
	}
	for _, o := range s.orphans(found, p.Remote) {
		if o.reason == notBuilt {
			continue
		} else if !s.options.Prune {
			s.verdict.Note(fmt.Sprintf("%s %s, and the bucket has its baseline; --prune withdraws that", s.Shown(s.Abs(o.document)), o.reason))
			continue
		}
		if err := p.Withdraw(s.Context, o.document); err != nil {
			return err
		}
		s.addRow(o.document, Row{State: s.unlessDry("withdrawn"), Reason: "the document " + o.reason})
	}
	return p.Sweep()
}

func (s *command) upload(p *store.Publisher, doc *notebook.Document) error {
	name := s.Rel(doc.Path)
	b, err := s.store.Load(s.Context, name)
	if store.IsDamaged(err) {
		s.reportDamage(doc, err)
		return nil
	} else if err != nil {
		return err
	}
	row := Row{State: "not published", Version: b.Version}
	if b.Edited() {
		s.reportEdit(name)
		s.addRow(name, row)
		return nil
	}
	files, size, err := p.Publish(s.Context, b)
	conflict, isConflict := errors.AsType[store.ConflictError](err)
	switch {
	case isConflict:
		s.report(diag.SnapshotUnbumped, doc,
			"%v; pull first, or raise the version with `nbcheck snapshot --update --bump`", conflict)
	case err != nil:
		return err
	case files == 0:
		row.State = unchanged
	default:
		row.State, row.Reason = s.unlessDry("published"), diag.Count(files, "file")+", "+diag.Count(size, "byte")
	}
	s.addRow(name, row)
	return nil
}

func (s *command) unlessDry(state string) string {
	if s.options.DryRun {
		return "would be " + state
	}
	return state
}
