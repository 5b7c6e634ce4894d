package flow

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
	"nbcheck/internal/run"
	"nbcheck/internal/snapshot"
	"nbcheck/internal/snapshot/store"
)

// --update runs each document twice, and records it only if the runs agree. What has not changed keeps
// the old baseline's bytes, so that git shows no noise.

const (
	defaultWarnSize = 1_000_000
	notRecorded     = "not recorded"
)

// update is --update and --accept.
func (s *command) update(found *documents) error {
	s.prefetch(found.docs)
	err := s.store.Prepare()
	switch {
	case err != nil:
		return err
	case !s.options.executes():
		s.hadReleased() // asked before the last such baseline is replaced
		err = s.replayEach(found.docs, s.recordReplayed)
	default:
		err = s.runTwice(found.docs)
		if err == nil && !s.Interrupted() {
			err = errors.Join(s.requireBaselines(), s.removeOrphans(found))
		}
	}
	return errors.Join(err, s.store.Sweep())
}

// requireBaselines fails an update that unverified runs have made vain: one that leaves a document
// with no baseline, or that records none at all. Their blocks alone fail only under --strict.
func (s *command) requireBaselines() error {
	recordedAny := slices.ContainsFunc(s.rows, func(row Row) bool { return row.State != notRecorded })
	for _, t := range s.unverified {
		old, _, err := s.soundBaseline(t.manifest.Document)
		switch reason := t.manifest.Unfit.Reason; {
		case err != nil:
			return err
		case old == nil:
			s.report(diag.SnapshotMissing, t.doc, "the document is left with no baseline, since %s", reason)
		case !recordedAny:
			s.report(diag.SnapshotMissing, t.doc, "no new baseline was recorded, since %s", reason)
		}
	}
	return nil
}

// runTwice records each document as soon as a second run has agreed with its first.
func (s *command) runTwice(docs []*notebook.Document) error {
	firsts := map[*notebook.Document]*taken{}
	err := s.runEach(docs, func(t *taken) error {
		if t.manifest.Unfit != nil || t.doc.Format.Rendered {
			return s.conclude(t)
		}
		firsts[t.doc] = t
		return nil
	})
	if err != nil {
		return err
	}
	// Forks of one warm process share their addresses and whatever their imports drew at random,
	// so they would agree where two real runs do not.
	s.Close()
	s.Instrument = func(options *run.Options) { options.Policy.Record = true }
	again := s.withGroups(docs, func(doc *notebook.Document) bool { return firsts[doc] != nil })
	return s.runEach(again, func(second *taken) error {
		first := firsts[second.doc]
		delete(firsts, second.doc)
		if first == nil { // it ran only for its group's sake
			return nil
		}
		if second.manifest.Unfit != nil {
			second.manifest.Unfit.Reason += " in the second run"
			return s.conclude(second)
		}
		s.findFlaky(first, second)
		first.manifest.Environment = s.withFiles(first.manifest.Environment, s.ignoredIn(second.run))
		return s.conclude(first)
	})
}

// withGroups returns the documents that must run for the chosen ones to run again.
func (s *command) withGroups(docs []*notebook.Document, isChosen func(*notebook.Document) bool) []*notebook.Document {
	return slices.DeleteFunc(slices.Clone(docs), func(doc *notebook.Document) bool {
		return !s.needsBaseline(doc) || doc.Format.Rendered || !slices.ContainsFunc(groupOf(doc, docs), isChosen)
	})
}

// groupOf returns the documents that must run together with one, in order.
func groupOf(doc *notebook.Document, docs []*notebook.Document) []*notebook.Document {
	if doc.Settings.Group == "" {
		return []*notebook.Document{doc}
	}
	return slices.DeleteFunc(slices.Clone(docs), func(other *notebook.Document) bool { return other.Settings.Group != doc.Settings.Group })
}

func (s *command) findFlaky(first, second *taken) {
	c := s.builder.Compare(first.snapshot, second.snapshot)
	flaky := c.Changes()
	if len(flaky) == 0 {
		return
	}
	s.addToReview(&taken{doc: first.doc, origin: "the second run"}, "the first run", c)
	for _, pair := range flaky {
		s.verdict.Add(pair.Finding(diag.SnapshotFlaky, first.doc, pair.Name()+" differs between two runs; "+pair.FlakyAdvice()))
	}
	first.manifest.Unfit = &store.Unfit{Rule: diag.SnapshotFlaky, Reason: entryNames(flaky) + " differed between two runs"}
}

