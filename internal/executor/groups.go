package executor

import (
	"slices"
	"strings"

	"nbcheck/internal/notebook"
	"nbcheck/internal/project"
)

// withEarlierMembers adds the documents outside the scope that come earlier in the groups of those
// within it, since later members read what they write.
func (e *Executor) withEarlierMembers(docs []*notebook.Document) ([]*notebook.Document, error) {
	last := map[string]string{}
	for _, doc := range docs {
		if group := doc.Settings.Group; group != "" {
			last[group] = max(last[group], doc.Path)
		}
	}
	if len(last) == 0 || e.IsWhole() {
		return docs, nil
	}
	// Front matter can name a group, so every document has to be read.
	files, err := e.Find(nil, project.FindOptions{})
	if err != nil {
		return nil, err
	}
	others, _ := e.Scope.Documents(slices.DeleteFunc(files, func(file project.File) bool { return e.Covers(file.Path) }))
	for _, doc := range others {
		if len(doc.Blocks) > 0 && doc.Path < last[doc.Settings.Group] {
			docs = append(docs, doc)
			e.verdict.Note(e.Shown(doc.Path) + ": ran first, as an earlier member of the group `" + doc.Settings.Group + "`")
		}
	}
	slices.SortFunc(docs, func(a, b *notebook.Document) int { return strings.Compare(a.Path, b.Path) })
	return docs, nil
}
