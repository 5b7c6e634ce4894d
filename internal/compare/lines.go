package compare

import (
	"strings"
	"unicode/utf8"

	"nbcheck/internal/lazy"
)

const (
	contextLines = 2   // unchanged lines shown on each side of a change
	lineWidth    = 160 // bytes of a long line that are shown, around its first change
	leadIn       = 40  // of those, the bytes before the change
)

// Kind says which side of a difference a line is on.
type Kind string

// The kinds of line.
const (
	Kept    Kind = "kept"
	Removed Kind = "removed"
	Added   Kind = "added"
	Omitted Kind = "omitted" // stands for lines that are not shown
)

// Line is one line of a difference.
type Line struct {
	Kind   Kind
	Pieces []Piece
	Count  int // of an Omitted line: how many changed lines it stands for
}

// Piece is part of a line.
type Piece struct {
	Text    string
	Changed bool // these words are not on the other side
}

// Lines returns the difference between two texts, with at most limit changed lines from each.
// Lines that differ only by numbers within the tolerance count as unchanged.
func Lines(want, got string, tolerance Tolerance, limit int) []Line {
	before, after := splitLines(want), splitLines(got)
	var lines []Line
	shown, hidden := 0, 0 // lines of before that are dealt with; changed lines left out
	keep := func(end int) {
		lines, shown = append(lines, wholeLines(Kept, before[shown:end])...), end
	}
	gaps := tolerate(Align(before, after), before, after, tolerance)
	for n, gap := range gaps {
		removed, added := before[gap.OldStart:gap.OldEnd], after[gap.NewStart:gap.NewEnd]
		hidden += len(removed) + len(added)
		if limit <= 0 {
			continue
		}
		if start := gap.OldStart - contextLines; start > shown {
			lines, shown = append(lines, Line{Kind: Omitted}), start
		}
		keep(gap.OldStart)
		removed, added = removed[:min(limit, len(removed))], added[:min(limit, len(added))]
		lines = append(lines, replacement(removed, added)...)
		hidden -= len(removed) + len(added)
		limit -= max(len(removed), len(added))
		shown = gap.OldEnd
		next := len(before)
		if n+1 < len(gaps) {
			next = gaps[n+1].OldStart
		}
		if hidden == 0 {
			keep(min(shown+contextLines, next))
		}
	}
	if hidden > 0 {
		lines = append(lines, Line{Kind: Omitted, Count: hidden})
	}
	return lines
}

func splitLines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// manyChanges is far more changed lines than are ever shown. Beyond it they are only counted.
const manyChanges = 10_000

// tolerate narrows gaps of equal height to the lines that differ beyond the tolerance.
func tolerate(gaps []Gap, before, after []string, tolerance Tolerance) []Gap {
	var narrowed []Gap
	changed := 0
	for _, gap := range gaps {
		if tolerance == (Tolerance{}) || gap.OldEnd-gap.OldStart != gap.NewEnd-gap.NewStart {
			narrowed = append(narrowed, gap)
			continue
		}
		for i, j := gap.OldStart, gap.NewStart; i < gap.OldEnd; i, j = i+1, j+1 {
			if changed < manyChanges && Text(before[i], after[j], tolerance) {
				continue
			}
			changed++
			if last := len(narrowed) - 1; last >= 0 && narrowed[last].OldEnd == i && narrowed[last].NewEnd == j {
				narrowed[last].OldEnd, narrowed[last].NewEnd = i+1, j+1
			} else {
				narrowed = append(narrowed, Gap{i, i + 1, j, j + 1})
			}
		}
	}
	if narrowed == nil {
		return gaps
	}
	return narrowed
}

// replacement pairs removed lines with added ones, and marks the words that differ in each pair.
func replacement(removed, added []string) []Line {
	minus, plus := wholeLines(Removed, removed), wholeLines(Added, added)
	for i := range min(len(removed), len(added)) {
		minus[i].Pieces, plus[i].Pieces = markWords(removed[i], added[i])
	}
	return append(minus, plus...)
}

func wholeLines(kind Kind, texts []string) (lines []Line) {
	for _, text := range texts {
		lines = append(lines, Line{Kind: kind, Pieces: []Piece{{Text: excerpt(text, 0)}}})
	}
	return lines
}

// word is a word or a number, a run of spaces, or one other character.
var word = lazy.Regexp(`(?:\p{Nd}(?:\.?\d)*|[\pL_])+| +|.`)

func markWords(removed, added string) (minus, plus []Piece) {
	same := CommonPrefix(removed, added)
	before, after := word().FindAllString(excerpt(removed, same), -1), word().FindAllString(excerpt(added, same), -1)
	Stretches(before, after, strings.Clone, func(before, after []string, equal bool) {
		minus, plus = appendPiece(minus, before, !equal), appendPiece(plus, after, !equal)
	})
	return minus, plus
}

func appendPiece(pieces []Piece, words []string, changed bool) []Piece {
	if len(words) == 0 {
		return pieces
	}
	return append(pieces, Piece{strings.Join(words, ""), changed})
}

// CommonPrefix counts the bytes with which two texts both start.
func CommonPrefix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// excerpt shortens a long line to the part around an offset.
func excerpt(line string, at int) string {
	if at > lineWidth-leadIn {
		line = "…" + line[runeStart(line, at-leadIn):]
	}
	if len(line) > lineWidth {
		line = line[:runeStart(line, lineWidth)] + "…"
	}
	return line
}

func runeStart(text string, at int) int {
	for at > 0 && !utf8.RuneStart(text[at]) {
		at--
	}
	return at
}
