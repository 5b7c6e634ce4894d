package mkdocs

import (
	"nbcheck/internal/markdown"
	"nbcheck/internal/markdown/scan"
)

// marker returns the kind of list whose item a line starts, and the length of its marker, or 0.
func (m *reader) marker(l line) (tag, int) {
	ordered, length := listMarker(m.text(l), m.on.fancyLists)
	if ordered {
		return orderedListTag, length
	}
	return bulletListTag, length
}

// list takes a whole block that starts with an item. A list cannot interrupt a paragraph.
func (m *reader) list(parent *element, b *block) bool {
	kind, length := m.marker(b.lines[b.at])
	if length == 0 || b.lines[b.at].indented() {
		return false
	}
	list, in := parent.last, inTightList
	switch {
	case list.is(kind) || !m.on.saneLists && (list.is(bulletListTag) || list.is(orderedListTag)):
		in = inLooseList
	case parent.is(bulletListTag) || parent.is(orderedListTag):
		list = parent
	default:
		list = parent.add(kind)
	}
	for lines := b.take(len(b.lines)); len(lines) > 0; in = inTightList {
		end := m.itemEnd(lines, kind)
		if !lines[0].indented() {
			_, length := m.marker(lines[0])
			lines[0] = m.after(lines[0], length, allSpaces)
			list.add(itemTag)
		}
		m.parse(list.last, lines[:end], in)
		lines = lines[end:]
	}
	return true
}

// itemEnd returns the number of lines in the item, or the run of nested items, that comes first.
func (m *reader) itemEnd(lines []line, list tag) int {
	for i := 1; i < len(lines); i++ {
		kind, length := m.marker(lines[i])
		sibling := !lines[i].indented() && (kind == list || !m.on.saneLists)
		nested := lines[i].indented() && lines[i].indent < 2*scan.TabWidth && !lines[0].indented()
		if length > 0 && (sibling || nested) {
			return i
		}
	}
	return len(lines)
}

// continueList gives an indented block to the item that its indentation reaches.
func (m *reader) continueList(parent *element, lines []line, in state) {
	level, target := 0, parent
	if in == inTightList {
		level = 1
	}
	for int(lines[0].indent)/scan.TabWidth > level && (target.last.isList() || target.last.is(itemTag)) {
		target = target.last
		if target.isList() {
			level++
		}
	}
	looseDetab(lines, level)
	switch {
	case parent.is(itemTag) && parent.last.isList():
		target = parent.last
	case parent.is(itemTag):
		target = parent
	case target.is(itemTag):
	case target.last.is(itemTag):
		target = target.last
	default:
		target = target.add(itemTag)
	}
	m.parse(target, lines, inDetabbed)
}

// definitionList reads terms, and the meaning that follows them after a colon.
func (m *reader) definitionList(parent *element, b *block) bool {
	at := b.find(meaningLine)
	if at < 0 || at == b.at && parent.last == nil {
		return false
	}
	in, terms := inTightList, b.take(at)
	for _, term := range m.spans(terms) {
		m.AddProse(markdown.InTableCell, term)
	}
	if len(terms) == 0 && parent.last.is(paragraphTag) {
		m.Runs[parent.paragraph].Kind = markdown.InTableCell
		in, parent.last = inLooseList, parent.previous
	}
	if !parent.last.is(definitionListTag) {
		parent.add(definitionListTag)
	}

	b.lines[at] = m.after(b.lines[at], 1, scan.TabWidth-1)
	b.at++
	end := b.at + detab(b.rest(), 1)
	// Unindented lines go on with the meaning, unless they are the terms of another.
	if end == b.at && b.find(meaningLine) < 0 {
		end = len(b.lines)
	}
	b.at = end
	m.parse(parent.last.add(itemTag), b.lines[at:end], in)
	return true
}
