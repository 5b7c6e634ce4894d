package flow

import (
	"cmp"

	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
	"nbcheck/internal/snapshot/store"
)

// report adds a finding about a whole document.
func (s *command) report(rule diag.Rule, doc *notebook.Document, format string, args ...any) {
	s.verdict.Add(diag.Findingf(rule, diag.FileStart(doc.Path), "", format, args...))
}

// reportUnfit repeats why a slot's run was not sound, since that run's findings are not at hand.
func (s *command) reportUnfit(t *taken, consequence string) {
	unfit := t.manifest.Unfit
	if unfit.Rule == "" && s.options.Mode != Accept {
		s.leaveUnchecked("document", "unverified in "+t.origin, t.doc.Path, true)
		return
	}
	s.report(cmp.Or(unfit.Rule, diag.ExecutionFailed), t.doc, "in %s, %s, so %s", t.origin, unfit.Reason, consequence)
}

func (s *command) reportMissing(doc *notebook.Document, slot string) {
	if slot == "" && s.isNewlyRead(doc) {
		s.leaveUnchecked("document", "the baselines are older than nbcheck's reading of its format; `nbcheck snapshot --update` records it", doc.Path, false)
		s.addRow(s.Rel(doc.Path), Row{State: "not compared"})
		return
	}
	message := "the document has no baseline; record one with `nbcheck snapshot --update`"
	if slot != "" {
		message = "the document is not in " + sideName(slot)
	}
	s.report(diag.SnapshotMissing, doc, "%s", message)
	s.addRow(s.Rel(doc.Path), Row{State: "missing"})
}

func (s *command) reportDamage(doc *notebook.Document, err error) {
	s.report(diag.SnapshotMissing, doc,
		"the baseline is damaged: %v; restore it, or record it again with `nbcheck snapshot --update`", err)
	s.addRow(s.Rel(doc.Path), Row{State: "damaged"})
}

func (s *command) reportEdit(document string) {
	s.verdict.Add(diag.Findingf(diag.SnapshotChanged, s.inStore(store.PageFile(document)), "",
		"the page does not match the digest in its manifest; restore it, or record it again with `nbcheck snapshot --update`"))
}

func (s *command) inStore(file string) diag.Location {
	return diag.FileStart(s.Abs(s.store.Path(file)))
}

func (s *command) leaveUnchecked(what, reason, path string, strict bool) {
	if path != "" || s.Options.ShardIndex <= 1 {
		s.verdict.Leave(diag.Unchecked{What: what, Reason: reason, Count: 1, Path: path, Strict: strict})
	}
}

func (s *command) leaveUnlisted() {
	s.leaveUnchecked("bucket", "it may not be listed (s3:ListBucket), so its orphans are unknown", "", false)
}
