package markdown

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"

	"nbcheck/internal/diag"
	"nbcheck/internal/include"
	"nbcheck/internal/source"
)

// maxMarks limits a page's "[", "<" and "|", each of which may take far more memory than a byte.
const maxMarks = 2_000_000

// masked stands in the working copy for each byte of something that was already dealt with.
const masked = '\x02'

// mask fills text by doubling, which is many times faster than a byte at a time.
func mask(text []byte) {
	for done := copy(text, string(masked)); done < len(text); {
		done += copy(text[done:], text[:done])
	}
}

// reader holds the state of one page's reading.
type reader struct {
	*Page
	src     string // Text.Value, masked in places
	syntax  syntax
	closers finder // searches Text.Value

	prose        []prose
	spare        spareLists
	sphinxParts  []sphinxPart
	definitions  map[string]*definition
	footnotes    map[string]int // index in Footnotes, by label
	usedNotes    int
	inTree       bool // the HTML being read is part of Python-Markdown's tree, under a markdown attribute
	tooDeep      bool
	underlined   ast.Node // the last paragraph that became a heading
	colons       string   // the marks of the outermost directive of colons that is open
	openBrackets int      // in MDX's module code
}

// prose is a run of inline content. It is scanned once every definition is known.
type prose struct {
	text  string
	start int
	kind  proseKind
	tab   *Tab   // whose title this is
	level int    // of a heading
	id    string // of a heading
}

type proseKind int

const (
	paragraph proseKind = iota
	heading
	tabTitle
	tableCell // a table's cell or a definition's term: like a heading, it may end in attributes
)

// Parse reads a page. A nil dialect is GitHub's.
func Parse(text *source.Text, d *Dialect) *Page {
	if d == nil {
		d = &Dialect{}
	}
	page := &Page{Text: text, Dialect: d}
	if page.refuseSize() {
		return page
	}
	page.Text = source.WithUnixLines(text)
	page.readFrontMatter()
	switch d.Flavor {
	case MkDocs:
		page.expandSnippets()
		newReader(page).readMkDocs()
	case Quarto:
		page.expandQuartoIncludes()
		newReader(page).readCommonMark()
	case MyST:
		page.expandMySTIncludes()
		r := newReader(page)
		r.readCommonMark()
		r.readSphinx()
	default:
		newReader(page).readCommonMark()
		page.findIncluded()
	}
	return page
}

var cellDialect = &Dialect{Flavor: Jupyter}

// ParseCell reads a notebook's Markdown cell.
func ParseCell(text *source.Text) *Page { return Parse(text, cellDialect) }

// refuseSize reports a text that is past a limit.
func (p *Page) refuseSize() bool {
	count := func(mark string) int { return strings.Count(p.Text.Value, mark) }
	limit := include.PassedLimit(p.Text.Value)
	if limit == "" && len(p.Text.Value) > maxMarks && count("[")+count("<")+count("|") > maxMarks {
		limit = fmt.Sprintf("%d brackets, tags and table cells", maxMarks)
	}
	if limit != "" {
		p.generated("the page is too large to read")
		p.Problems.Findings = append(p.Problems.Findings, include.TooLarge(p.path(), limit))
	}
	return limit != ""
}

func (p *Page) path() string {
	file, _ := p.Text.Origin(0)
	return file.Path()
}

// MayAnchor is a cheap test of whether a text can hold an id.
func MayAnchor(text string) bool {
	for line := range strings.Lines(text) {
		line = strings.Trim(line, "> \t\n")
		if line != "" && strings.Trim(line, "=-") == "" {
			return true
		}
	}
	return strings.Contains(text, "# ") || strings.Contains(text, "#\t") || strings.Contains(text, "<") && mayHoldFacts(text)
}

func newReader(page *Page) *reader {
	return &reader{Page: page, src: page.Text.Value, syntax: syntaxOf(page.Dialect), closers: finder{text: page.Text.Value}}
}

// finish scans the prose and puts every list in reading order.
func (r *reader) finish() {
	r.Links = slices.Grow(r.Links, strings.Count(r.src, "]("))
	headings := 0
	for i := range r.prose {
		if r.prose[i].kind == heading {
			headings++
		}
	}
	r.Headings = slices.Grow(r.Headings, headings)
	for _, p := range r.prose {
		r.scan(p)
	}
	r.sort()
}

func (r *reader) sort() {
	slices.SortFunc(r.Tables, func(a, b Table) int { return a.Span.Start - b.Span.Start })
	slices.SortStableFunc(r.Links, func(a, b Link) int { return a.Span.Start - b.Span.Start })
	slices.SortFunc(r.Comments, func(a, b Comment) int { return a.Span.Start - b.Span.Start })
	slices.SortFunc(r.Headings, func(a, b Heading) int { return a.Span.Start - b.Span.Start })
}

func (p *Page) report(rule diag.Rule, at int, format string, args ...any) {
	p.Problems.Findings = append(p.Problems.Findings, diag.Findingf(rule, p.Text.Locate(at, at), "", format, args...))
}

func (p *Page) unchecked(at diag.Location, what, reason string) {
	p.Problems.Unchecked = append(p.Problems.Unchecked, diag.UncheckedAt(at, what, reason))
}

// generated notes the first reason why the built page may have more ids.
func (p *Page) generated(reason string) { p.Generated = cmp.Or(p.Generated, reason) }

// refuseNesting reports, once, that the container at an offset is past the limit.
func (r *reader) refuseNesting(at int) {
	if !r.tooDeep {
		r.tooDeep = true
		r.generated("the page is nested too deeply to read")
		r.Problems.Findings = append(r.Problems.Findings, include.TooDeep(r.Text.Locate(at, at)))
	}
}

// join returns the text from the first line to the last, with the quote marks between them blanked.
func (r *reader) join(lines []diag.Span) string {
	start := lines[0].Start
	text := r.src[start:lines[len(lines)-1].End]
	var blanked []byte
	for i := 1; i < len(lines); i++ {
		for at := lines[i-1].End; at < lines[i].Start; at++ {
			if !isSpace(r.src[at]) {
				if blanked == nil {
					blanked = []byte(text)
				}
				blanked[at-start] = ' '
			}
		}
	}
	if blanked != nil {
		return string(blanked)
	}
	return text
}

func (r *reader) addProse(kind proseKind, span diag.Span) {
	r.prose = append(r.prose, prose{text: r.src[span.Start:span.End], start: span.Start, kind: kind})
}

func (r *reader) addComment(span diag.Span, opener, closer int) {
	r.Comments = append(r.Comments, Comment{Span: span, Text: r.Text.Slice(span.Start+opener, span.End-closer)})
}

func (r *reader) addAnchor(id string, raw bool) {
	if id != "" {
		r.Anchors = append(r.Anchors, Anchor{ID: id, Raw: raw})
	}
}
