package source

import (
	"sort"
	"strings"
	"unicode/utf8"

	"nbcheck/internal/diag"
)

const byteOrderMark = "\uFEFF"

// Locate returns where t.Value[start:end] stands on disk, and in its cell if it has one.
func (t *Text) Locate(start, end int) diag.Location {
	file, offset := t.Origin(start)
	line, lineStart := file.LineAt(offset)
	before := strings.TrimPrefix(file.Value[lineStart:offset], byteOrderMark)
	at := diag.Location{Path: file.path, Line: line, Column: utf8.RuneCountInString(before) + 1}

	shown, shownOffset := file, offset
	for text, within := t, start; text != nil; text, within = text.parent(within) {
		if text.Cell > 0 {
			shown, shownOffset = text, within
			at.Cell = text.Cell
			at.CellLine, lineStart = text.LineAt(within)
			break
		}
	}
	excerpt, _, _ := strings.Cut(shown.Value[lineStart:], "\n")
	// A copy, so that a finding does not keep a whole file in memory.
	at.Excerpt = strings.Clone(strings.TrimSuffix(excerpt, "\r"))
	at.Caret.Start = min(shownOffset-lineStart, len(at.Excerpt))
	at.Caret.End = min(at.Caret.Start+max(end-start, 0), len(at.Excerpt))
	return at
}

// LocateLine returns where the code on a line of t stands. Lines count from 1.
func (t *Text) LocateLine(line int) diag.Location {
	start := t.LineStart(line)
	text, _, _ := strings.Cut(t.Value[start:], "\n")
	indent := len(text) - len(strings.TrimLeft(text, " \t"))
	return t.Locate(start+indent, start+len(text))
}

// LineAt returns the line of t that holds offset, from 1, and the offset at which it starts.
func (t *Text) LineAt(offset int) (line, start int) {
	starts := t.lines()
	line = sort.SearchInts(starts, offset+1)
	return line, starts[line-1]
}

// LineStart returns the offset of a line of t, or of the nearest line that it has.
func (t *Text) LineStart(line int) int {
	starts := t.lines()
	return starts[min(max(line, 1), len(starts))-1]
}

func (t *Text) lines() []int {
	t.linesOnce.Do(func() {
		t.lineStarts = make([]int, 1, strings.Count(t.Value, "\n")+1)
		offset := 0
		for line := range strings.Lines(t.Value) {
			offset += len(line)
			if strings.HasSuffix(line, "\n") {
				t.lineStarts = append(t.lineStarts, offset)
			}
		}
	})
	return t.lineStarts
}
