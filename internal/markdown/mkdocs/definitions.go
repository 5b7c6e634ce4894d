package mkdocs

import (
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/markdown"
	"nbcheck/internal/markdown/scan"
)

// footnote takes the rest of its block, and the indented blocks that follow, up to another footnote.
func (m *reader) footnote(b *block, following *[]line) {
	start := b.at
	label, length := markdown.FootnoteLabel(m.text(b.lines[start]))
	m.DefineFootnote(label)
	b.lines[start] = m.after(b.lines[start], length, allSpaces)
	b.at++
	end := b.find(footnoteLine)
	if end < 0 {
		end = len(b.lines)
	}
	looseDetab(b.take(end), 1)
	note := &element{}
	m.parse(note, b.lines[start:end], inDocument)

	for end == len(b.lines) && len(*following) > 0 && ((*following)[0].blank() || (*following)[0].indented()) {
		length := 1
		for !(*following)[0].blank() && length < len(*following) && !(*following)[length].blank() && !(*following)[length].is(footnoteLine) {
			length++
		}
		looseDetab((*following)[:length], 1)
		m.parse(note, (*following)[:length], inDocument)
		*following = (*following)[length:]
	}
}

// findDefinition reports whether a block has a link definition. Lines that only start like one become plain.
func (m *reader) findDefinition(b *block) bool {
	for at := b.find(definitionLine); at >= 0; at = b.find(definitionLine) {
		if _, _, length := m.parseDefinition(b.lines[at:]); length > 0 {
			return true
		}
		b.lines[at].kind = plainLine
	}
	return false
}

// parseDefinition reads [label]: target "title", each part of which may start a new line. It
// returns the number of lines, or 0.
func (m *reader) parseDefinition(lines []line) (label string, target diag.Span, length int) {
	colon := markdown.LabelEnd(m.text(lines[0]), 0)
	label = m.text(lines[0])[1 : colon-1]
	target, length = scan.TrimSpan(m.Working, lines[0].Start+colon+1, lines[0].End), 1
	if target.Start == target.End {
		if len(lines) == 1 {
			return "", target, 0
		}
		target, length = scan.TrimSpan(m.Working, lines[1].Start, lines[1].End), 2
	}
	if space := strings.IndexAny(m.Working[target.Start:target.End], " \t"); space >= 0 {
		end := target.Start + space
		if m.on.templates {
			end = max(end, target.Start+strings.LastIndex(m.Working[target.Start:target.End], "}}")+len("}}"))
			for end < target.End && !scan.IsSpace(m.Working[end]) {
				end++
			}
		}
		if end < target.End && !isTitle(m.Working[end:target.End]) {
			return "", target, 0
		}
		target.End = end
	} else if len(lines) > length && isTitle(m.text(lines[length])) {
		length++
	}
	text := strings.TrimLeft(m.Working[target.Start:target.End], "<")
	target.Start = target.End - len(text)
	target.End = target.Start + len(strings.TrimRight(text, ">"))
	return label, target, length
}

func isTitle(text string) bool {
	text = strings.TrimSpace(text)
	return len(text) > 1 && slices.Contains([]string{`""`, `''`, `()`}, text[:1]+text[len(text)-1:])
}
