package mkdocs

import (
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"nbcheck/internal/diag"
	"nbcheck/internal/markdown"
	"nbcheck/internal/markdown/scan"
)

// callout opens an admonition, a details block or a tab, and reads the indented lines under it.
func (m *reader) callout(parent *element, b *block, in state) {
	l := b.take(b.at + 1)[0]
	c, _ := markdown.ParseCallout(m.text(l))
	title := diag.Span{Start: l.Start + c.Title.Start, End: l.Start + c.Title.End}
	var body *element
	switch c.Extension {
	case "pymdownx.tabbed":
		body = m.addTab(parent, c.Extension, title, c.NewSet)
	case "admonition":
		body = m.addTitled(parent, admonitionTag, title)
	default:
		body = m.addTitled(parent, detailsTag, title)
	}
	m.parse(body, b.take(b.at+detab(b.rest(), 1)), in)
}

func (m *reader) addTitled(parent *element, tag tag, title diag.Span) *element {
	m.AddProse(markdown.InParagraph, title)
	body := parent.add(tag)
	body.last = &leaf
	return body
}

func (m *reader) addTab(parent *element, extension string, title diag.Span, newSet bool) *element {
	if newSet || !parent.last.is(tabSetTag) {
		above := parent
		for above.heading == 0 && above.parent != nil {
			above = above.parent
		}
		parent.add(tabSetTag).index = len(m.TabSets)
		m.TabSets = append(m.TabSets, markdown.TabSet{Extension: extension, Heading: above.heading - 1})
	}
	set, tab := &m.TabSets[parent.last.index], &markdown.Tab{}
	set.Tabs = append(set.Tabs, tab)
	m.Runs = append(m.Runs, markdown.Prose{Value: m.Working[title.Start:title.End], Start: title.Start, Kind: markdown.InTabTitle, Tab: tab})
	return parent.last.add(otherTag)
}

// continueCallout gives indented lines to the callout above them, or to the list that it ends in.
func (m *reader) continueCallout(parent *element, b *block, in state) bool {
	body := parent.last
	switch {
	case body.is(tabSetTag) && m.Dialect.Has("pymdownx.tabbed"):
		body = body.last
	case body.is(admonitionTag) && m.Dialect.Has("admonition"), body.is(detailsTag) && m.Dialect.Has("pymdownx.details"):
	default:
		return false
	}
	levels := 1
	for int(b.lines[b.at].indent) >= (levels+1)*scan.TabWidth && body.last.isList() && body.last.last != nil {
		body, levels = body.last.last, levels+1
	}
	m.parse(body, b.take(b.at+detab(b.rest(), levels)), in)
	return true
}

// slashBlock is an open block of pymdownx.blocks, from "/// name | title" to "///". What it holds
// is not indented, so it is read in place, between two marks that keep it from its neighbours.
type slashBlock struct {
	marks           int
	parent, element *element
	heading         int  // the parent's, which those inside must not replace
	literal         bool // it holds no Markdown
}

// parseSlashes splits a line of three or more slashes. A closing line has no name.
func parseSlashes(text string) (marks int, name string, title diag.Span, ok bool) {
	marks = scan.RunLength(text, 0)
	start := scan.SkipBlanks(text, marks)
	end := scan.NameEnd(text, start, "_-")
	bar := scan.SkipBlanks(text, end)
	if end > start && scan.ByteAt(text, bar) == '|' {
		return marks, strings.ToLower(text[start:end]), scan.TrimSpan(text, bar+1, len(text)), true
	}
	return marks, strings.ToLower(text[start:end]), diag.Span{}, bar == len(text)
}

// slashBlocks lists the extensions of pymdownx.blocks, with the names that they take by default.
var slashBlocks = [...]struct {
	extension, name string
	types           []string
}{
	{"pymdownx.blocks.admonition", "admonition", []string{"note", "attention", "caution", "danger", "error", "tip", "hint", "warning", "important"}},
	{"pymdownx.blocks.caption", "", []string{"caption", "figure-caption", "table-caption"}},
	{"pymdownx.blocks.definition", "define", nil},
	{"pymdownx.blocks.details", "details", nil},
	{"pymdownx.blocks.html", "html", nil},
	{"pymdownx.blocks.tab", "tab", nil},
}

// slashExtension returns the extension that gives a block its name, or "".
func slashExtension(d *markdown.Dialect, name string) string {
	for _, block := range &slashBlocks {
		if d.Has(block.extension) && (name == block.name || slices.Contains(d.Names(block.extension, "types", block.types...), name)) {
			return block.extension
		}
	}
	return ""
}

