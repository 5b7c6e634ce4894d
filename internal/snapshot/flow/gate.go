package flow

import (
	"slices"

	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/snapshot/gate"
)

// gate is --gate. An authorised document is compared too, since a raised version vouches for the
// baseline, and not for what was edited after it.
func (s *command) gate(found *documents) error {
	g, err := gate.Open(s.Context, s.options.Gate, gate.Sources{Project: s.Project, Store: s.store, Inputs: s.inputs, SetEnv: s.Options.SetEnv, Installed: s.installed})
	if err != nil {
		return err
	}
	if err := s.reportOrphans(found); err != nil {
		return err
	}
	decisions := map[*notebook.Document]gate.Decision{}
	for _, doc := range found.docs {
		if !s.isAllSkipped(doc) {
			decisions[doc], err = g.Decide(s.Context, doc, groupOf(doc, found.docs))
			if err != nil {
				return err
			}
		}
		if !s.needsBaseline(doc) && decisions[doc].Action != gate.Fail {
			decisions[doc] = gate.Decision{Action: gate.Compare} // so that its skipped blocks are listed
		}
	}
	runs := func(doc *notebook.Document) bool {
		return decisions[doc].Action == gate.Compare || decisions[doc].Action == gate.Authorised
	}

	var running, replaying []*notebook.Document
	for _, doc := range found.docs {
		decision := decisions[doc]
		if slices.ContainsFunc(groupOf(doc, found.docs), func(member *notebook.Document) bool {
			return runs(member) && (member == doc || s.needsBaseline(member))
		}) {
			running = append(running, doc)
			if decision.Action == gate.Skip || decision.Action == gate.Replay {
				decision = gate.Decision{Action: gate.Compare, Reason: "it runs with its group"}
			}
		} else if decision.Action == gate.Replay {
			replaying = append(replaying, doc)
		}
		if decision.Action == gate.Fail {
			s.report(diag.SnapshotUnbumped, doc,
				"since %s, %s; if that is meant, raise the version with `nbcheck snapshot --update --bump`", s.options.Gate, decision.Reason)
		}
		if s.needsBaseline(doc) || decision.Action == gate.Fail {
			s.addRow(s.Rel(doc.Path), Row{Decision: string(decision.Action), Reason: decision.Reason})
		}
	}
	s.prefetch(running)
	if err := s.replayEach(replaying, s.againstBaseline); err != nil {
		return err
	}
	return s.runAndJudge(running, s.againstBaseline)
}

func (s *command) installed(doc *notebook.Document, recorded []string) (outcome.Versions, error) {
	runner, err := s.Runner()
	if err != nil {
		return nil, err
	}
	return s.withFiles(runner.Installed(s.Context, doc), recorded), nil
}
