package flow

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"nbcheck/internal/diag"
	"nbcheck/internal/executor"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/snapshot"
	"nbcheck/internal/snapshot/store"
)

// compare is --compare and --replay.
func (s *command) compare(found *documents) error {
	docs, judge := found.docs, s.againstSlot
	switch s.options.Against {
	case AgainstBaseline:
		judge = s.againstBaseline
		s.prefetch(docs)
		if err := s.reportOrphans(found); err != nil {
			return err
		}
	case AgainstStored:
		docs, judge = s.withStoredOutputs(found), s.againstStored
	default:
		if _, err := s.store.Slot(s.options.Against); err != nil {
			return err
		}
	}
	if !s.options.executes() {
		return s.replayEach(docs, judge)
	}
	return s.runAndJudge(docs, judge)
}

// changedBlocks tells the engine which outputs differ from the baseline's or the slot's. Whatever
// keeps that from being known is reported afterwards, when the run is compared.
func (s *command) changedBlocks(run *outcome.Run) (blocks []*notebook.Block) {
	t, err := s.takeRun(new(*run))
	if err != nil {
		return nil
	}
	var c *snapshot.Comparison
	if s.options.Against == AgainstBaseline {
		if b, page, err := s.loadBaseline(t.manifest.Document); b != nil && err == nil {
			c, _ = s.compareWithBaseline(b, page, t)
		}
	} else if old, err := s.rebuild(t.doc, s.options.Against); old != nil && err == nil {
		c = s.builder.Compare(old.snapshot, t.snapshot)
	}
	for _, pair := range cmp.Or(c, &snapshot.Comparison{}).Changes() {
		blocks = append(blocks, pair.Entry().Block)
	}
	return blocks
}

// loadBaseline returns nil if the document has none.
func (s *command) loadBaseline(document string) (b *store.Baseline, page *snapshot.Snapshot, err error) {
	b, err = s.store.Load(s.Context, document)
	if b != nil {
		page, err = b.Snapshot()
	}
	return b, page, err
}

// runAndJudge runs a document after all if its cached outputs differ: they may be older than the baseline.
func (s *command) runAndJudge(docs []*notebook.Document, judge func(*taken) error) error {
	var outdated []*notebook.Document
	visit := func(t *taken) error {
		err := judge(t)
		if errors.Is(err, errOutdated) {
			outdated = append(outdated, t.doc)
			return nil
		}
		s.Record(t.run)
		return errors.Join(s.keepInSlot(t), err)
	}
	if err := s.runEach(docs, visit); err != nil || len(outdated) == 0 {
		return err
	}
	again := s.withGroups(docs, func(doc *notebook.Document) bool { return slices.Contains(outdated, doc) })
	return s.runEach(again, func(t *taken) error {
		if !slices.Contains(outdated, t.doc) {
			return nil
		}
		return visit(t)
	})
}

var errOutdated = errors.New("the cached outputs differ")

func (s *command) againstBaseline(t *taken) error {
	name := t.manifest.Document
	b, old, err := s.loadBaseline(t.manifest.Document)
	switch {
	case store.IsDamaged(err):
		s.reportDamage(t.doc, err)
		return nil
	case err != nil:
		return err
	case b == nil:
		s.reportMissing(t.doc, "")
		s.addToReview(t, "no baseline", s.builder.Compare(&snapshot.Snapshot{}, t.snapshot))
		return nil
	}
	c, err := s.compareWithBaseline(b, old, s.asReleased(t, b))
	if err != nil {
		return err
	}
	advice := movedVersions(b.Manifest, t)
	switch {
	case b.Edited():
		advice = ", whose page was edited"
	case t.run == nil && s.options.From == "":
		advice = "; no code ran, so the rules or the baseline are stale: `nbcheck snapshot --replay --update` records it anew"
	case !s.builder.HasSameRules(b.Rules):
		advice += "; the rules have changed since that was recorded, and `nbcheck snapshot --replay` shows what they alone change"
	}
	row, err := s.judge(t, c, "its baseline", advice)
	if err != nil {
		return err
	}
	row.Version = b.Version
	if b.Edited() && row.State != "changed" {
		s.reportEdit(name)
		row.State, row.Reason = "changed", "its page was edited"
	}
	s.addRow(name, row)
	return nil
}

// compareWithBaseline holds a snapshot against a baseline's page. If they differ, and nbcheck's own
// rules or the secrets are not what they were, it builds the page again as it would be today.
func (s *command) compareWithBaseline(b *store.Baseline, page *snapshot.Snapshot, t *taken) (*snapshot.Comparison, error) {
	s.builder.Mask(page)
	c := s.builder.Compare(page, t.snapshot)
	if b == nil || len(c.Changes()) == 0 || b.Edited() || !s.builder.HasSameRules(b.Rules) {
		return c, nil
	}
	raw, masked, err := s.outputsOf(b, t)
	if err != nil || !masked && b.Rules == t.manifest.Rules {
		return c, err
	}
	rebuilt, err := s.builder.Build(raw, t.doc)
	if err != nil {
		return nil, err
	}
	return s.builder.Compare(rebuilt, t.snapshot), nil
}

