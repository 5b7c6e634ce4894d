package source

import (
	"sort"
	"strings"
	"sync"
	"unicode/utf8"

	"nbcheck/internal/diag"
)

// A text is mostly never located, so its lines are indexed only when a finding first asks.

// ByteOrderMark may start a UTF-8 file.
const ByteOrderMark = "\uFEFF"

// Locate returns where t.Value[start:end] stands on disk, and in its cell if it has one.
func (t *Text) Locate(start, end int) diag.Location {
	file, offset := t.Origin(start)
	if offset > 0 && strings.HasPrefix(file.Value[offset-1:], "\r\n") {
		offset-- // a line ends in the same column, whichever way its end is written
	}
	line, lineStart := file.LineAt(offset)
	at := diag.Location{Path: file.Path(), Line: line, Column: file.column(lineStart, offset)}

	shown, shownOffset := file, offset
	for text, within := t, start; text != nil; text, within = text.parent(within) {
		if text.Cell > 0 {
			shown, shownOffset = text, within
			at.Cell = text.Cell
			at.CellLine, lineStart = text.LineAt(within)
			break
		}
	}
	at.Excerpt, at.Caret = excerpt(shown.Value[lineStart:], shownOffset-lineStart, max(end-start, 0))
	return at
}

// stride is how many bytes lie between two of a text's character counts.
const stride = 1 << 10

// column counts characters from 1. A whole notebook can be one line, so a long one is counted once.
func (t *Text) column(lineStart, offset int) int {
	if strings.HasPrefix(t.Value[lineStart:offset], ByteOrderMark) {
		lineStart += len(ByteOrderMark)
	}
	if offset-lineStart <= stride {
		return characters(t.Value[lineStart:offset]) + 1
	}
	index := t.lineIndex()
	index.countsOnce.Do(func() {
		index.counts = make([]int, len(t.Value)/stride+1)
		for i := 1; i < len(index.counts); i++ {
			index.counts[i] = index.counts[i-1] + characters(t.Value[(i-1)*stride:i*stride])
		}
	})
	before := func(at int) int { return index.counts[at/stride] + characters(t.Value[at-at%stride:at]) }
	return before(offset) - before(lineStart) + 1
}

// characters counts those that start in text, which may be cut within one.
func characters(text string) int {
	count := 0
	for i := range len(text) {
		if utf8.RuneStart(text[i]) {
			count++
		}
	}
	return count
}

// excerptReach is how many bytes of a long line are shown on each side of a caret's start.
const excerptReach = 120

// excerpt copies the part of text's first line around a caret, so that a finding does not keep a
// whole file in memory.
func excerpt(text string, caret, length int) (string, diag.Span) {
	from, to := max(caret-excerptReach, 0), min(caret+excerptReach, len(text))
	if from == 0 && caret >= len(ByteOrderMark) && strings.HasPrefix(text, ByteOrderMark) {
		from = len(ByteOrderMark)
	}
	for from < caret && !utf8.RuneStart(text[from]) {
		from++
	}
	for to > caret && to < len(text) && !utf8.RuneStart(text[to]) {
		to--
	}
	line, _, _ := strings.Cut(text[from:to], "\n")
	line, _, _ = strings.Cut(line, "\r")
	start := min(caret-from, len(line))
	return strings.Clone(line), diag.Span{Start: start, End: min(start+length, len(line))}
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

// lineIndex is what a text knows of its lines, each part from when it is first needed.
type lineIndex struct {
	startsOnce, countsOnce sync.Once
	starts                 []int
	counts                 []int // of the characters before each stride
}

func (t *Text) lineIndex() *lineIndex {
	if t.index.Load() == nil {
		t.index.CompareAndSwap(nil, new(lineIndex))
	}
	return t.index.Load()
}

func (t *Text) lines() []int {
	index := t.lineIndex()
	index.startsOnce.Do(func() {
		value := t.Value
		if returns := strings.Count(value, "\r"); returns > 0 && returns > strings.Count(value, "\r\n") {
			// A carriage return alone ends a line too.
			value = strings.NewReplacer("\r\n", "\r\n", "\r", "\n").Replace(value)
		}
		index.starts = make([]int, 1, strings.Count(value, "\n")+1)
		offset := 0
		for line := range strings.Lines(value) {
			offset += len(line)
			if strings.HasSuffix(line, "\n") {
				index.starts = append(index.starts, offset)
			}
		}
	})
	return index.starts
}
