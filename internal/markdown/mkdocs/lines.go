package mkdocs

import (
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/include"
	"nbcheck/internal/markdown"
	"nbcheck/internal/markdown/scan"
)

// line is what is left of a line once its containers have taken their share. Its span starts after
// the indentation, and is empty for a blank line.
type line struct {
	diag.Span
	indent int32 // in columns
	column int32 // of Start, for the width of tabs further on
	kind   lineKind
}

// lineKind is the rule that a line starts like. Each of these rules looks for its line anywhere
// in a block, and has the lines before it read first.
type lineKind uint8

const (
	plainLine lineKind = iota
	htmlLine
	calloutLine
	slashLine
	hashLine
	ruleLine
	meaningLine
	quoteLine
	footnoteLine
	abbreviationLine
	definitionLine
	lineKinds
)

func (l line) blank() bool    { return l.Start == l.End }
func (l line) indented() bool { return l.indent >= scan.TabWidth }

// is reports whether a line, as it is now indented, can start a rule's block.
func (l line) is(kind lineKind) bool {
	atMargin := kind == calloutLine || kind == hashLine || kind == abbreviationLine
	return l.kind == kind && !l.indented() && (l.indent == 0 || !atMargin)
}

func (m *reader) text(l line) string { return m.Working[l.Start:l.End] }

func (m *reader) appendLines(lines []line, start, end int) []line {
	text := m.Working[:end]
	for start < end {
		l := m.newLine(start, scan.LineEnd(text, start), 0)
		if !m.on.superfences && scan.ByteAt(text, start) == scan.Masked { // fenced_code sets its fences apart.
			lines = append(lines, line{}, l, line{})
		} else {
			lines = append(lines, l)
		}
		start = l.End + 1
	}
	return lines
}

func (m *reader) newLine(start, end, column int) line {
	after := column
	for ; start < end && (m.Working[start] == ' ' || m.Working[start] == '\t'); start++ {
		after = scan.Advance(after, m.Working[start])
	}
	if start == end {
		return line{Span: diag.Span{Start: end, End: end}}
	}
	return line{diag.Span{Start: start, End: end}, int32(after - column), int32(after), m.classify(m.Working[start:end])}
}

// after returns the rest of a line past a marker, less up to some columns of white space.
func (m *reader) after(l line, marker int, spaces int32) line {
	rest := m.newLine(l.Start+marker, l.End, int(l.column)+marker)
	rest.indent = max(rest.indent-spaces, 0)
	return rest
}

// allSpaces makes after drop all the white space.
const allSpaces = include.MaxSize * scan.TabWidth

func (m *reader) classify(text string) lineKind {
	switch text[0] {
	case '!', '?', '=':
		if c, ok := markdown.ParseCallout(text); ok && m.Dialect.Has(c.Extension) {
			return calloutLine
		}
	case '/':
		if strings.HasPrefix(text, "///") {
			return slashLine
		}
	case '#':
		if level := scan.RunLength(text, 0); !m.on.saneHeaders || level <= 6 && scan.IsSpace(scan.ByteAt(text, level)) {
			return hashLine
		}
	case '-', '_', '*':
		if isRule(text) {
			return ruleLine
		}
		if m.on.abbreviations && strings.HasPrefix(text, "*[") && (strings.Contains(text, "]:") || strings.Contains(text, "] :")) {
			return abbreviationLine
		}
	case ':':
		if m.on.definitionLists && scan.IsSpace(scan.ByteAt(text, 1)) {
			return meaningLine
		}
	case '>':
		return quoteLine
	case '[':
		if _, length := markdown.FootnoteLabel(text); length > 0 && m.on.footnotes {
			return footnoteLine
		}
		if end := markdown.LabelEnd(text, 0); end > 0 && scan.ByteAt(text, end) == ':' {
			return definitionLine
		}
	}
	return plainLine
}

func isRule(text string) bool {
	text = strings.TrimRight(text, " \t")
	return strings.Trim(text, text[:1]+" ") == "" && strings.Count(text, text[:1]) >= 3 && !strings.Contains(text, "   ")
}

// listMarker returns the length of the marker that starts an item's text, or 0.
func listMarker(text string, fancy bool) (ordered bool, length int) {
	for length < len(text) && scan.IsDigit(text[length]) {
		length++
	}
	if c := scan.ByteAt(text, 0); fancy && (c == '#' || c >= 'a' && c <= 'z') {
		length = max(1, len(text)-len(strings.TrimLeft(text, "ivx")))
	}
	c := scan.ByteAt(text, length)
	marks := length > 0 && (c == '.' || fancy && c == ')') || length == 0 && (c == '-' || c == '*' || c == '+')
	if !marks || !scan.IsSpace(scan.ByteAt(text, length+1)) {
		return false, 0
	}
	return length > 0, length + 1
}

// detab unindents the leading lines that are indented by some levels, and returns how many there are.
func detab(lines []line, levels int) int {
	for i := range lines {
		if int(lines[i].indent) < levels*scan.TabWidth {
			return i
		}
		lines[i].indent -= int32(levels * scan.TabWidth)
	}
	return len(lines)
}

// looseDetab unindents every line that is indented by some levels.
func looseDetab(lines []line, levels int) {
	for i := range lines {
		detab(lines[i:i+1], levels)
	}
}

func blockLength(lines []line) int {
	if i := slices.IndexFunc(lines, line.blank); i >= 0 {
		return i
	}
	return len(lines)
}

func (m *reader) spans(lines []line) []diag.Span {
	spans := make([]diag.Span, len(lines))
	for i, l := range lines {
		spans[i] = scan.TrimSpan(m.Working, l.Start, l.End)
	}
	return spans
}

// block is the unread part of a run of lines with no blank one. It remembers where each kind of
// line next stands, so that reading a long run stays linear.
type block struct {
	lines []line // up to the run's end
	at    int
	next  [lineKinds]int // no line of that kind lies from at to here
	kinds uint16         // which kinds it has at all
	// detabs counts the times that all of it was unindented.
	detabs int
}

func newBlock(lines []line) block {
	b := block{lines: lines}
	for _, l := range lines {
		b.kinds |= 1 << l.kind
	}
	return b
}

func (b *block) rest() []line { return b.lines[b.at:] }

// find returns the index of the first unread line of a kind, or -1.
func (b *block) find(kind lineKind) int {
	if b.kinds&(1<<kind) == 0 {
		return -1
	}
	i := max(b.next[kind], b.at)
	for i < len(b.lines) && !b.lines[i].is(kind) {
		i++
	}
	b.next[kind] = i
	if i == len(b.lines) {
		return -1
	}
	return i
}

// take returns the unread lines before an index, and moves on to it.
func (b *block) take(end int) []line {
	lines := b.lines[b.at:end]
	b.at = end
	return lines
}
