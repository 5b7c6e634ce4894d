package rst

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"nbcheck/internal/source"
)

// line is a line without the spaces at its ends. Once a container has taken its marker, such as a
// bullet, from its first line, that line starts after the marker and has the content's indent.
type line struct{ start, end, indent int32 }

func (l line) isBlank() bool { return l.start == l.end }

func splitLines(src string) []line {
	lines := make([]line, 0, strings.Count(src, "\n")+1)
	for at := 0; at < len(src); {
		next := len(src)
		if length := strings.IndexByte(src[at:], '\n'); length >= 0 {
			next = at + length
		}
		start, end := skipSpaces(src, at, next), next
		for end > start && src[end-1] == ' ' {
			end--
		}
		lines, at = append(lines, line{int32(start), int32(end), int32(start - at)}), next+1
	}
	return lines
}

func skipSpaces(src string, at, end int) int {
	for at < end && src[at] == ' ' {
		at++
	}
	return at
}

const tabWidth = 8

// expandTabs does what docutils does before anything else, even to code: tabs become spaces up to
// the next stop, and a form feed or a vertical tab one space.
func expandTabs(text *source.Text) *source.Text {
	src := text.Value
	if !strings.Contains(src, "\t") && !strings.Contains(src, "\f") && !strings.Contains(src, "\v") {
		return text
	}
	var b source.Builder
	copied, column := 0, 0
	for at, char := range src {
		size := 1
		switch char {
		case '\n':
			size = -column
		case '\t':
			size = tabWidth - column%tabWidth
			fallthrough
		case '\f', '\v':
			b.Copy(text, copied, at)
			b.Replace(text, at, strings.Repeat(" ", size))
			copied = at + 1
		}
		column += size
	}
	b.Copy(text, copied, len(src))
	return b.Text()
}

// indented returns the leading lines that are indented past a margin, with the blank ones between
// them, and the least of their indents.
func indented(lines []line, margin int32) (block []line, indent int32) {
	count, indent := 0, int32(math.MaxInt32)
	for i, l := range lines {
		if l.isBlank() {
			continue
		}
		if l.indent <= margin {
			break
		}
		count, indent = i+1, min(indent, l.indent)
	}
	if count == 0 {
		return nil, margin + 1
	}
	return lines[:count], indent
}

// hanging takes a marker of some bytes from the first line, and returns the block that it opens.
func (t *textReader) hanging(lines []line, margin int32, marker int) (block []line, indent int32) {
	rest, indent := indented(lines[1:], margin)
	t.cutMarker(&lines[0], marker, indent)
	return lines[:1+len(rest)], indent
}

func (t *textReader) cutMarker(l *line, marker int, indent int32) {
	l.start, l.indent = int32(skipSpaces(t.src, int(l.start)+marker, int(l.end))), indent
}

// untilBlank returns the lines before the first blank one.
func untilBlank(lines []line) []line {
	for i, l := range lines {
		if l.isBlank() {
			return lines[:i]
		}
	}
	return lines
}

func skipBlank(lines []line) []line {
	for len(lines) > 0 && lines[0].isBlank() {
		lines = lines[1:]
	}
	return lines
}

// setContent gives a node the text of some lines from a margin on.
func (t *textReader) setContent(n *Node, lines []line, margin int32) {
	parts := make([]part, len(lines))
	for i, l := range lines {
		parts[i] = part{l.start, l.end}
		if !l.isBlank() {
			parts[i].start -= l.indent - margin
		}
	}
	n.Content, n.Prefix = joinParts(t.text, parts), strings.Repeat(" ", int(margin))
}

// part is a range of bytes within a line.
type part struct{ start, end int32 }

// joinParts makes a text with a line for each part, of which there is at least one. Most code has
// no finding, so the map back is built only if one asks for it.
func joinParts(from *source.Text, parts []part) *source.Text {
	size := len(parts)
	for _, p := range parts {
		size += int(p.end - p.start)
	}
	var value strings.Builder
	value.Grow(size)
	for _, p := range parts {
		value.WriteString(from.Value[p.start:p.end])
		value.WriteByte('\n')
	}
	return source.Deferred(value.String(), func(b *source.Builder) {
		for _, p := range parts {
			b.Copy(from, int(p.start), int(p.end))
			b.Replace(from, int(p.end), "\n")
		}
	})
}

// columnsOf says how wide a character is in a title or a table.
func columnsOf(char rune) int {
	if char < utf8.RuneSelf {
		return 1
	}
	if unicode.Is(unicode.Mn, char) {
		return 0
	}
	if kind := width.LookupRune(char).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

func widthOf(text string) (columns int) {
	for _, char := range text {
		columns += columnsOf(char)
	}
	return columns
}
