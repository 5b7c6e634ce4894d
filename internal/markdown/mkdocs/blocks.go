package mkdocs

import (
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/include"
	"nbcheck/internal/markdown"
	"nbcheck/internal/markdown/scan"
)

// element is a node of Python-Markdown's tree. Its rules look only at last children, so no others are kept.
type element struct {
	tag          tag
	parent, last *element
	previous     *element // the child before its last paragraph, which a definition list may take for its terms
	paragraph    int      // that paragraph's index in prose
	index        int      // of a tab set in TabSets
	heading      int      // where its last heading starts, plus 1
}

// Most nodes never get a child, so these two stand for them all. Nothing writes to them.
var leaf, paragraphLeaf = element{tag: otherTag}, element{tag: paragraphTag}

type tag int

const (
	otherTag tag = iota
	paragraphTag
	codeTag
	quoteTag
	bulletListTag
	orderedListTag
	definitionListTag
	itemTag
	admonitionTag
	detailsTag
	tabSetTag
)

func (e *element) add(tag tag) *element {
	e.last = &element{tag: tag, parent: e}
	return e.last
}

func (e *element) is(tag tag) bool { return e != nil && e.tag == tag }

func (e *element) isList() bool {
	return e.is(bulletListTag) || e.is(orderedListTag) || e.is(definitionListTag)
}

// state is the rule that last handed lines on, which some rules ask about.
type state int

const (
	inDocument state = iota
	inTightList
	inLooseList
	inDetabbed
)

// parse reads lines into a parent.
func (m *reader) parse(parent *element, lines []line, in state) {
	// An item's lines pass through here twice.
	if m.depth > 2*include.MaxNesting && len(lines) > 0 {
		m.RefuseNesting(lines[0].Start)
		return
	}
	m.depth++
	for len(lines) > 0 {
		length := blockLength(lines)
		b := newBlock(lines[:length])
		lines = lines[min(length+1, len(lines)):]
		for b.at < length {
			m.step(parent, &b, &lines, in)
		}
	}
	m.depth--
}

// step offers a block to each rule, in Python-Markdown's order. The first that fits takes some lines.
func (m *reader) step(parent *element, b *block, following *[]line, in state) {
	first := b.lines[b.at]
	// before reads the lines above the first of a kind, if the block has one.
	before := func(kind lineKind) bool {
		at := b.find(kind)
		if at > b.at {
			m.parse(parent, b.take(at), in)
		}
		return at >= 0
	}
	switch {
	case m.skipLiteral(b):
	case first.kind == htmlLine:
		parent.last = &leaf
		b.at++
	case before(calloutLine):
		m.callout(parent, b, in)
	case first.indented() && m.continueCallout(parent, b, in):
	case first.indented() && in != inDetabbed && (parent.is(itemTag) || parent.last.isList()):
		m.continueList(parent, b.take(len(b.lines)), in)
	case m.findSlashes(b) && before(slashLine):
		m.slashBlock(parent, b)
	case first.indented() && m.on.indentedCode:
		m.indentedCode(parent, b)
	case m.on.maths && m.isEquation(b.rest()), m.table(b.rest()):
		parent.last = &leaf
		b.at = len(b.lines)
	case before(hashLine):
		m.hashHeading(parent, b, in)
	case len(b.rest()) > 1 && m.underlines(b.rest()[1]) > 0:
		m.heading(parent, scan.TrimSpan(m.Working, first.Start, first.End), m.underlines(b.rest()[1]))
		b.at += 2
	case before(ruleLine):
		parent.last = &leaf
		b.at++
	case m.list(parent, b):
	case m.definitionList(parent, b):
	case before(quoteLine):
		m.quote(parent, b.take(len(b.lines)))
	case before(footnoteLine):
		m.footnote(b, following)
	case before(abbreviationLine):
		b.at++
	case m.findDefinition(b) && before(definitionLine):
		label, target, length := m.parseDefinition(b.rest())
		m.Define(label, target)
		b.at += length
	default:
		m.paragraph(parent, b.take(len(b.lines)), in)
	}
}

