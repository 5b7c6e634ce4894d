// Package review writes the page on which a person looks at what changed.
//
// Outputs are untrusted. The page has no script and a policy that allows none, and an output's HTML
// is shown only within a sandboxed frame.
package review

import (
	"bytes"
	"cmp"
	_ "embed"
	"html/template"
	"slices"

	"nbcheck/internal/compare"
	"nbcheck/internal/diag"
	"nbcheck/internal/snapshot"
)

//go:embed review.html
var layout string

// diffLines is how many changed lines of each side are shown of one output.
const diffLines = 200

// Page gathers comparisons. The zero value is empty.
type Page struct{ documents []document }

type document struct {
	Path             string
	OldName, NewName string
	Changed, Others  []entry
}

type section struct {
	ID, Title string
	Documents []document
}

type entry struct {
	Title, Code string
	Old, New    []view
	Diffs       []diff
	Images      []imageDiff
}

type diff struct {
	Type  string
	Lines []compare.Line
}

type imageDiff struct {
	Summary           string
	Old, New, Picture template.URL
}

// Add takes in one document. The names say what its two sides are, and mask hides secrets in its code.
func (p *Page) Add(path, oldName, newName string, c *snapshot.Comparison, mask func(string) string) {
	doc := document{Path: path, OldName: oldName, NewName: newName}
	for _, pair := range c.Pairs {
		shown := entry{Title: pair.Name(), New: views(pair.New, c.Objects, nil)}
		if pair.New != nil && pair.New.Block != nil {
			shown.Code = shorten(mask(pair.New.Block.Code.Value), maxText)
		}
		switch {
		case len(pair.Differences) > 0:
			shown.Old, shown.New = markedViews(pair, c.Objects)
			shown.explain(pair, c)
			doc.Changed = append(doc.Changed, shown)
		case pair.New != nil && pair.New.State != snapshot.Ran:
			shown.Title += ": " + string(pair.New.State)
			doc.Others = append(doc.Others, shown)
		case len(shown.New) > 0:
			doc.Others = append(doc.Others, shown)
		}
	}
	p.documents = append(p.documents, doc)
}

func (shown *entry) explain(pair *snapshot.Pair, c *snapshot.Comparison) {
	for _, d := range pair.Readable() {
		for _, image := range d.Images {
			shown.Images = append(shown.Images, imageDiff{
				image.Summary, objectURL(image.Old, c.Objects), objectURL(image.New, c.Objects), pictureURL(c.Picture(image)),
			})
		}
		if d.TextChanged {
			shown.Diffs = append(shown.Diffs, diff{cmp.Or(d.New, d.Old).Type, d.Lines(diffLines)})
		}
	}
}

// withChanges returns the documents that have changed entries of one kind, with only those.
func (p *Page) withChanges(isKind func(entry) bool) (found []document) {
	for _, doc := range p.documents {
		doc.Changed = slices.DeleteFunc(slices.Clone(doc.Changed), func(c entry) bool { return !isKind(c) })
		if len(doc.Changed) > 0 {
			found = append(found, doc)
		}
	}
	return found
}

// HTML returns the page, with the command's findings that are not about one changed entry.
func (p *Page) HTML(summary string, findings []diag.Finding) ([]byte, error) {
	slices.SortStableFunc(p.documents, func(a, b document) int { return cmp.Compare(a.Path, b.Path) })
	// After an upgrade, many shifted plots would bury one changed number.
	sections := []section{
		{"text", "Changed", p.withChanges(func(c entry) bool { return len(c.Diffs) > 0 })},
		{"pictures", "Only pictures changed", p.withChanges(func(c entry) bool { return len(c.Diffs) == 0 })},
	}
	var out bytes.Buffer
	content := map[string]any{"Summary": summary, "Sections": sections, "Documents": p.documents, "Findings": findings}
	err := template.Must(template.New("review").Parse(layout)).Execute(&out, content)
	return out.Bytes(), err
}