func (s *command) conclude(t *taken) error {
	s.Record(t.run)
	if err := s.keepInSlot(t); err != nil {
		return err
	}
	if unfit := t.manifest.Unfit; unfit != nil {
		if unfit.Rule == "" {
			s.unverified = append(s.unverified, &taken{doc: t.doc, manifest: t.manifest})
		}
		// Its findings may be turned off, and the baseline is not recorded even then.
		s.leaveUnchecked("baseline", notRecorded, t.doc.Path, true)
		s.addRow(t.manifest.Document, Row{State: notRecorded, Reason: unfit.Reason})
		return nil
	}
	return s.recordBaseline(t)
}

func (s *command) recordReplayed(t *taken) error {
	if unfit := t.manifest.Unfit; unfit != nil {
		s.reportUnfit(t, "it cannot become a baseline")
		s.addRow(t.manifest.Document, Row{State: notRecorded, Reason: unfit.Reason})
		return nil
	}
	if s.options.Mode == Accept && t.manifest.Code != snapshot.CodeDigest(t.doc) {
		s.verdict.Note(fmt.Sprintf("%s: its code has changed since the run in %s", s.Shown(t.doc.Path), t.origin))
	}
	return s.recordBaseline(t)
}

// recordBaseline writes no byte that it need not, so that git shows only what has changed.
func (s *command) recordBaseline(t *taken) error {
	name := t.manifest.Document
	former, err := s.store.Former(s.Context, name)
	if err != nil {
		return err
	}
	t.manifest.Version = former.Version
	if s.options.Bump || former.Version == 0 {
		t.manifest.Version++
	}
	old, page, err := s.soundBaseline(name)
	if err != nil {
		return err
	}
	if s.options.Mode == Accept && old != nil { // a slot's run was not recorded
		t.manifest.Environment = s.withFiles(t.manifest.Environment, slices.Collect(maps.Keys(old.Environment)))
	}
	isPartial := t.raw.IsPartial()
	isReusable, err := s.inherit(t, old)
	if err != nil {
		return err
	}
	c, err := s.compareWithBaseline(old, page, t)
	if err != nil {
		return err
	}
	s.addToReview(t, "its baseline", c)
	recorded, changes := t.snapshot, c.Changes()
	if isReusable {
		recorded = c.KeepUnchanged()
	}
	if old != nil && (isPartial || len(changes) == 0 && old.Code == t.manifest.Code && !s.options.Bump) {
		t.manifest.Environment = snapshot.KeptEnvironment(old.Environment, t.manifest.Environment)
	}
	b, err := store.NewBaseline(t.manifest, recorded.Page(name), t.raw)
	if err != nil {
		return err
	}
	if isReusable && b.Page == old.Page && b.Code == old.Code { // only noise is new in the raw outputs
		b.Raw, b.Objects, b.Content = old.Raw, old.Objects, old.Content
	}
	s.warnOfSize(t.doc, b)
	row := Row{State: "recorded", Version: b.Version}
	if old != nil && len(changes) > 0 {
		row.Reason = entryNames(changes) + " changed"
	} else if old != nil && b.Page == old.Page && b.Version == old.Version {
		row.State = unchanged
	}
	s.addRow(name, row)
	return s.store.Save(s.Context, b)
}

// inherit gives a partial run the outputs that it left out. It reports whether the old baseline, of
// which there may be none, can keep its bytes: not under other rules, and not if it holds a secret.
func (s *command) inherit(t *taken, old *store.Baseline) (isReusable bool, err error) {
	if old == nil {
		return false, nil
	}
	earlier, masked, err := s.outputsOf(old, t)
	if err != nil {
		return false, err
	}
	if masked {
		s.store.MarkLeaked(old.Manifest)
	}
	if t.raw.IsPartial() {
		for _, file := range t.raw.Inherit(earlier) {
			s.leaveUnchecked("file", file+" keeps what a whole run wrote, since blocks were left out", t.doc.Path, false)
		}
		err = s.build(t)
	}
	return !masked && s.builder.HasSameRules(old.Rules) && !s.options.Bump, err
}

// soundBaseline returns no baseline and an empty snapshot where there is nothing to build on.
func (s *command) soundBaseline(document string) (*store.Baseline, *snapshot.Snapshot, error) {
	b, page, err := s.loadBaseline(document)
	if page != nil && !b.Edited() {
		return b, page, nil
	}
	return nil, &snapshot.Snapshot{}, store.UnlessDamaged(err)
}

func (s *command) warnOfSize(doc *notebook.Document, b *store.Baseline) {
	threshold := cmp.Or(s.Config.Snapshot.WarnSize, defaultWarnSize)
	if file, size := b.Largest(); size > threshold {
		s.report(diag.SnapshotLarge, doc,
			"the baseline has a file of %d bytes, over the threshold of %d: %s; print less, or raise `snapshot.warn-size`", size, threshold, s.store.Path(file))
	}
}
