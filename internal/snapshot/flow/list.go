package flow

import (
	"strconv"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
	"nbcheck/internal/snapshot"
	"nbcheck/internal/snapshot/store"
)

// listBaselines is --list. It judges nothing, so it has no findings of its own.
func (s *command) listBaselines(found *documents) error {
	s.prefetch(found.docs)
	orphans, err := s.storedOrphans(found)
	if err != nil {
		return err
	}
	for _, o := range orphans {
		s.addRow(o.document, Row{State: "orphan", Reason: "the document " + o.reason})
	}
	for _, doc := range found.docs {
		row, err := s.stateOf(doc)
		if err != nil {
			return err
		}
		if (row.State != "missing" || s.needsBaseline(doc)) && !s.isAllSkipped(doc) {
			s.addRow(s.Rel(doc.Path), row)
		}
	}
	return s.listSlots()
}

func (s *command) stateOf(doc *notebook.Document) (Row, error) {
	b, err := s.store.Load(s.Context, s.Rel(doc.Path))
	switch {
	case store.IsDamaged(err):
		return Row{State: "damaged", Reason: err.Error()}, nil
	case b == nil:
		return Row{State: "missing"}, err
	case b.Edited():
		return Row{State: "damaged", Version: b.Version, Reason: "its page was edited"}, nil
	}
	inputs, err := s.inputs.Digest(doc)
	hasCode := b.Code == snapshot.CodeDigest(doc)
	// The first release's digest missed some lines, so it cannot vouch for a document that has such.
	mayHaveCode := !hasCode && b.Rules != s.builder.RulesDigest() && snapshot.HadReleasedCode(doc, b.Code)
	var changed []string
	if !hasCode && !mayHaveCode {
		changed = append(changed, "code")
	}
	if b.Inputs != inputs {
		changed = append(changed, "inputs")
	}
	if mayHaveCode || !s.builder.HasSameRules(b.Rules) {
		changed = append(changed, "rules")
	}
	if len(changed) > 0 {
		return Row{State: "stale", Version: b.Version, Reason: "its " + strings.Join(changed, " and ") + " changed"}, err
	}
	return Row{State: "current", Version: b.Version}, err
}

func (s *command) listSlots() error {
	names, err := s.store.Slots()
	if len(names) == 0 {
		return err
	}
	slots, table := map[string][]string{}, diag.Table{Title: "Slots", Header: []string{"slot", "documents"}}
	for _, name := range names {
		slot, err := s.store.Slot(name)
		if err != nil {
			return err
		}
		if slots[name], err = slot.Documents(s.Context); err != nil {
			return err
		}
		table.Rows = append(table.Rows, []string{name, strconv.Itoa(len(slots[name]))})
	}
	s.verdict.Section("slots", slots, table)
	return nil
}
