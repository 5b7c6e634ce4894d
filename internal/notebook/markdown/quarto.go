package markdown

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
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
		if e.budget < 0 {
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

// includeQuarto reports whether it could. Even in an included file, a path starts at the page's
// folder, or with a slash at the project's.
func (e *expander) includeQuarto(name string, at sourceLine) bool {
	folder := filepath.Dir(e.path())
	if strings.HasPrefix(name, "/") {
		folder = cmp.Or(e.Dialect.Root, e.Dialect.Project)
	}
	path, err := e.Dialect.confine(filepath.Join(folder, name))
	if err == nil && slices.Contains(e.open, path) {
		e.missing(at, name, "%s includes itself; break the circle", name)
		return false
	}
	var lines []sourceLine
	if err == nil {
		lines, err = e.read(path)
	}
	switch {
	case err == nil:
		e.open = append(e.open, path)
		e.expandQuarto(lines)
		e.open = e.open[:len(e.open)-1]
		return true
	case errors.Is(err, fs.ErrNotExist):
		e.missing(at, name, "there is no file %s to include; correct the path", name)
	default:
		e.cannotRead(at, name, err)
	}
	e.budget -= includeCost
	return false
}
