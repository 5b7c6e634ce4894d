package markdown

// This file judges the targets of mdBook's and VitePress' includes. Both generators carry on
// without a file, and leave a hole in the page. The text is not expanded: it is mostly code in
// other languages, and an included page is read as a file of its own.

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"nbcheck/internal/include"
	"nbcheck/internal/lazy"
	"nbcheck/internal/source"
)

// IncludeSyntax is one generator's way to name a file. Nil has none.
type IncludeSyntax = *includeSyntax

type includeSyntax struct {
	signs    []string              // of which a page with an include has one
	pattern  func() *regexp.Regexp // its groups are the file and the name of an ANCHOR in it
	inFences bool                  // an include works in code too
}

// The syntaxes.
var (
	MdBookIncludes = &includeSyntax{
		signs:    []string{"{{"},
		pattern:  lazy.Regexp(`\\\{\{#.*\}\}|\{\{\s*#(?:include|rustdoc_include|playground)\s+([^\s:}]+)(?::([^\d\s:}][^\s:}]*))?[^}]*\}\}`),
		inFences: true,
	}
	VitePressIncludes = &includeSyntax{
		signs:   []string{"<<<", "@include:"},
		pattern: lazy.Regexp("`[^`\\n]*`|(?m:^[ \\t>]*<<<[ \\t]*|<!--\\s*@include:\\s*)([\\w@./][^\\n#{\\[]*?)[ \\t]*(?:[#{\\[]|-->|(?m:$))()"),
	}
)

func (s *includeSyntax) mayBeIn(text string) bool {
	return slices.ContainsFunc(s.signs, func(sign string) bool { return strings.Contains(text, sign) })
}

// findAll tries the pattern only on the paragraphs that have a sign, since it has no plain start.
func (s *includeSyntax) findAll(text string) (matches [][]int) {
	start := 0
	for paragraph := range strings.SplitAfterSeq(text, "\n\n") {
		if s.mayBeIn(paragraph) {
			for _, match := range s.pattern().FindAllStringSubmatchIndex(paragraph, -1) {
				for i := range match {
					if match[i] >= 0 {
						match[i] += start
					}
				}
				matches = append(matches, match)
			}
		}
		start += len(paragraph)
	}
	return matches
}

var partStart = lazy.Regexp(`ANCHOR:\s*([\w-]+)`)

// findIncluded accounts for each included file that is missing, or lacks the part that is asked for.
func (p *Page) findIncluded() {
	syntax := p.Dialect.Includes
	if syntax == nil || !syntax.mayBeIn(p.Text.Value) {
		return
	}
	p.Sought = map[string][]string{}
	includes := include.Reader{Project: p.Dialect.Project, Problems: &p.Problems, Sought: p.Sought}
	for _, match := range syntax.findAll(p.Text.Value) {
		if match[2] < 0 || includes.Exhausted() || !syntax.inFences && p.FenceAt(match[2]) != nil { // it is only shown
			continue
		}
		at := source.Place{In: p.Text, Start: match[2], End: match[3]}
		name := p.Text.Value[at.Start:at.End]
		path := filepath.Join(filepath.Dir(p.Path()), name)
		if fromTop, aliased := strings.CutPrefix(name, "@"); aliased {
			path = filepath.Join(p.Dialect.Root, fromTop)
		}
		real, found := includes.Find(at, name, path)
		if !found || match[4] == match[5] {
			continue
		}
		part := p.Text.Value[match[4]:match[5]]
		includes.Enter(at, name, real, func(text *source.Text) bool {
			isPart := func(start []string) bool { return start[1] == part }
			if !slices.ContainsFunc(partStart().FindAllStringSubmatch(text.Value, -1), isPart) && !includes.Exhausted() {
				includes.Missing(at, name, "%s has no `ANCHOR: %s`, so nothing of it is shown; correct the name", name, part)
			}
			return true
		})
	}
}
