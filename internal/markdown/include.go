package markdown

import (
	"cmp"
	"path/filepath"
	"strings"

	"nbcheck/internal/include"
	"nbcheck/internal/markdown/scan"
	"nbcheck/internal/source"
)

// SplitLines returns the lines of a text from an offset on, without their ends.
func SplitLines(text *source.Text, start int) []source.Place {
	var lines []source.Place
	for start <= len(text.Value) {
		end := scan.LineEnd(text.Value, start)
		lines, start = append(lines, source.Place{In: text, Start: start, End: end}), end+1
	}
	return lines
}

// Expander builds a page's text with the files that it includes, within the limits.
type Expander struct {
	*Page
	Includes include.Reader
	Out      source.Builder
}

// NewExpander starts with the page's front matter.
func NewExpander(p *Page) *Expander {
	p.Sought = map[string][]string{}
	e := &Expander{Page: p, Includes: include.Reader{Project: cmp.Or(p.Dialect.Project, p.Dialect.Root), Problems: &p.Problems, Sought: p.Sought}}
	e.Includes.Charge(len(p.Text.Value))
	e.Out.Copy(p.Text, 0, p.Body)
	return e
}

// Finish gives the page its new text.
func (e *Expander) Finish() {
	if e.Includes.Exhausted() {
		e.NoteGenerated("the page's includes are too large to read")
		e.Problems.Findings = append(e.Problems.Findings, include.TooMuch(e.Text.Locate(0, 0)))
		return
	}
	e.Text, e.expanded = e.Out.Text(), true
}

// Emit copies a line, less the semicolon that escapes it if that is not -1.
func (e *Expander) Emit(l source.Place, indent string, semicolon int) {
	if indent != "" {
		e.Out.Replace(l.In, l.Start, indent)
	}
	if semicolon >= 0 {
		e.Out.Copy(l.In, l.Start, l.Start+semicolon)
		l.Start += semicolon + 1
	}
	e.Out.Copy(l.In, l.Start, min(l.End+1, len(l.In.Value)))
	if l.End == len(l.In.Value) {
		e.Out.Replace(l.In, l.End, "\n")
	}
}

// fromPage resolves a name from the page's folder, or with a slash from the site's.
func (e *Expander) fromPage(name string) string {
	if strings.HasPrefix(name, "/") {
		return filepath.Join(cmp.Or(e.Dialect.Root, e.Dialect.Project), name)
	}
	return filepath.Join(filepath.Dir(e.Path()), name)
}