func (m *reader) paragraph(parent *element, lines []line, in state) {
	if in != inTightList {
		parent.previous, parent.last, parent.paragraph = parent.last, &paragraphLeaf, len(m.Runs)
	}
	for _, l := range lines {
		if m.AddDocumented(l.Span) {
			m.NoteGenerated(apiReason)
		}
	}
	if len(lines) == 1 {
		m.AddProse(markdown.InParagraph, scan.TrimSpan(m.Working, lines[0].Start, lines[0].End))
		return
	}
	m.Runs = append(m.Runs, markdown.Prose{Value: m.Join(m.spans(lines)), Start: lines[0].Start})
}

const apiReason = "mkdocstrings or a like plugin generates part of the page"

func (m *reader) indentedCode(parent *element, b *block) {
	if !parent.last.is(codeTag) {
		parent.add(codeTag)
		m.CountIndented(b.rest()[0].Start)
		m.Listings = append(m.Listings, markdown.Listing{FirstLine: 1})
	}
	lines := b.take(b.at + detab(b.rest(), 1))
	m.Listings[len(m.Listings)-1].Lines += len(lines) + 1
	for _, l := range lines {
		// A fence in indented code is put back as text, marks and all.
		if text := strings.TrimLeft(m.text(l), "> \t"); scan.ByteAt(text, 0) == scan.Masked {
			m.unshown[l.End-len(text)] = true
		}
	}
}

func (m *reader) isEquation(lines []line) bool {
	first, last := m.text(lines[0]), m.text(lines[len(lines)-1])
	for _, marks := range [...][2]string{{"$$", "$$"}, {`\[`, `\]`}, {`\begin{`, "}"}} {
		if strings.HasPrefix(first, marks[0]) && strings.HasSuffix(strings.TrimRight(last, " "), marks[1]) {
			return len(lines) > 1 && !strings.Contains(first[len(marks[0]):], "$$")
		}
	}
	return false
}

// table reads a block as a table if it starts as one. Every other line of the block is a row.
func (m *reader) table(lines []line) bool {
	if len(lines) < 2 || !strings.Contains(m.text(lines[0]), "|") {
		return false
	}
	if top := m.spans(lines[:2]); !m.StartsTable(top[0], top[1]) {
		return false
	}
	m.ReadTable(m.spans(lines))
	return true
}

func (m *reader) hashHeading(parent *element, b *block, in state) {
	l := b.take(b.at + 1)[0]
	level := min(scan.RunLength(m.text(l), 0), 6)
	end := l.End
	for end > l.Start+level && m.Working[end-1] == '#' && m.Working[end-2] != '\\' {
		end--
	}
	m.heading(parent, scan.TrimSpan(m.Working, l.Start+level, end), level)
	if in == inLooseList && b.detabs < include.MaxNesting {
		looseDetab(b.rest(), 1)
		b.next, b.detabs = [lineKinds]int{}, b.detabs+1
	}
}

// underlines returns the level of the heading that a line underlines, or 0.
func (m *reader) underlines(l line) int {
	text := m.text(l)
	if level := strings.IndexByte("=-", text[0]) + 1; level > 0 && l.indent == 0 && scan.IsBlank(text[scan.RunLength(text, 0):]) {
		return level
	}
	return 0
}

func (m *reader) heading(parent *element, span diag.Span, level int) {
	parent.last = &leaf
	parent.heading = span.Start + 1
	if strings.HasPrefix(m.Working[span.Start:span.End], "::: ") {
		m.NoteGenerated(apiReason)
	}
	m.Runs = append(m.Runs, markdown.Prose{Value: m.Working[span.Start:span.End], Start: span.Start, Kind: markdown.InHeading, Level: level})
}

func (m *reader) quote(parent *element, lines []line) {
	for i, l := range lines {
		if l.is(quoteLine) || l.kind == quoteLine && scan.IsBlank(m.text(l)[1:]) {
			lines[i] = m.after(l, 1, 1)
		}
	}
	if !parent.last.is(quoteTag) {
		parent.add(quoteTag)
	}
	m.parse(parent.last, lines, inDocument)
}
