package cli

import (
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
	"nbcheck/internal/report"
	"nbcheck/internal/snapshot/store"
)

// publishBaselines is --publish.
func (s *snapshots) publishBaselines(found *survey) error {
	p, err := s.store.Publisher(s.ctx, s.flags.dryRun)
	if err != nil {
		return err
	}
	var uploads errgroup.Group
	uploads.SetLimit(store.Transfers)
	for _, doc := range found.docs {
		name := s.project.Rel(doc.Path)
		switch {
		case s.isAllSkipped(doc): // it is an orphan
		case slices.Contains(p.Local, name):
			uploads.Go(func() error { return s.upload(p, doc) })
		case slices.Contains(p.Remote, name):
			s.addRow(name, snapshotRow{State: unchanged})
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
		} else if !s.flags.prune {
			s.note(fmt.Sprintf("%s %s, and the bucket has its baseline; --prune withdraws that", s.shown(s.project.Abs(o.document)), o.reason))
			continue
		}
		if err := p.Withdraw(s.ctx, o.document); err != nil {
			return err
		}
		s.addRow(o.document, snapshotRow{State: s.unlessDry("withdrawn"), Reason: "the document " + o.reason})
	}
	return nil
}

func (s *snapshots) upload(p *store.Publisher, doc *notebook.Document) error {
	name := s.project.Rel(doc.Path)
	b, err := s.store.Load(s.ctx, name, true)
	if store.IsDamaged(err) {
		s.reportDamage(doc, err)
		return nil
	} else if err != nil {
		return err
	}
	published, err := p.Published(s.ctx, name)
	row := snapshotRow{State: "not published", Version: b.Version}
	switch {
	case err != nil:
		return err
	case b.Edited():
		s.reportEdit(name)
	case published != nil && published.Version > b.Version:
		s.addFinding(diag.Findingf(diag.SnapshotUnbumped, diag.FileStart(doc.Path), "",
			"the bucket has version %d of the baseline, and this is version %d; pull first, or raise it with `nbcheck snapshot --update --bump`", published.Version, b.Version))
	default:
		files, size, err := p.Publish(s.ctx, b)
		if err != nil {
			return err
		}
		if row.State = unchanged; files > 0 {
			row.State, row.Reason = s.unlessDry("published"), report.Count(files, "file")+", "+report.Count(size, "byte")
		}
	}
	s.addRow(name, row)
	return nil
}

func (s *snapshots) unlessDry(state string) string {
	if s.flags.dryRun {
		return "would be " + state
	}
	return state
}
