package flow

// Unchanged output must pass against the first release's baselines, though this one reads more
// files, and splits some differently. An update ends each of these allowances.

import (
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/notebook"
	"nbcheck/internal/snapshot"
	"nbcheck/internal/snapshot/store"
)

var releasedExtensions = strings.Fields(".ipynb .py .md .markdown .mdown .mkd .mkdn .mdx .qmd .myst .html .htm")

func (s *command) isReleased(m *store.Manifest) bool {
	return m != nil && m.Environment == nil && m.Rules != s.builder.RulesDigest() && s.builder.HasSameRules(m.Rules)
}

// isNewlyRead is true of a document that the release which made the store's baselines could not read.
func (s *command) isNewlyRead(doc *notebook.Document) bool {
	return !slices.Contains(releasedExtensions, strings.ToLower(filepath.Ext(doc.Path))) && s.hadReleased()
}

// findReleased reports whether the store has a baseline of the first release.
func (s *command) findReleased() bool {
	recorded, _ := s.store.Documents(s.Context) // without them, the baseline is simply missing
	return slices.ContainsFunc(recorded, func(name string) bool {
		m, _ := s.store.Manifest(s.Context, name)
		return s.isReleased(m)
	})
}

// isNewlySkipped is true of a document that has such a baseline, and that its docs build does not run.
func (s *command) isNewlySkipped(doc *notebook.Document) bool {
	m, _ := s.store.Manifest(s.Context, s.Rel(doc.Path)) // one that is damaged is an orphan like any other
	return doc.Build.Restricts() && s.isReleased(m)
}

// asReleased returns a snapshot in the entries that its baseline has: a light script was one, and a
// cell ran even if its docs build does not run it.
func (s *command) asReleased(t *taken, b *store.Baseline) *taken {
	if !t.doc.Executed || !s.isReleased(b.Manifest) {
		return t
	}
	released := *t
	if t.doc.Format.Paragraphs {
		released.snapshot = snapshot.Joined(t.snapshot)
		return &released
	}
	released.snapshot = &snapshot.Snapshot{Objects: t.snapshot.Objects}
	for _, entry := range t.snapshot.Entries {
		copied := *entry
		if entry.Block != nil && entry.Block.Markers.NoRun {
			copied.State = snapshot.NotRun
		}
		released.snapshot.Entries = append(released.snapshot.Entries, &copied)
	}
	return &released
}
