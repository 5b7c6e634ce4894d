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
	e := NewExpander(p)
	e.expandQuarto(SplitLines(p.Text, p.Body))
	e.Finish()
}

func (e *Expander) expandQuarto(lines []source.Place) {
	for _, l := range lines {
		if e.Includes.Exhausted() {
			return
		}
		if name := quartoInclude(l.Value()); name == "" || !e.includeQuarto(name, l) {
			e.Emit(l, "", -1)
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
func (e *Expander) includeQuarto(name string, at source.Place) bool {
	path, found := e.Includes.Find(at, name, e.fromPage(name))
	return found && e.Includes.Enter(at, name, path, func(text *source.Text) bool {
		e.expandQuarto(SplitLines(text, 0))
		return true
	})
}
