package flow

import (
	"fmt"
	"maps"
	"slices"

	"nbcheck/internal/config"
	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/snapshot"
	"nbcheck/internal/snapshot/store"
)

// This file takes snapshots: from a run, from a slot, or from a baseline's raw outputs.

// taken is one snapshot of a document.
type taken struct {
	doc      *notebook.Document
	origin   string       // what it was taken from, in a sentence
	run      *outcome.Run // nil unless this command ran it
	raw      *snapshot.Raw
	snapshot *snapshot.Snapshot
	manifest store.Manifest // but for its version and content
}

// runEach takes a snapshot of each document as its run ends. Those of which nothing runs are only
// put in the report; the others' runs are for visit to record.
func (s *command) runEach(docs []*notebook.Document, visit func(*taken) error) error {
	finished := func(run *outcome.Run) error {
		if !s.needsBaseline(run.Document) {
			s.Record(run)
			return nil
		}
		t, err := s.takeRun(new(*run))
		if err != nil {
			return err
		}
		return visit(t)
	}
	for _, doc := range docs {
		if doc.Format.Rendered && !s.Interrupted() {
			if err := finished(&outcome.Run{Document: doc}); err != nil {
				return err
			}
		}
	}
	return s.Execute(docs, finished)
}

func (s *command) takeRun(run *outcome.Run) (*taken, error) {
	doc := run.Document
	t := &taken{doc: doc, origin: "this run", run: run}
	t.manifest = store.Manifest{Document: s.Rel(doc.Path), Version: 1, Code: snapshot.CodeDigest(doc), Unfit: s.unfit(run)}
	t.manifest.Environment, t.manifest.Given = run.Versions, snapshot.GivenDigest(doc, s.Options.SetEnv, s.Config.Python)
	var err error
	if t.manifest.Inputs, err = s.inputs.Digest(doc); err != nil {
		return nil, err
	}
	if t.raw, err = s.builder.Record(run); err != nil {
		return nil, err
	}
	for _, glob := range doc.Settings.Outputs {
		if !t.raw.IsPartial() && !slices.ContainsFunc(slices.Collect(maps.Keys(run.Files)), func(file string) bool { return config.Matches([]string{glob}, file) }) {
			run.Findings = append(run.Findings, diag.Findingf(diag.SnapshotMissing, diag.FileStart(doc.Path), glob,
				"the document declares the output `%s`, and wrote no such file; paths are from the project's root", glob))
			t.manifest.Unfit = s.unfit(run)
		}
	}
	return t, s.build(t)
}

func (s *command) build(t *taken) (err error) {
	t.manifest.Rules = s.builder.RulesDigest()
	t.snapshot, err = s.builder.Build(t.raw, t.doc)
	return err
}

// unfit says why a run must not become a baseline, or returns nil.
func (s *command) unfit(run *outcome.Run) *store.Unfit {
	findings := slices.Concat(run.Document.Problems.Findings, run.Findings)
	for _, result := range run.Results {
		if result.Status == outcome.Failed {
			return &store.Unfit{Rule: diag.ExecutionFailed, Reason: engine.Place(result.Block) + " failed"}
		}
		findings = append(findings, result.Findings...)
	}
	for _, finding := range findings {
		if s.Policy.Severity(finding) == diag.Error {
			return &store.Unfit{Rule: finding.Rule, Reason: fmt.Sprintf("it has a finding of `%s`", finding.Rule)}
		}
	}
	for _, result := range run.Results {
		if result.Status == outcome.Unverified {
			return &store.Unfit{Reason: engine.Place(result.Block) + " is unverified"}
		} else if result.Interpreted && s.Options.GoEngine != "yaegi" {
			return &store.Unfit{Reason: "its Go was interpreted, not compiled; install Go, or choose `--go-engine yaegi`"}
		}
	}
	return nil
}

// keepInSlot adds a run to this command's slot.
func (s *command) keepInSlot(t *taken) error {
	if s.draft == nil {
		return nil
	}
	b, err := store.NewBaseline(t.manifest, t.snapshot.Page(t.manifest.Document), t.raw)
	if err != nil {
		return err
	}
	return s.draft.Save(b)
}

// replayEach rebuilds a snapshot of each document from the slot that --from names, or else from its
// baseline's raw outputs.
func (s *command) replayEach(docs []*notebook.Document, visit func(*taken) error) error {
	visited := 0
	for _, doc := range docs {
		t, err := s.rebuild(doc, s.options.From)
		switch {
		case store.IsDamaged(err) && s.options.From == "":
			s.reportDamage(doc, err)
		case err != nil:
			return err
		case t != nil:
			visited++
			if err := visit(t); err != nil {
				return err
			}
		case !s.needsBaseline(doc):
		case s.options.From == "" || s.Names(doc.Path):
			s.reportMissing(doc, s.options.From)
		default:
			s.leaveUnchecked("document", "not in "+sideName(s.options.From), doc.Path, false)
		}
	}
	if visited == 0 && s.options.From != "" && s.Options.ShardCount == 0 {
		return fmt.Errorf("%s holds none of these documents", sideName(s.options.From))
	}
	return nil
}

// rebuild returns nil if the slot, or the store where no slot is named, lacks the document.
func (s *command) rebuild(doc *notebook.Document, slot string) (*taken, error) {
	from, origin, err := s.store, "its raw outputs, under the present rules", error(nil)
	if slot != "" {
		origin = sideName(slot)
		if from, err = s.store.Slot(slot); err != nil {
			return nil, err
		}
	}
	b, err := from.Load(s.Context, s.Rel(doc.Path))
	if err != nil && slot != "" {
		return nil, fmt.Errorf("%s is damaged at %s: %w", origin, s.Shown(doc.Path), err)
	} else if b == nil {
		return nil, err
	}
	t := &taken{doc: doc, origin: origin, manifest: *b.Manifest}
	if t.raw, _, err = s.outputsOf(b, t); err != nil {
		return nil, err
	}
	return t, s.build(t)
}

// outputsOf returns a baseline's raw outputs, masked as those of a new snapshot are, and whether
// that has changed them.
func (s *command) outputsOf(b *store.Baseline, like *taken) (raw *snapshot.Raw, masked bool, err error) {
	raw, err = b.Outputs()
	if err != nil {
		return nil, false, err
	}
	environment := ""
	if like.run != nil {
		environment = like.run.Folders.Environment
	}
	masked, err = s.builder.Refresh(raw, like.doc, b.Rules, environment)
	return raw, masked, err
}

// sideName names a slot in a sentence, or the baseline where there is none.
func sideName(slot string) string {
	if slot == "" {
		return "its baseline"
	}
	return "the slot `" + slot + "`"
}
