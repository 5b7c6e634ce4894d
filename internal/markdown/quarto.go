package markdown

import (
	"strings"

	"nbcheck/internal/source"
)

// expandQuartoIncludes replaces each line that is {{< include FILE >}}.
func (p *Page) expandQuartoIncludes() {
	// That attribute lets a fence show a call without making it.
	if !strings.Contains(p.Text.Value, "{{<") || strings.Contains(p.Text.Value, "shortcodes=false") {
		return
	}
	e := newExpander(p)
	e.expandQuarto(splitLines(p.Text, p.Body))
	e.finish()
}

func (e *expander) expandQuarto(lines []sourceLine) {
	for _, l := range lines {
		if e.includes.Exhausted() {
			return
		}
		if name := quartoInclude(l.text()); name == "" || !e.includeQuarto(name, l) {
			e.emit(l, "", -1)
		}
	}
}

// quartoInclude returns the file that a line includes, or "".
func quartoInclude(line string) string {
	call, closed := strings.CutSuffix(strings.TrimSpace(line), ">}}")
	if !closed || shortcodeName(call) != "include" {
		return ""
	}
	_, name, _ := strings.Cut(call, "include")
	return strings.Trim(name, " \t\"'")
}

// includeQuarto reports whether it could. Even in an included file, a path starts at the page.
func (e *expander) includeQuarto(name string, at sourceLine) bool {
	path, found := e.includes.Find(at.place(), name, e.fromPage(name))
	return found && e.includes.Enter(at.place(), name, path, func(text *source.Text) bool {
		e.expandQuarto(splitLines(text, 0))
		return true
	})
}
