package mkdocs

import (
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/markdown"
	"nbcheck/internal/markdown/scan"
)

// blockTags start raw HTML in Python-Markdown. It runs to the matching end tag, over blank lines.
var blockTags = []string{ // sorted
	"address", "article", "aside", "blockquote", "body", "canvas", "center", "colgroup", "dd", "details", "div", "dl",
	"dt", "fieldset", "figcaption", "figure", "footer", "form", "group", "h1", "h2", "h3", "h4", "h5", "h6", "header",
	"hgroup", "hr", "html", "iframe", "legend", "li", "main", "map", "math", "menu", "nav", "noscript", "object", "ol",
	"option", "output", "p", "pre", "progress", "script", "section", "style", "summary", "table", "tbody", "td",
	"textarea", "tfoot", "th", "thead", "tr", "ul", "video",
}

// Under a markdown attribute, spanTags hold prose but no blocks, and literalTags hold no Markdown.
var (
	spanTags    = []string{"address", "dd", "dt", "h1", "h2", "h3", "h4", "h5", "h6", "legend", "li", "p", "summary", "td", "th"}
	literalTags = []string{"canvas", "math", "option", "pre", "script", "style", "textarea"}
)

// content is how the text in an element is read.
type content int

const (
	asBlocks content = iota
	asProse
	asHTML
)

type openTag struct {
	name    string
	content content
	id      string
}

// htmlSplitter separates raw HTML from Markdown.
type htmlSplitter struct {
	*reader
	finder  scan.Finder
	lines   []line
	from    int // where the text that has not been handed on starts
	tail    int // up to here, a tag follows raw HTML on its line, which is as good as starting it
	started int // the end of the last tag with a markdown attribute, which a block tag may also follow
	open    []openTag
	counts  map[string]int // of open, by name
	parsing bool           // the outermost open tag has a markdown attribute
}

// takeHTML reads the raw HTML and returns the other lines, with a mark where each piece stood.
func (m *reader) takeHTML(lines []line) []line {
	text := m.Working
	s := htmlSplitter{reader: m, finder: scan.Finder{Text: text}, from: m.Body, started: -1, counts: map[string]int{}, lines: lines}
	for at := scan.IndexFrom(text, m.Body, "<"); at >= 0; {
		at = scan.IndexFrom(text, s.markup(at), "<")
	}
	s.flush(len(text))
	return s.lines
}

func (s *htmlSplitter) content() content {
	if len(s.open) == 0 {
		return asBlocks
	}
	return s.open[len(s.open)-1].content
}

// flush hands on the text up to end.
func (s *htmlSplitter) flush(end int) {
	switch s.content() {
	case asBlocks:
		s.lines = s.appendLines(s.lines, s.from, end)
	case asProse:
		span := scan.TrimSpan(s.Working, s.from, end)
		s.AddProse(markdown.InParagraph, span)
		if tag := s.open[len(s.open)-1]; markdown.HeadingLevel(tag.name) > 0 {
			p := &s.Runs[len(s.Runs)-1]
			p.Kind, p.Level, p.ID = markdown.InHeading, markdown.HeadingLevel(tag.name), tag.id
		}
	case asHTML:
		s.readRaw(s.from, end)
	}
	s.from = end
}

// readRaw reads HTML that ends the Markdown block before it.
func (s *htmlSplitter) readRaw(start, end int) {
	s.InTree = s.parsing
	s.ReadHTML(s.Working[start:end], start)
	s.InTree = false
	s.lines = append(s.lines, line{}, line{Span: diag.Span{Start: start, End: end}, kind: htmlLine}, line{})
	s.from = end
}

func (s *htmlSplitter) startsLine(at int) bool {
	if at < s.tail || at == s.started {
		return true
	}
	before := strings.TrimRight(s.Working[max(at-scan.TabWidth, s.Body):at], " ")
	return strings.HasSuffix(before, "\n") || before == "" && at-s.Body < scan.TabWidth
}

