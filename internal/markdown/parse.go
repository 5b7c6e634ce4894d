package markdown

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"

	"nbcheck/internal/diag"
	"nbcheck/internal/include"
	"nbcheck/internal/markdown/scan"
	"nbcheck/internal/source"
)

// maxMarks limits a page's "[", "<" and "|", each of which may take far more memory than a byte.
const maxMarks = 2_000_000

// TemplateReason is why a page may have more ids, where a template engine fills it in.
const TemplateReason = "a template may add to the page"

// Reader holds the state of one page's reading. A reader of blocks hands it what it finds.
type Reader struct {
	*Page
	Working string      // Text.Value, masked in places
	Closers scan.Finder // searches Text.Value
	Runs    []Prose
	InTree  bool // the HTML being read is part of Python-Markdown's tree, under a markdown attribute

	syntax       syntax
	spare        spareLists
	sphinxParts  []sphinxPart
	definitions  map[string]*definition
	footnotes    map[string]int // index in Footnotes, by label
	usedNotes    int
	tooDeep      bool
	underlined   ast.Node // the last paragraph that became a heading
	colons       string   // the marks of the outermost directive of colons that is open
	openBrackets int      // in MDX's module code
	templateEnd  int      // of the last template literal in a JSX attribute
}

// Prose is a run of inline content. It is scanned once every definition is known.
type Prose struct {
	Value string
	Start int
	Kind  ProseKind
	Tab   *Tab   // whose title this is
	Level int    // of a heading
	ID    string // of a heading
}

// ProseKind is what a run stands in.
type ProseKind int

// The kinds.
const (
	InParagraph ProseKind = iota
	InHeading
	InTabTitle
	InTableCell // or a definition's term: like a heading, it may end in attributes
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
	switch {
	case d.ReadBlocks != nil:
		d.ReadBlocks(page)
	case d.Flavor == Quarto:
		page.expandQuartoIncludes()
		NewReader(page).ReadCommonMark()
	case d.Flavor == MyST:
		page.expandMySTIncludes()
		r := NewReader(page)
		r.ReadCommonMark()
		r.readSphinx()
	default:
		NewReader(page).ReadCommonMark()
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
		p.NoteGenerated("the page is too large to read")
		p.Problems.Findings = append(p.Problems.Findings, include.TooLarge(p.Path(), limit))
	}
	return limit != ""
}

// Path is that of the page's file.
func (p *Page) Path() string {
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

// NewReader starts on a page whose text is final.
func NewReader(page *Page) *Reader {
	return &Reader{Page: page, Working: page.Text.Value, syntax: syntaxOf(page.Dialect), Closers: scan.Finder{Text: page.Text.Value}}
}

// Finish scans the prose and puts every list in reading order.
func (r *Reader) Finish() {
	r.Links = slices.Grow(r.Links, strings.Count(r.Working, "]("))
	for _, p := range r.Runs {
		r.scan(p)
	}
	r.Sort()
}

// Sort puts the lists in reading order.
func (r *Reader) Sort() {
	slices.SortFunc(r.Tables, func(a, b Table) int { return a.Span.Start - b.Span.Start })
	slices.SortStableFunc(r.Links, func(a, b Link) int { return a.Span.Start - b.Span.Start })
	slices.SortFunc(r.Comments, func(a, b Comment) int { return a.Span.Start - b.Span.Start })
	slices.SortFunc(r.Headings, func(a, b Heading) int { return a.Span.Start - b.Span.Start })
}

func (p *Page) report(rule diag.Rule, at int, format string, args ...any) {
	p.Problems.Findings = append(p.Problems.Findings, diag.Findingf(rule, p.Text.Locate(at, at), "", format, args...))
}

// Unchecked counts something that no check can judge.
func (p *Page) Unchecked(at diag.Location, what, reason string) {
	p.Problems.Unchecked = append(p.Problems.Unchecked, diag.UncheckedAt(at, what, reason))
}

// NoteGenerated notes the first reason why the built page may have more ids.
func (p *Page) NoteGenerated(reason string) { p.AnchorsUnchecked = cmp.Or(p.AnchorsUnchecked, reason) }

// RefuseNesting reports, once, that the container at an offset is past the limit.
func (r *Reader) RefuseNesting(at int) {
	if !r.tooDeep {
		r.tooDeep = true
		r.NoteGenerated("the page is nested too deeply to read")
		r.Problems.Findings = append(r.Problems.Findings, include.TooDeep(r.Text.Locate(at, at)))
	}
}

// Join returns the text from the first line to the last, with the quote marks between them blanked.
func (r *Reader) Join(lines []diag.Span) string {
	start := lines[0].Start
	text := r.Working[start:lines[len(lines)-1].End]
	var blanked []byte
	for i := 1; i < len(lines); i++ {
		for at := lines[i-1].End; at < lines[i].Start; at++ {
			if !scan.IsSpace(r.Working[at]) {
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

// AddProse queues a span for the scanner.
func (r *Reader) AddProse(kind ProseKind, span diag.Span) {
	r.Runs = append(r.Runs, Prose{Value: r.Working[span.Start:span.End], Start: span.Start, Kind: kind})
}

func (r *Reader) addComment(span diag.Span, opener, closer int) {
	r.Comments = append(r.Comments, Comment{Span: span, Text: r.Text.Slice(span.Start+opener, span.End-closer)})
}

// AddAnchor notes an id, unless it is empty.
func (r *Reader) AddAnchor(id string, raw bool) {
	if id != "" {
		r.Anchors = append(r.Anchors, Anchor{ID: id, Raw: raw})
	}
}

// AddDocumented notes the identifier of a line such as `::: name`, and reports whether it has one.
func (r *Reader) AddDocumented(line diag.Span) bool {
	text := r.Working[line.Start:line.End]
	found := strings.HasPrefix(text, ":::") && !scan.IsBlank(strings.TrimLeft(text, ":"))
	if found {
		r.Documented = append(r.Documented, scan.TrimSpan(r.Working, line.Start+len(":::"), line.End))
	}
	return found
}