func movedVersions(old *store.Manifest, t *taken) string {
	if moved := snapshot.Moved(old.Environment, t.manifest.Environment, false); moved != "" {
		return "; " + moved
	}
	return ""
}

func (s *command) againstSlot(t *taken) error {
	old, err := s.rebuild(t.doc, s.options.Against)
	if err != nil {
		return err
	} else if old == nil {
		s.reportMissing(t.doc, s.options.Against)
		return nil
	}
	row, err := s.judge(t, s.builder.Compare(old.snapshot, t.snapshot), old.origin, movedVersions(&old.manifest, t))
	if err == nil {
		s.addRow(t.manifest.Document, row)
	}
	return err
}

// withStoredOutputs returns the documents whose format saves outputs, and those that they need.
func (s *command) withStoredOutputs(found *documents) []*notebook.Document {
	storesOutputs := func(doc *notebook.Document) bool { return doc.Format.JSON }
	if !slices.ContainsFunc(found.all, storesOutputs) && slices.ContainsFunc(found.all, executor.HasWork) && s.WalksFolders() {
		s.verdict.Add(diag.Findingf(diag.NothingChecked, s.Location(), "", "found no .ipynb file, and no other format stores outputs"))
	}
	return slices.DeleteFunc(slices.Clone(found.docs), func(doc *notebook.Document) bool {
		if !storesOutputs(doc) {
			s.leaveUnchecked("document", "only .ipynb files store outputs", doc.Path, false)
		}
		return !slices.ContainsFunc(groupOf(doc, found.docs), storesOutputs)
	})
}

func (s *command) againstStored(t *taken) error {
	if !t.doc.Format.JSON {
		return nil
	}
	run := snapshot.StoredRun(t.doc)
	s.Secrets.MaskRun(run)
	if t.run != nil {
		run.Folders.Environment = t.run.Folders.Environment // it may have been saved in the same one
	}
	raw, err := s.builder.Record(run)
	if err != nil {
		return err
	}
	old, err := s.builder.Build(raw, t.doc)
	if err != nil {
		return err
	}
	unsaved := !slices.ContainsFunc(run.Results, func(result *outcome.Result) bool { return !result.Deselected })
	reasons := t.snapshot.NarrowToStored(old, s.options.Lax)
	row, err := s.judge(t, s.builder.Compare(old, t.snapshot), "what the notebook has stored", "")
	if err != nil {
		return err
	}
	for _, reason := range reasons {
		s.leaveUnchecked("cell", reason, t.doc.Path, unsaved && !s.options.Lax)
	}
	s.addRow(t.manifest.Document, row)
	return nil
}

// judge reports how a snapshot differs from an older one, which oldName names in a sentence.
func (s *command) judge(t *taken, c *snapshot.Comparison, oldName, advice string) (Row, error) {
	if t.run != nil && len(c.Changes()) > 0 {
		s.Forget(t.doc)
		if t.run.Cached {
			return Row{}, errOutdated
		}
	}
	if c.IgnoredImages > 0 {
		s.verdict.Leave(diag.Unchecked{What: "picture", Reason: "`snapshot.images` is `ignore`", Count: c.IgnoredImages, Path: t.doc.Path})
	}
	s.addToReview(t, oldName, c)
	compared := map[*notebook.Block]bool{}
	for _, pair := range c.Pairs {
		if len(pair.Differences) > 0 {
			s.verdict.Add(pair.Finding(diag.SnapshotChanged, t.doc, pair.Summary(oldName)+advice))
		}
		if line := pair.NewStderr(); line != "" {
			s.verdict.Note(fmt.Sprintf("%s: %s has new text on stderr, which is not compared: %s", s.Shown(t.doc.Path), pair.Name(), line))
		}
		if pair.New != nil && pair.New.State == snapshot.Ran {
			compared[pair.New.Block] = true
		} else if pair.New != nil && pair.New.State == snapshot.Ignored {
			s.leaveUnchecked("output", "marked to be ignored", t.doc.Path, false)
		}
	}
	unfit := t.manifest.Unfit
	if t.run != nil {
		for _, result := range t.run.Results {
			result.Compared = result.Compared || compared[result.Block] && result.Status == outcome.Passed
		}
	} else if unfit != nil {
		s.reportUnfit(t, "not all of it was compared")
	}
	switch changes := c.Changes(); {
	case len(changes) > 0:
		return Row{State: "changed", Reason: entryNames(changes)}, nil
	case unfit != nil:
		return Row{State: "incomplete", Reason: unfit.Reason}, nil
	case len(compared) == 0:
		return Row{State: "not compared", Reason: "none of its outputs counts"}, nil
	}
	return Row{State: unchanged}, nil
}

func entryNames(pairs []*snapshot.Pair) string {
	if len(pairs) == 1 {
		return pairs[0].Name()
	}
	return pairs[0].Name() + " and " + diag.Count(len(pairs)-1, "other")
}
