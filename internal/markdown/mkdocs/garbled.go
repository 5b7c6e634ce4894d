package mkdocs

import (
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/markdown"
	"nbcheck/internal/markdown/scan"
)

// recoverFences finds the fences that an author meant and MkDocs does not render, such as one with
// a word after its language. Their code is still what readers will copy, and their markers still
// say what the author wants, so they are listed as CommonMark reads them, and counted.
//
// MkDocs takes such a fence's closing marks for the start of another, which swallows the prose up
// to the next closing marks. That one is dropped, and the markers in it are restored.
func (r *reader) recoverFences() {
	meant := markdown.NewReader(&markdown.Page{Text: r.Text, Dialect: &markdown.Dialect{}, Body: r.Body})
	meant.ReadCommonMark()

	// MkDocs' reading of a fence comes first, so that it wins where the two agree.
	all := slices.Clone(r.Fences)
	for _, fence := range meant.Fences {
		fence.Garbled = true
		all = append(all, fence)
	}
	slices.SortStableFunc(all, func(a, b markdown.Fence) int { return a.Span.Start - b.Span.Start })

	r.Fences = nil
	var swallowed []diag.Span
	end := 0
	for _, fence := range all {
		switch {
		case fence.Span.Start < end:
			if !fence.Garbled {
				swallowed = append(swallowed, fence.Span)
			}
		case !fence.Garbled:
			r.Fences, end = append(r.Fences, fence), fence.Span.End
		case r.Text.Value[fence.Span.Start] == ':':
		case r.closesEvenly(fence):
			r.Unchecked(r.Text.Locate(fence.Span.Start, fence.Span.Start), "fence", "MkDocs shows it as plain text, for its info string, its indentation or a fence above; its code is read all the same")
			r.Fences, end = append(r.Fences, fence), fence.Span.End
		default:
			r.Unchecked(r.Text.Locate(fence.Span.Start, fence.Span.Start), "fence", "MkDocs shows it as plain text, as no line closes it with the same marks")
		}
	}

	for _, comment := range meant.Comments {
		if _, found := slices.BinarySearchFunc(swallowed, comment.Span.Start, scan.Place); found {
			r.Comments = append(r.Comments, comment)
		}
	}
	for _, table := range meant.Tables {
		if _, found := slices.BinarySearchFunc(swallowed, table.Span.Start, scan.Place); found {
			r.Tables = append(r.Tables, table)
		}
	}
	r.Sort()
}

// closesEvenly reports whether a fence ends with the marks that it opened with.
func (r *reader) closesEvenly(fence markdown.Fence) bool {
	text := r.Text.Value[fence.Span.Start:fence.Span.End]
	last := scan.LineStart(text, len(text))
	return last > 0 && strings.TrimLeft(text[last:], "> \t") == scan.FenceMarks(text)
}
