package markdown

import (
	"slices"
	"strings"
	"sync"

	"nbcheck/internal/diag"
)

// mkdocsReader reads blocks as Python-Markdown does. That takes fences out first, then raw HTML,
// then cuts what is left at blank lines and offers each piece to its block rules in a fixed order.
// Nesting is by four columns, whatever the width of a list's marker.
type mkdocsReader struct {
	*reader
	on extensions

	unshown    map[int]bool   // by offset: fences that turned out to be part of indented code
	fenceIDs   map[int]string // by offset
	strayMarks bool           // some line starts like a fence and is in none
	depth      int
	slashes    []slashBlock // the open "///" blocks
	captions   map[string]int
}

// buffer holds the two longest lists of a reading, which the next page reuses.
type buffer struct {
	lines []line
	prose []prose
}

var buffers = sync.Pool{New: func() any { return &buffer{} }}

func (r *reader) readMkDocs() {
	m := &mkdocsReader{reader: r, on: extensionsOf(r.Dialect), unshown: map[int]bool{}, fenceIDs: map[int]string{}, captions: map[string]int{}}
	m.takeFences()
	m.findTemplates()
	kept := buffers.Get().(*buffer)
	r.prose = kept.prose[:0]
	lines := m.takeHTML(kept.lines[:0])
	m.parse(&element{}, lines, inDocument)
	r.finish()
	m.dropTemplateComments()
	clear(r.prose)
	kept.lines, kept.prose = lines, r.prose
	buffers.Put(kept)

	r.Fences = slices.DeleteFunc(r.Fences, func(fence Fence) bool {
		_, commented := slices.BinarySearchFunc(r.Comments, fence.Span.Start, func(c Comment, at int) int { return place(c.Span, at) })
		return commented || m.unshown[fence.Span.Start]
	})
	for _, fence := range r.Fences {
		r.addAnchor(m.fenceIDs[fence.Span.Start], true)
	}
	if m.strayMarks || len(m.unshown) > 0 {
		r.recoverFences()
	}
}

// findTemplates looks outside fences for what a plugin replaces with text of its own.
func (m *mkdocsReader) findTemplates() {
	body := m.src[m.Body:]
	if m.on.includes && strings.Contains(body, "!}") && (hasLineStarting(body, "{!") || strings.Contains(body, ".md!}")) {
		m.generated("the page includes text with {! !}")
	}
	if m.syntax.templates && (strings.Contains(body, "{%") || hasLineStarting(body, "{{")) {
		m.generated(templateReason)
	}
	for _, known := range pluginMarks {
		if m.Dialect.Plugins[known.plugin] != nil && strings.Contains(body, known.mark) {
			m.generated("the " + known.plugin + " plugin adds to the page")
		}
	}
	if m.Dialect.Plugins["markdown-exec"] != nil && slices.ContainsFunc(m.Fences, func(f Fence) bool { return strings.Contains(f.Info, "exec=") }) {
		m.generated("the markdown-exec plugin adds to the page")
	}
}

// dropTemplateComments forgets the links in Jinja's {# comments #}, which the built page lacks.
func (m *mkdocsReader) dropTemplateComments() {
	if m.Dialect.Plugins["macros"] == nil {
		return
	}
	var comments []diag.Span
	const opener = "{# " // without the space, it is likelier an attribute
	for at := strings.Index(m.src, opener); at >= 0; {
		end := indexFrom(m.src, at+len(opener), "#}")
		if end < 0 {
			break
		}
		comments, at = append(comments, diag.Span{Start: at, End: end}), indexFrom(m.src, end, opener)
	}
	m.Links = slices.DeleteFunc(m.Links, func(link Link) bool {
		_, commented := slices.BinarySearchFunc(comments, link.Span.Start, place)
		return commented
	})
}

// pluginMarks is what plugins replace with headings.
var pluginMarks = [...]struct{ plugin, mark string }{
	{"tags", "material/tags"}, {"tags", "[TAGS]"}, {"neoteroi.mkdocsoad", "[OAD("},
}

const templateReason = "a template may add to the page"

func hasLineStarting(text, prefix string) bool {
	for at := strings.Index(text, prefix); at >= 0; at = indexFrom(text, lineEnd(text, at), prefix) {
		if isBlank(text[lineStart(text, at):at]) {
			return true
		}
	}
	return false
}
