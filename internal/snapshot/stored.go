package snapshot

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"

	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
)

// StoredRun returns the run that an .ipynb file was saved with. A cell that was saved without
// having run counts as not selected, as nbval does not compare one.
func StoredRun(doc *notebook.Document) *outcome.Run {
	run := &outcome.Run{Document: doc}
	if state := gjson.GetBytes(doc.Metadata(), "widgets."+gjson.Escape(widgetType)+".state"); state.IsObject() {
		run.Widgets = json.RawMessage(state.Raw)
	}
	for _, block := range doc.Blocks {
		result := &outcome.Result{Block: block, Status: outcome.Passed, Outputs: outcome.SavedOutputs(gjson.ParseBytes(block.StoredOutputs()))}
		if _, ran := block.ExecutionCount(); !ran && len(result.Outputs) == 0 {
			result.Status, result.Deselected = outcome.Skipped, true
		}
		run.Results = append(run.Results, result)
	}
	return run
}

// NarrowToStored leaves out of a snapshot the cells that cannot be held against what its notebook
// has stored, or that lax passes over, and returns the reason for each.
func (s *Snapshot) NarrowToStored(stored *Snapshot, lax bool) (reasons []string) {
	s.Entries = slices.DeleteFunc(s.Entries, func(entry *Entry) bool { return entry.File() != "" })
	saved := map[*notebook.Block]*Entry{}
	for _, entry := range stored.Entries {
		saved[entry.Block] = entry
	}
	for _, entry := range s.Entries {
		switch old := saved[entry.Block]; {
		case entry.State != Ran || old == nil:
			continue
		case entry.Block.Markers.Skip || entry.Block.Markers.NoRun: // it is listed as skipped
		case lax && !entry.Block.Markers.CheckOutput:
			reasons = append(reasons, "under --lax, only those marked `check-output` are compared")
		case old.State == NotRun:
			reasons = append(reasons, "saved without having run")
		case entry.showsWidget() && !old.showsWidget() && bytes.Contains(entry.Block.StoredOutputs(), []byte(widgetViewType)):
			reasons = append(reasons, "the notebook was saved without the state of its widgets")
		default:
			continue
		}
		entry.State = NotRun
	}
	return reasons
}

func (c *Entry) showsWidget() bool {
	return slices.ContainsFunc(c.Outputs, func(output Output) bool { return output.Type == widgetType })
}
