package secret

import (
	"slices"
	"strings"
	"unicode/utf8"

	"nbcheck/internal/compare"
)

// Libraries cut a long value short, and wrap it to fit a column. This file finds the pieces, by what
// stands around them: a piece alone, such as a URL's host, may well be ordinary output.

const (
	shortestPiece = 8    // beside an ellipsis; and no shorter value is looked for over several lines
	narrowestWrap = 4    // bytes in each line of a wrapped value, but for its first and last
	wrapReach     = 2000 // bytes from one piece to the next, which rich's colours make many
)

type span struct{ start, end int }

// maskCut masks the start of a value before an ellipsis, its end after one, and its middle between two.
func (m mask) maskCut(text, ellipsis string) string {
	if len(m.value) <= shortestPiece || !strings.Contains(text, ellipsis) {
		return text
	}
	head, tail := m.value[:shortestPiece], m.value[len(m.value)-shortestPiece:]
	parts := strings.Split(text, ellipsis)
	last := len(parts) - 1
	for i, part := range parts {
		if 0 < i && i < last && len(part) >= shortestPiece && strings.Contains(m.value, part) {
			parts[i] = m.with
			continue
		}
		for end := min(len(part), len(m.value)); i > 0 && end >= shortestPiece; end-- {
			if strings.HasSuffix(part[:end], tail) && strings.HasSuffix(m.value, part[:end]) {
				part = m.with + part[end:]
				break
			}
		}
		for start := max(len(part)-len(m.value), 0); i < last && start <= len(part)-shortestPiece; start++ {
			if strings.HasPrefix(part[start:], head) && strings.HasPrefix(m.value, part[start:]) {
				part = part[:start] + m.with
				break
			}
		}
		parts[i] = part
	}
	return strings.Join(parts, ellipsis)
}

// maskWrapped masks each piece of a value that successive lines spell in full, whatever borders,
// quotes or other columns stand between them.
func (m mask) maskWrapped(text string) string {
	if len(m.value) < shortestPiece || !strings.Contains(text, "\n") || !m.mayBeWrapped(text) {
		return text
	}
	var pieces []span
	for at := 0; ; at++ {
		next := strings.IndexByte(text[at:], m.value[0])
		if next < 0 {
			break
		}
		at += next
		if size := compare.CommonPrefix(text[at:], m.value); size < len(m.value) && isBreak(text, at+size) && (size >= narrowestWrap || isBreak(text, at)) {
			if rest := continuation(text, at+size, m.value[size:]); rest != nil {
				pieces = append(append(pieces, span{at, at + size}), rest...)
			}
		}
	}
	slices.SortFunc(pieces, func(a, b span) int { return a.start - b.start })
	var out strings.Builder
	copied := 0
	for _, piece := range pieces {
		if piece.start >= copied {
			out.WriteString(text[copied:piece.start] + m.with)
		}
		copied = max(copied, piece.end)
	}
	return out.String() + text[copied:]
}

// mayBeWrapped rules out most texts at once: the first piece is a wide one, or else the second is.
func (m mask) mayBeWrapped(text string) bool {
	for start := range narrowestWrap {
		if strings.Contains(text, strings.TrimSpace(m.value[start:start+narrowestWrap])) {
			return true
		}
	}
	return false
}

// continuation finds all the rest of a value in the lines below an offset, or returns nil.
func continuation(text string, at int, rest string) (pieces []span) {
	for rest = strings.TrimLeft(rest, " "); rest != ""; rest = strings.TrimLeft(rest, " ") {
		piece := pieceBelow(text, at, rest)
		if piece.end == 0 {
			return nil
		}
		pieces, at, rest = append(pieces, piece), piece.end, rest[piece.end-piece.start:]
	}
	return pieces
}

// pieceBelow finds the longest start of rest in the two lines below an offset. One of them may be a
// table's rule, or a diff's carets.
func pieceBelow(text string, at int, rest string) (longest span) {
	window := text[at:min(at+wrapReach+len(rest), len(text))]
	_, below, _ := strings.Cut(window, "\n")
	start, lines := at+len(window)-len(below), 0
	for i := 0; i < len(below) && lines < 2; i++ {
		if below[i] == '\n' {
			lines++
		} else if below[i] == rest[0] && isBreak(text, start+i) {
			size := compare.CommonPrefix(below[i:], rest)
			if (size == len(rest) || size >= narrowestWrap) && isBreak(text, start+i+size) && size > longest.end-longest.start {
				longest = span{start + i, start + i + size}
			}
		}
	}
	return longest
}

// isBreak reports whether an offset is not within a word or a character.
func isBreak(text string, at int) bool {
	inWord := func(c byte) bool { return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' }
	return at == 0 || at == len(text) || utf8.RuneStart(text[at]) && (!inWord(text[at-1]) || !inWord(text[at]))
}
