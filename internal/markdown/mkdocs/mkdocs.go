// Package mkdocs reads the blocks of a page as Python-Markdown does. That takes fences out first, then
// raw HTML, then cuts what is left at blank lines and offers each piece to its block rules in a fixed
// order. Nesting is by four columns, whatever the width of a list's marker.
package mkdocs

import (
	"slices"
	"strings"
	"sync"

	"nbcheck/internal/diag"
	"nbcheck/internal/markdown"
	"nbcheck/internal/markdown/scan"
)

type reader struct {
	*markdown.Reader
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
	prose []markdown.Prose
}

var buffers = sync.Pool{New: func() any { return &buffer{} }}

// Read is the markdown.Dialect.ReadBlocks of a MkDocs site.
func Read(page *markdown.Page) {
	expandSnippets(page)
	r := markdown.NewReader(page)
	m := &reader{Reader: r, on: extensionsOf(r.Dialect), unshown: map[int]bool{}, fenceIDs: map[int]string{}, captions: map[string]int{}}
	m.takeFences()
	m.findTemplates()
	kept := buffers.Get().(*buffer)
	r.Runs = kept.prose[:0]
	lines := m.takeHTML(kept.lines[:0])
	m.parse(&element{}, lines, inDocument)
	r.Finish()
	m.dropTemplateComments()
	clear(r.Runs)
	kept.lines, kept.prose = lines, r.Runs
	buffers.Put(kept)

	r.Fences = slices.DeleteFunc(r.Fences, func(fence markdown.Fence) bool {
		_, commented := slices.BinarySearchFunc(r.Comments, fence.Span.Start, func(c markdown.Comment, at int) int { return scan.Place(c.Span, at) })
		return commented || m.unshown[fence.Span.Start]
	})
	for _, fence := range r.Fences {
		r.AddAnchor(m.fenceIDs[fence.Span.Start], true)
	}
	if m.strayMarks || len(m.unshown) > 0 {
		m.recoverFences()
	}
}

// findTemplates looks outside fences for what a plugin replaces with text of its own.
func (m *reader) findTemplates() {
	body := m.Working[m.Body:]
	if m.on.includes && strings.Contains(body, "!}") && (hasLineStarting(body, "{!") || strings.Contains(body, ".md!}")) {
		m.NoteGenerated("the page includes text with {! !}")
	}
	if m.on.templates && (strings.Contains(body, "{%") || hasLineStarting(body, "{{")) {
		m.NoteGenerated(markdown.TemplateReason)
	}
	for _, known := range pluginMarks {
		if m.Dialect.Plugins[known.plugin] != nil && strings.Contains(body, known.mark) {
			m.NoteGenerated("the " + known.plugin + " plugin adds to the page")
		}
	}
	if m.Dialect.Plugins["markdown-exec"] != nil && slices.ContainsFunc(m.Fences, func(f markdown.Fence) bool { return strings.Contains(f.Info, "exec=") }) {
		m.NoteGenerated("the markdown-exec plugin adds to the page")
	}
}

// dropTemplateComments forgets the links in Jinja's {# comments #}, which the built page lacks.
func (m *reader) dropTemplateComments() {
	if m.Dialect.Plugins["macros"] == nil {
		return
	}
	var comments []diag.Span
	const opener = "{# " // without the space, it is likelier an attribute
	for at := strings.Index(m.Working, opener); at >= 0; {
		end := scan.IndexFrom(m.Working, at+len(opener), "#}")
		if end < 0 {
			break
		}
		comments, at = append(comments, diag.Span{Start: at, End: end}), scan.IndexFrom(m.Working, end, opener)
	}
	m.Links = slices.DeleteFunc(m.Links, func(link markdown.Link) bool {
		_, commented := slices.BinarySearchFunc(comments, link.Span.Start, scan.Place)
		return commented
	})
}

// pluginMarks is what plugins replace with headings.
var pluginMarks = [...]struct{ plugin, mark string }{
	{"tags", "material/tags"}, {"tags", "[TAGS]"}, {"neoteroi.mkdocsoad", "[OAD("},
}

func hasLineStarting(text, prefix string) bool {
	for at := strings.Index(text, prefix); at >= 0; at = scan.IndexFrom(text, scan.LineEnd(text, at), prefix) {
		if scan.IsBlank(text[scan.LineStart(text, at):at]) {
			return true
		}
	}
	return false
}
