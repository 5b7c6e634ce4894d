package markdown

import (
	"cmp"
	"path/filepath"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/include"
	"nbcheck/internal/source"
)

// sourceLine is a line of a page or of an included file, without its line end.
type sourceLine struct {
	from *source.Text
	diag.Span
}

func (l sourceLine) text() string { return l.from.Value[l.Start:l.End] }

func (l sourceLine) place() source.Place { return source.Place{In: l.from, Start: l.Start, End: l.End} }

func splitLines(text *source.Text, start int) []sourceLine {
	var lines []sourceLine
	for start <= len(text.Value) {
		end := lineEnd(text.Value, start)
		lines, start = append(lines, sourceLine{text, diag.Span{Start: start, End: end}}), end+1
	}
	return lines
}

// expander builds a page's text with the files that it includes, within the limits.
type expander struct {
	*Page
	includes include.Reader
	out      source.Builder
}

func newExpander(p *Page) *expander {
	p.Sought = map[string][]string{}
	e := &expander{Page: p, includes: include.Reader{Project: cmp.Or(p.Dialect.Project, p.Dialect.Root), Problems: &p.Problems, Sought: p.Sought}}
	e.includes.Charge(len(p.Text.Value))
	e.out.Copy(p.Text, 0, p.Body)
	return e
}

// finish gives the page its new text.
func (e *expander) finish() {
	if e.includes.Exhausted() {
		e.generated("the page's includes are too large to read")
		e.Problems.Findings = append(e.Problems.Findings, include.TooMuch(e.Text.Locate(0, 0)))
		return
	}
	e.Text, e.expanded = e.out.Text(), true
}

// emit copies a line, less the semicolon that escapes it if that is not -1.
func (e *expander) emit(l sourceLine, indent string, semicolon int) {
	if indent != "" {
		e.out.Replace(l.from, l.Start, indent)
	}
	if semicolon >= 0 {
		e.out.Copy(l.from, l.Start, l.Start+semicolon)
		l.Start += semicolon + 1
	}
	e.out.Copy(l.from, l.Start, min(l.End+1, len(l.from.Value)))
	if l.End == len(l.from.Value) {
		e.out.Replace(l.from, l.End, "\n")
	}
}

// fromPage resolves a name from the page's folder, or with a slash from the site's.
func (e *expander) fromPage(name string) string {
	if strings.HasPrefix(name, "/") {
		return filepath.Join(cmp.Or(e.Dialect.Root, e.Dialect.Project), name)
	}
	return filepath.Join(filepath.Dir(e.path()), name)
}
