package markdown

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/markdown/scan"
	"nbcheck/internal/rst"
	"nbcheck/internal/source"
)

// MyST is another spelling of Sphinx's directives, roles and labels. This file hands them to the
// reader of reStructuredText, so that what they mean is written once.

// sphinxPart is something of Sphinx's at an offset of the page, and how to add it.
type sphinxPart struct {
	start int
	add   func(*rst.Reader)
}

func (r *Reader) addSphinxPart(start int, add func(*rst.Reader)) {
	if r.Dialect.Flavor == MyST {
		r.sphinxParts = append(r.sphinxParts, sphinxPart{start, add})
	}
}

func (p *Page) place(start, end int) source.Place {
	return source.Place{In: p.Text, Start: start, End: end}
}

// readSphinx goes through the parts in order, since a directive can bear on the roles below it.
func (r *Reader) readSphinx() {
	for i := range r.Fences {
		if fence := &r.Fences[i]; strings.HasPrefix(fence.Info, "{") {
			r.addSphinxPart(fence.Span.Start, func(sphinx *rst.Reader) { r.addFence(sphinx, fence) })
		}
	}
	for _, heading := range r.Headings {
		r.addSphinxPart(heading.Span.Start, func(sphinx *rst.Reader) {
			sphinx.AddSection(r.place(heading.Span.Start, heading.Span.End), heading.Text, heading.Level)
			if heading.ID != "" {
				sphinx.AddTarget(rst.Label, heading.ID)
			}
		})
	}
	slices.SortStableFunc(r.sphinxParts, func(a, b sphinxPart) int { return a.start - b.start })
	sphinx := rst.NewReader(r.Path(), len(r.Text.Value), r.Dialect.RST())
	for _, part := range r.sphinxParts {
		part.add(sphinx)
	}
	for _, anchor := range r.Anchors {
		sphinx.AddTarget(rst.Label, anchor.ID)
	}
	r.addLabelsAndTerms(sphinx)
	sphinx.Unchecked = cmp.Or(sphinx.Unchecked, r.AnchorsUnchecked)
	r.Problems.Merge(sphinx.Problems)
	r.Sphinx = sphinx.Page
}

// RST returns what the reader of reStructuredText needs to know of a site.
func (d *Dialect) RST() rst.Options {
	return rst.Options{Project: cmp.Or(d.Project, d.Root), Root: d.Root, Sphinx: d.Sphinx}
}

// addLabelsAndTerms adds each line that is "(label)=". The page's prose does not say where a
// glossary ends, so on a page that has one, any other line may be a term.
func (r *Reader) addLabelsAndTerms(sphinx *rst.Reader) {
	hasGlossary := strings.Contains(r.Working, ".glossary") ||
		slices.ContainsFunc(sphinx.Nodes, func(n *rst.Node) bool { return n.Kind == rst.Directive && n.Name == "glossary" })
	for _, p := range r.Runs {
		if !hasGlossary && !strings.Contains(p.Value, ")=") {
			continue
		}
		for line := range strings.Lines(p.Value) {
			line = strings.TrimSpace(line)
			if label, closed := strings.CutSuffix(line, ")="); closed && strings.HasPrefix(label, "(") {
				sphinx.AddTarget(rst.Label, label[1:])
			} else if hasGlossary {
				term, _, _ := strings.Cut(line, " : ")
				sphinx.AddTarget(rst.Term, strings.NewReplacer("`", "", "*", "").Replace(term))
			}
		}
	}
}

// role notes a code span, from its opening marks to its content's end, if {name} stands before it.
func (s *scanner) role(marks, start, end int) {
	if s.Dialect.Flavor != MyST || scan.ByteAt(s.Value, marks-1) != '}' {
		return
	}
	open := len(strings.TrimRight(s.Value[:marks-1], roleCharacters)) - 1
	if scan.ByteAt(s.Value, open) != '{' || open+2 == marks || scan.ByteAt(s.Value, open-1) == '\\' {
		return
	}
	if s.Kind == InHeading {
		s.replace(open, marks, "")
	}
	name, content := s.Value[open+1:marks-1], s.place(s.Start+start, s.Start+end)
	s.addSphinxPart(content.Start, func(sphinx *rst.Reader) { sphinx.AddRole(name, content) })
}

const roleCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+:"

