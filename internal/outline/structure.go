package outline

import (
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/markdown"
	"nbcheck/internal/notebook"
	"nbcheck/internal/source"
)

// Structure is what a faithful translation keeps of a document, and what it changes.
type Structure struct {
	Headings    []Heading
	Blocks      int          // fences, and a notebook's code cells
	Prose       []string     // its own lines outside code
	FrontMatter *source.Text // as written; nil if the format has none
}

// Heading keeps none of its document in memory.
type Heading struct {
	Level int
	Text  string
	At    diag.Location
}

// StructureOf returns a document's structure.
func StructureOf(doc *notebook.Document) Structure {
	if isRST(doc) {
		return structureOfRST(doc)
	}
	var s Structure
	if doc.Page != nil {
		s.FrontMatter = doc.Page.Text.Slice(0, doc.Page.Body)
	} else {
		s.Blocks = len(doc.Blocks)
	}
	for _, page := range pagesOf(doc, isWritten) {
		s.Blocks += len(page.Fences)
		for _, h := range page.Headings {
			s.Headings = append(s.Headings, Heading{h.Level, strings.Clone(h.Text), page.Text.Locate(h.Span.Start, h.Span.End)})
		}
		s.Prose = append(s.Prose, proseLines(page, doc.Path)...)
	}
	return s
}

func isWritten(text string) bool { return strings.TrimSpace(text) != "" }

// IsEmpty reports whether a document has nothing but front matter, comments and white space.
func IsEmpty(doc *notebook.Document) bool {
	switch {
	case doc.Page != nil:
		return !doc.IsUnreadable() && isBlank(doc.Page)
	case doc.IsUnreadable(), isRST(doc):
		return doc.File != nil && doc.File.Value != "" && !isWritten(doc.File.Value)
	}
	return len(doc.Blocks) == 0 && !slices.ContainsFunc(doc.Prose, func(cell *source.Text) bool { return isWritten(cell.Value) })
}

func isBlank(page *markdown.Page) bool {
	offset := page.Body
	for _, comment := range page.Comments {
		if strings.TrimSpace(page.Text.Value[min(offset, comment.Span.Start):comment.Span.Start]) != "" {
			return false
		}
		offset = max(offset, comment.Span.End)
	}
	return strings.TrimSpace(page.Text.Value[offset:]) == ""
}

// proseLines returns the lines of a page's body that are outside fences, and stand in one file.
func proseLines(page *markdown.Page, path string) (lines []string) {
	offset, fences := page.Body, page.Fences
	for line := range strings.Lines(page.Text.Value[page.Body:]) {
		for len(fences) > 0 && fences[0].Span.End <= offset {
			fences = fences[1:]
		}
		inFence := len(fences) > 0 && fences[0].Span.Start < offset+len(line)
		if file, _ := page.Text.Origin(offset); !inFence && file.Path() == path {
			lines = append(lines, line)
		}
		offset += len(line)
	}
	return lines
}
