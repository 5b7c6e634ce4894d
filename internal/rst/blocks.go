package rst

import (
	"slices"
	"strings"
)

// blocks reads lines that are blank or indented to a margin at least.
func (t *textReader) blocks(lines []line, margin int32) {
	for lines = skipBlank(lines); len(lines) > 0; lines = skipBlank(lines) {
		lines = lines[t.block(lines, margin):]
	}
}

// container reads the content of a list's item, a quotation or the like, and returns its length.
func (t *textReader) container(lines []line, margin int32) int {
	if len(lines) > 0 {
		t.nest(t.span(lines[:1]), func() { t.blocks(lines, margin) })
	}
	return len(lines)
}

// block reads the block that starts at the first line, and returns how many lines it took. The
// cases are in docutils' order.
func (t *textReader) block(lines []line, margin int32) int {
	if lines[0].indent > margin {
		return t.container(indented(lines, margin))
	}
	text := t.textOf(lines[0])
	if marker := t.itemMarker(lines, margin); marker > 0 {
		return t.listItem(lines, margin, marker)
	}
	if marker := fieldMarker(text); marker > 0 {
		t.unplaced = 0
		t.inline(t.place(int(lines[0].start)+1, int(lines[0].start)+marker-1))
		return t.container(t.hanging(lines, margin, marker))
	}
	if marker := optionMarker(text); marker > 0 && (marker < len(text) || startsIndented(skipBlank(lines[1:]), margin)) {
		return t.container(t.hanging(lines, margin, marker))
	}
	switch {
	case opens(text, ">>>"):
		return t.verbatim(Doctest, untilBlank(lines), margin)
	case opens(text, "|"):
		return t.lineBlock(lines, margin)
	case isGridBorder(text):
		return t.gridTable(lines, margin)
	case isSimpleTop(text):
		return t.simpleTable(lines, margin)
	case opens(text, ".."):
		return t.explicit(lines, margin)
	case opens(text, "__"):
		block := wrapped(lines, margin)
		t.cutMarker(&block[0], len("__"), margin)
		t.destination(t.span(block))
		return len(block)
	case isAdornment(text):
		if taken := t.overlined(lines, margin); taken > 0 {
			return taken
		}
	}
	return t.paragraph(lines, margin)
}

// opens reports whether a line starts with a marker, and then ends or has a space.
func opens(text, marker string) bool {
	return strings.HasPrefix(text, marker) && (len(text) == len(marker) || text[len(marker)] == ' ')
}

func startsIndented(lines []line, margin int32) bool {
	return len(lines) > 0 && !lines[0].isBlank() && lines[0].indent > margin
}

// wrapped returns the first line, with the indented ones that follow it directly.
func wrapped(lines []line, margin int32) []line {
	count := 1
	for startsIndented(lines[count:], margin) {
		count++
	}
	return lines[:count]
}

func (t *textReader) listItem(lines []line, margin int32, marker int) int {
	first := lines[0]
	start := skipSpaces(t.src, int(first.start)+marker, int(first.end))
	if start == int(first.end) {
		return t.container(t.hanging(lines, margin, marker))
	}
	// The text after the marker sets the item's margin.
	indent := margin + int32(widthOf(t.src[first.start:start]))
	rest, _ := indented(lines[1:], indent-1)
	t.cutMarker(&lines[0], marker, indent)
	return t.container(lines[:1+len(rest)], indent)
}

func (t *textReader) lineBlock(lines []line, margin int32) int {
	block := wrapped(lines, margin)
	t.cutMarker(&block[0], len("|"), margin)
	t.inline(t.span(block))
	return len(block)
}

func (t *textReader) verbatim(kind Kind, lines []line, margin int32) int {
	t.setContent(t.addNode(&Node{Kind: kind, At: t.span(lines[:1])}), lines, margin)
	return len(lines)
}

// paragraph reads what starts as plain text: a paragraph, a definition or an underlined title.
func (t *textReader) paragraph(lines []line, margin int32) int {
	if startsIndented(lines[1:], margin) {
		t.unplaced = 0
		t.inline(t.span(lines[:1]))
		return 1 + t.container(indented(lines[1:], margin))
	}
	if len(lines) > 1 && t.adorns(lines[1], lines[0]) {
		t.section(lines[0], titleStyle{mark: t.src[lines[1].start]})
		return 2
	}
	for i := range t.unplaced {
		t.Targets[len(t.Targets)-1-i].Untitled = true
	}
	t.unplaced = 0
	count := 1
	for count < len(lines) && !lines[count].isBlank() && lines[count].indent == margin {
		count++
	}
	prose := t.span(lines[:count])
	t.inline(prose)
	if prompt := slices.IndexFunc(lines[:count], func(l line) bool { return opens(t.textOf(l), ">>>") }); prompt > 0 {
		return prompt + t.verbatim(Prompts, untilBlank(lines[prompt:]), margin)
	}
	if !strings.HasSuffix(prose.Value(), "::") || isEscaped(t.src, prose.End-2) {
		return count
	}
	rest := skipBlank(lines[count:])
	return len(lines) - len(rest) + t.literal(rest, margin)
}

// literal reads what follows "::": indented lines, or lines that all start with one punctuation mark.
func (t *textReader) literal(lines []line, margin int32) int {
	if block, indent := indented(lines, margin); len(block) > 0 {
		return t.verbatim(Literal, block, indent)
	}
	if len(lines) == 0 || !isPunctuation(t.src[lines[0].start]) {
		return 0
	}
	count := 1
	for count < len(lines) && !lines[count].isBlank() && lines[count].indent == margin && t.src[lines[count].start] == t.src[lines[0].start] {
		count++
	}
	return t.verbatim(Literal, lines[:count], margin)
}

type titleStyle struct {
	mark      byte
	overlined bool
}

// minAdornment is the length from which a line of punctuation is never plain text.
const minAdornment = 4

func isAdornment(text string) bool {
	return text != "" && isPunctuation(text[0]) && strings.TrimLeft(text, text[:1]) == ""
}

func (t *textReader) adorns(adornment, title line) bool {
	text := t.textOf(adornment)
	return isAdornment(text) && (len(text) >= minAdornment || len(text) >= widthOf(t.textOf(title)))
}

// overlined reads a transition or a title with an overline. It takes no line if this is plain text.
func (t *textReader) overlined(lines []line, margin int32) int {
	over := t.textOf(lines[0])
	if len(lines) > 2 && !lines[1].isBlank() && lines[2].indent == margin && t.textOf(lines[2]) == over && t.adorns(lines[0], lines[1]) {
		t.section(lines[1], titleStyle{mark: over[0], overlined: true})
		return 3
	}
	if len(over) < minAdornment {
		return 0
	}
	return 1
}

func (t *textReader) section(title line, style titleStyle) {
	if !slices.Contains(t.styles, style) {
		t.styles = append(t.styles, style)
	}
	at := t.span([]line{title})
	t.AddSection(at, t.plainText(at), slices.Index(t.styles, style)+1)
}