// directiveAt reads the line that opens a directive, or returns nil.
func (p *Page) directiveAt(start int) *rst.Node {
	at := p.place(start, scan.LineEnd(p.Text.Value, start))
	name, argument, closed := strings.Cut(strings.TrimLeft(at.Value(), "`~: "), "}")
	if !closed || len(name) < 2 || name[0] != '{' || strings.Trim(name[1:], roleCharacters) != "" {
		return nil
	}
	span := scan.TrimSpan(p.Text.Value, at.End-len(argument), at.End)
	return &rst.Node{Kind: rst.Directive, Name: strings.ToLower(name[1:]), At: at, Argument: p.place(span.Start, span.End)}
}

// addContainer notes a directive whose content is read as part of the page.
func (r *Reader) addContainer(start int) {
	r.addSphinxPart(start, func(sphinx *rst.Reader) {
		if n := r.directiveAt(start); n != nil {
			n.Options, _ = directiveOptions(r.Text, min(n.At.End+1, len(r.Text.Value)))
			sphinx.AddDirective(n, func() {})
		}
	})
}

func (r *Reader) addFence(sphinx *rst.Reader, fence *Fence) {
	first := len(sphinx.Nodes)
	switch n := r.directiveAt(fence.Span.Start); {
	case n == nil:
	case n.Name == "eval-rst":
		sphinx.Read(fence.Code)
		for _, nested := range sphinx.Nodes[first:] {
			if nested.At.Path() == n.At.Path() {
				nested.Prefix = fence.Prefix + nested.Prefix
			}
		}
	case n.Name == "include": // one that was expanded is no longer here
		n.Options, _ = directiveOptions(fence.Code, 0)
		if sought := r.Sought[n.Path()]; sought != nil {
			sphinx.Sought[n.Path()], sphinx.Unchecked = sought, cmp.Or(sphinx.Unchecked, rst.MissingInclude)
		} else if !n.Has("literal", "code") {
			sphinx.Unchecked = rst.UnreadInclude
		}
	default:
		var start int
		n.Options, start = directiveOptions(fence.Code, 0)
		if code := fence.Code.Value; !scan.IsBlank(code[start:]) {
			n.Content, n.Prefix = fence.Code.Slice(scan.LineStart(code, scan.SkipSpace(code, start)), len(code)), fence.Prefix
			if rst.HoldsMarkup(n.Name) && (strings.Contains(code, ")=") || strings.Contains(code[start:], ":name:")) {
				sphinx.Unchecked = "a directive holds Markdown that is not read"
			}
		}
		sphinx.AddDirective(n, func() {})
	}
	fence.Nodes = sphinx.Nodes[first:]
}

// directiveOptions reads ":name: value" lines, or "name: value" between "---" lines, from an offset
// on, and returns where they end. A value that takes more of YAML than one line is left empty.
func directiveOptions(text *source.Text, start int) (options []rst.Option, end int) {
	src := text.Value
	content := func(at int) diag.Span {
		span := scan.TrimSpan(src, at, scan.LineEnd(src, at))
		span.Start = span.End - len(strings.TrimLeft(src[span.Start:span.End], "> \t"))
		return span
	}
	fenced := strings.HasPrefix(src[content(start).Start:], "---")
	for end = start; end < len(src); end = min(scan.LineEnd(src, end)+1, len(src)) {
		span := content(end)
		line, marked := strings.CutPrefix(src[span.Start:span.End], ":")
		if fenced && end > start && (strings.HasPrefix(line, "---") || scan.FenceMarks(src[span.Start:span.End]) != "") {
			return options, min(scan.LineEnd(src, end)+1, len(src))
		}
		name, value, isOption := strings.Cut(line, ":")
		if !fenced && (!marked || name == "") {
			break
		}
		if isOption {
			at := scan.TrimSpan(src, span.End-len(value), span.End)
			options = append(options, rst.Option{Name: name, Value: scalar(src[at.Start:at.End]), At: source.Place{In: text, Start: at.Start, End: at.End}})
		}
	}
	return options, end
}

func scalar(written string) string {
	switch first := scan.ByteAt(written, 0); {
	case first == '|' || first == '>' && len(written) <= len(">-"):
		return ""
	case first != '"' && first != '\'' || len(written) < 2 || written[len(written)-1] != first:
		return written
	case first == '\'':
		return strings.ReplaceAll(written[1:len(written)-1], "''", "'")
	}
	value, _ := strconv.Unquote(written)
	return value
}
