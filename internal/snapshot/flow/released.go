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
	if slices.Contains(releasedExtensions, strings.ToLower(filepath.Ext(doc.Path))) {
		return false
	}
	recorded, _ := s.store.Documents(s.Context) // without them, the baseline is simply missing
	return slices.ContainsFunc(recorded, func(name string) bool {
		m, _ := s.store.Manifest(s.Context, name)
		return s.isReleased(m)
	})
}

// asReleased returns a snapshot in the entries that its baseline has: a light script was one.
func (s *command) asReleased(t *taken, b *store.Baseline) *taken {
	if !t.doc.Format.Paragraphs || !s.isReleased(b.Manifest) {
		return t
	}
	joined := *t
	joined.snapshot = snapshot.Joined(t.snapshot)
	return &joined
}