// findSlashes reports whether a block has a line that opens or closes a slash block. Others become plain.
func (m *reader) findSlashes(b *block) bool {
	for at := b.find(slashLine); at >= 0; at = b.find(slashLine) {
		_, name, _, ok := parseSlashes(m.text(b.lines[at]))
		if ok && name != "" && slashExtension(m.Dialect, name) != "" || m.closesSlashes(b.lines[at]) {
			return true
		}
		b.lines[at].kind = plainLine
	}
	return false
}

func (m *reader) closesSlashes(l line) bool {
	if !l.is(slashLine) {
		return false
	}
	marks, name, _, ok := parseSlashes(m.text(l))
	return ok && name == "" && len(m.slashes) > 0 && m.slashes[len(m.slashes)-1].marks == marks
}

// skipLiteral passes over a line of a block that holds no Markdown.
func (m *reader) skipLiteral(b *block) bool {
	if len(m.slashes) == 0 || !m.slashes[len(m.slashes)-1].literal {
		return false
	}
	if l := b.take(b.at + 1)[0]; m.closesSlashes(l) {
		m.closeSlashes()
	} else if m.Working[l.Start] == scan.Masked {
		m.unshown[l.Start] = true
	}
	return true
}

func (m *reader) closeSlashes() {
	open := m.slashes[len(m.slashes)-1]
	m.slashes = m.slashes[:len(m.slashes)-1]
	open.parent.last, open.parent.heading = open.element, open.heading
}

// slashOptions is the YAML that may stand, indented, under a block's first line.
type slashOptions struct {
	Attrs    struct{ ID string }
	Markdown string
	New      bool
}

func (m *reader) slashBlock(parent *element, b *block) {
	l := b.take(b.at + 1)[0]
	marks, name, title, _ := parseSlashes(m.text(l))
	if name == "" {
		if m.closesSlashes(l) {
			m.closeSlashes()
		}
		return
	}
	title = diag.Span{Start: l.Start + title.Start, End: l.Start + title.End}
	options := m.slashOptions(b.take(b.at + detab(b.rest(), 1)))
	m.AddAnchor(options.Attrs.ID, false)

	open := slashBlock{marks: marks, parent: parent, heading: parent.heading}
	switch extension := slashExtension(m.Dialect, name); extension {
	case "pymdownx.blocks.tab":
		m.addTab(parent, extension, title, options.New)
	case "pymdownx.blocks.admonition":
		m.addTitled(parent, admonitionTag, title)
	case "pymdownx.blocks.details":
		m.addTitled(parent, detailsTag, title)
	case "pymdownx.blocks.html":
		selector := m.Working[title.Start:title.End]
		tag := selector[:scan.NameEnd(selector, 0, "")]
		open.literal = options.Markdown == "raw" || options.Markdown == "" && (tag == "code" || slices.Contains(literalTags, tag))
		m.AddAnchor(selectorID(selector), false)
		parent.last = &leaf
	case "pymdownx.blocks.caption":
		m.caption(name, m.Working[title.Start:title.End], options)
		fallthrough
	default:
		parent.last = &leaf
	}
	open.element = parent.last
	m.slashes = append(m.slashes, open)
	parent.last = &leaf
}

func (m *reader) slashOptions(lines []line) slashOptions {
	var text strings.Builder
	for _, l := range lines {
		text.WriteString(strings.Repeat(" ", int(l.indent)) + m.text(l) + "\n")
	}
	var options slashOptions
	if text.Len() > 0 && text.Len() <= markdown.MaxAttributes && yaml.Unmarshal([]byte(text.String()), &options) != nil {
		m.NoteGenerated("a /// block has options that are not valid YAML")
	}
	return options
}

// selectorID returns the id in a selector such as div#id.class.
func selectorID(selector string) string {
	selector, _, _ = strings.Cut(selector, "[")
	_, id, _ := strings.Cut(selector, "#")
	return id[:scan.NameEnd(id, 0, "_-")]
}

// caption gives a numbered figure its id.
func (m *reader) caption(name, argument string, options slashOptions) {
	id := selectorID(argument)
	m.AddAnchor(id, false)
	if name == "caption" {
		return
	}
	m.captions[name]++
	if id == "" && strings.Trim(argument, "<> ") != "" {
		m.NoteGenerated("a caption sets its own number")
	} else if id == "" && options.Attrs.ID == "" {
		m.AddAnchor("__"+name+"_"+strconv.Itoa(m.captions[name]), true)
	}
}
