package cli

import (
	"strconv"
	"strings"

	"nbcheck/internal/notebook"
	"nbcheck/internal/report"
	"nbcheck/internal/snapshot"
	"nbcheck/internal/snapshot/store"
)

// listBaselines is --list. It judges nothing, so it has no findings of its own.
func (s *snapshots) listBaselines(found *survey) error {
	s.prefetch(found.docs, true)
	orphans, err := s.storedOrphans(found)
	if err != nil {
		return err
	}
	for _, o := range orphans {
		s.addRow(o.document, snapshotRow{State: "orphan", Reason: "the document " + o.reason})
	}
	for _, doc := range found.docs {
		row, err := s.stateOf(doc)
		if err != nil {
			return err
		}
		if (row.State != "missing" || s.needsBaseline(doc)) && !s.isAllSkipped(doc) {
			s.addRow(s.project.Rel(doc.Path), row)
		}
	}
	return s.listSlots()
}

func (s *snapshots) stateOf(doc *notebook.Document) (snapshotRow, error) {
	b, err := s.store.Load(s.ctx, s.project.Rel(doc.Path), true)
	switch {
	case store.IsDamaged(err):
		return snapshotRow{State: "damaged", Reason: err.Error()}, nil
	case b == nil:
		return snapshotRow{State: "missing"}, err
	case b.Edited():
		return snapshotRow{State: "damaged", Version: b.Version, Reason: "its page was edited"}, nil
	}
	inputs, err := s.inputs.Digest(doc)
	var changed []string
	for _, part := range [][3]string{{"code", b.Code, snapshot.CodeDigest(doc)}, {"inputs", b.Inputs, inputs}, {"rules", b.Rules, s.builder.RulesDigest()}} {
		if part[1] != part[2] {
			changed = append(changed, part[0])
		}
	}
	if len(changed) > 0 {
		return snapshotRow{State: "stale", Version: b.Version, Reason: "its " + strings.Join(changed, " and ") + " changed"}, err
	}
	return snapshotRow{State: "current", Version: b.Version}, err
}

func (s *snapshots) listSlots() error {
	names, err := s.store.Slots()
	if len(names) == 0 {
		return err
	}
	slots, table := map[string][]string{}, report.Table{Title: "Slots", Header: []string{"slot", "documents"}}
	for _, name := range names {
		slot, err := s.store.Slot(name)
		if err != nil {
			return err
		}
		if slots[name], err = slot.Documents(s.ctx); err != nil {
			return err
		}
		table.Rows = append(table.Rows, []string{name, strconv.Itoa(len(slots[name]))})
	}
	s.report.AddSection("slots", slots, table)
	return nil
}