// markup reads what starts with the "<" at an offset, and returns where to go on.
func (s *htmlSplitter) markup(at int) int {
	text := s.Working
	if strings.HasPrefix(text[at:], "<!--") {
		end := s.finder.Find(at+len("<!--"), "-->")
		if end < 0 {
			return at + 1
		}
		return s.alone(at, end+len("-->"))
	}
	closing := scan.ByteAt(text, at+1) == '/'
	start := at + 1
	if closing {
		start++
	}
	end := scan.NameEnd(text, start, "")
	name := strings.ToLower(text[start:end])
	next := scan.ByteAt(text, end)
	if _, block := slices.BinarySearch(blockTags, name); !block || !scan.IsSpace(next) && next != '>' && next != '/' {
		return at + 1
	}
	raw := len(s.open) > 0 && !s.parsing
	if closing && s.counts[name] == 0 || !closing && !raw && !s.startsLine(at) {
		return end
	}
	end, whole := s.tagEnd(end)
	switch {
	case !whole:
		return end
	case closing:
		s.close(name, at, end)
		return end
	case name == "hr" || text[end-2] == '/':
		return s.alone(at, end)
	}
	s.start(name, at, end)
	if name == "script" || name == "style" {
		return max(end, s.finder.Find(end, "</"+name))
	}
	return end
}

// tagEnd passes over a tag's attributes. It returns how far it read, and whether it met the ">".
func (s *htmlSplitter) tagEnd(i int) (int, bool) {
	for text := s.Working; i < len(text); i++ {
		switch c := text[i]; {
		case c == '>':
			return i + 1, true
		case c == '`':
			return i, false
		case (c == '"' || c == '\'') && text[i-1] == '=':
			i = max(i, s.finder.Find(i+1, string(c)))
		}
	}
	return i, false
}

// alone reads a comment or an empty tag, which is a block only if it starts a line.
func (s *htmlSplitter) alone(start, end int) int {
	if s.content() == asBlocks && s.startsLine(start) {
		s.flush(start)
		s.readRaw(start, end)
		s.endRaw(end)
	}
	return end
}

func (s *htmlSplitter) endRaw(end int) {
	if end > s.tail {
		s.tail = scan.LineEnd(s.Working, end)
	}
}

func (s *htmlSplitter) start(name string, start, end int) {
	if s.parsing && len(s.open) > 0 && s.open[len(s.open)-1].name == "p" {
		s.close("p", start, start)
	}
	tag, outer := openTag{name: name, content: asHTML}, s.content()
	if outer != asHTML {
		s.flush(start)
		if s.on.markdownInHTML && strings.Contains(s.Working[start:end], "markdown") {
			tag = parseOpenTag(name, s.Working[start:end])
			tag.content = max(tag.content, outer)
		}
		if tag.content != asHTML {
			s.parsing = true
			s.readRaw(start, end)
		}
	}
	if s.parsing {
		s.started = end
	}
	s.open = append(s.open, tag)
	s.counts[name]++
}

func parseOpenTag(name, text string) openTag {
	tag := openTag{name: name, content: asHTML}
	tag.id, _ = markdown.AttributeOf(text, "id")
	value, given := markdown.AttributeOf(text, "markdown")
	byTag := value == "" || value == "1" || value == "markdown"
	switch {
	case !given || slices.Contains(literalTags, name):
	case value == "span" || byTag && slices.Contains(spanTags, name):
		tag.content = asProse
	case value == "block" || byTag:
		tag.content = asBlocks
	}
	return tag
}

func (s *htmlSplitter) close(name string, start, end int) {
	index := len(s.open) - 1
	for s.open[index].name != name {
		index--
	}
	switch {
	case s.content() != asHTML:
		s.flush(start)
		s.readRaw(start, end)
	case index == 0 || s.open[index-1].content != asHTML:
		s.flush(end)
	}
	for _, tag := range s.open[index:] {
		s.counts[tag.name]--
	}
	s.open = s.open[:index]
	if index == 0 {
		s.parsing = false
		s.endRaw(end)
	}
}
