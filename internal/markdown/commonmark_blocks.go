package markdown

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"nbcheck/internal/diag"
	"nbcheck/internal/markdown/scan"
)

// This file has the block parsers that stand in for goldmark's, or add a dialect's own blocks. They hand
// spans of the page to the reader, which they find in goldmark's context.

// ownBlock is what our nodes share. Nothing tells them apart by kind.
type ownBlock struct{ ast.BaseBlock }

func (*ownBlock) Kind() ast.NodeKind { return ast.KindDocument }
func (*ownBlock) Dump([]byte, int)   {}
func (*ownBlock) IsRaw() bool        { return true }

// ownParser is what our block parsers share.
type ownParser struct{}

func (ownParser) Close(ast.Node, text.Reader, parser.Context) {}
func (ownParser) CanInterruptParagraph() bool                 { return true }
func (ownParser) CanAcceptIndentedLine() bool                 { return false }

// peeked is the rest of the line that goldmark is at.
type peeked struct {
	text   string // without indentation or line end
	start  int
	indent int // in columns
}

func peek(lines text.Reader, pc parser.Context) peeked {
	line, segment := lines.PeekLine()
	indent, _ := util.IndentWidth(line, lines.LineOffset())
	src := readerOf(pc).Working
	span := scan.TrimSpan(src, segment.Start, segment.Stop)
	return peeked{text: src[span.Start:span.End], start: span.Start, indent: indent}
}

func (p peeked) end() int { return p.start + len(p.text) }

// unindent consumes up to a number of columns of white space.
func unindent(lines text.Reader, columns int) {
	line, _ := lines.PeekLine()
	indent, _ := util.IndentWidth(line, lines.LineOffset())
	columns = min(columns, indent)
	if columns > 0 {
		lines.AdvanceAndSetPadding(util.IndentPosition(line, lines.LineOffset(), columns))
	}
}

type fenceNode struct {
	ownBlock
	span   diag.Span
	marks  string
	indent int
	code   []CodeLine

	inColons bool
}

// fenceParser stands in for goldmark's, which keeps no position for the marks. It also reads
// MyST's colon fences that hold code.
type fenceParser struct{ ownParser }

func (fenceParser) Trigger() []byte { return []byte("`~:") }

func (fenceParser) Open(_ ast.Node, lines text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line := peek(lines, pc)
	marks := scan.FenceMarks(line.text)
	if marks == "" || marks[0] == '`' && strings.Contains(line.text[len(marks):], "`") {
		return nil, parser.NoChildren
	}
	node := &fenceNode{span: diag.Span{Start: line.start, End: line.end()}, marks: marks, indent: line.indent}
	node.inColons = marks[0] == ':' || readerOf(pc).colons != ""
	return node, parser.NoChildren
}

func (fenceParser) Continue(node ast.Node, lines text.Reader, pc parser.Context) parser.State {
	fence, line, r := node.(*fenceNode), peek(lines, pc), readerOf(pc)
	defer lines.AdvanceToEOL()
	if (line.indent < scan.TabWidth || r.syntax.mdx) && closes(line.text, fence.marks) {
		fence.span.End = line.end()
		return parser.Close
	}
	unindent(lines, fence.indent)
	_, segment := lines.PeekLine()
	fence.span.End = scan.LineEnd(r.Working, segment.Start)
	fence.code = append(fence.code, CodeLine{diag.Span{Start: segment.Start, End: fence.span.End}, segment.Padding})
	return parser.Continue | parser.NoChildren
}

// proseDirectives are the MyST directives, of Sphinx and its common extensions, that hold Markdown.
var proseDirectives = []string{
	"admonition", "aside", "attention", "card", "card-carousel", "caution", "container", "danger", "deprecated",
	"div", "dropdown", "epigraph", "error", "exercise", "figure", "figure-md", "glossary", "grid", "grid-item",
	"grid-item-card", "group-tab", "hint", "important", "list-table", "margin", "note", "only", "proof",
	"pull-quote", "seealso", "sidebar", "solution", "tab", "tab-item", "tab-set", "tab-set-code", "tabbed", "table",
	"tabs", "tip", "todo", "toggle", "topic", "versionadded", "versionchanged", "warning",
}

// codeDirectives hold no Markdown, even in a colon fence.
var codeDirectives = []string{
	"code", "code-block", "code-cell", "eval-rst", "include", "literalinclude", "math", "mermaid", "raw", "sourcecode",
	"toctree", "doctest", "testsetup", "testcleanup", "testcode", "testoutput",
}

type directiveNode struct {
	ownBlock
	marks  string
	indent int
}

// directiveParser reads fences that hold Markdown. A line of colons, which opens or closes a div,
// an admonition or a directive, only has to stand apart from the prose around it.
type directiveParser struct{ ownParser }

func (directiveParser) Trigger() []byte { return []byte("`~:") }

func (directiveParser) Open(parent ast.Node, lines text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, r := peek(lines, pc), readerOf(pc)
	marks := scan.FenceMarks(line.text)
	if marks == "" {
		return nil, parser.NoChildren
	}
	info := strings.TrimSpace(line.text[len(marks):])
	name := ""
	if rest, braced := strings.CutPrefix(info, "{"); braced {
		name, _, _ = strings.Cut(rest, "}")
	}
	holdsProse := slices.Contains(proseDirectives, name) || strings.HasPrefix(name, "prf:") || info == "mdx-code-block"
	switch {
	case marks[0] == ':' && !slices.Contains(codeDirectives, name):
		if r.colons == "" && info != "" && parent.Parent() == nil {
			r.colons = marks
		} else if closes(line.text, r.colons) && line.start-scan.LineStart(r.Working, line.start) < scan.TabWidth {
			r.colons = ""
		}
		if r.syntax.attributes {
			r.AddAnchor(attributeID(name), false)
		}
		r.AddDocumented(diag.Span{Start: line.start, End: line.end()}) // the page may be checked without its site
		r.AddProse(InParagraph, diag.Span{Start: line.start, End: line.end()})
		r.addContainer(line.start)
		lines.AdvanceToEOL()
		return &directiveNode{}, parser.NoChildren
	case holdsProse:
		r.addContainer(line.start)
		lines.AdvanceToEOL()
		return &directiveNode{marks: marks, indent: line.indent}, parser.HasChildren
	}
	return nil, parser.NoChildren
}

func (directiveParser) Continue(node ast.Node, lines text.Reader, pc parser.Context) parser.State {
	directive, line := node.(*directiveNode), peek(lines, pc)
	if directive.marks == "" {
		return parser.Close
	}
	if line.indent < scan.TabWidth && closes(line.text, directive.marks) {
		lines.AdvanceToEOL()
		return parser.Close
	}
	unindent(lines, directive.indent)
	return parser.Continue | parser.HasChildren
}

// indentedNode holds the lines that are indented by at least some columns.
type indentedNode struct {
	ownBlock
	indent int
}

// calloutParser reads blocks whose body is indented: footnotes, and MkDocs' admonitions, details and
// tabs, since a page written for MkDocs is often checked without its site.
type calloutParser struct{ ownParser }

func (calloutParser) Trigger() []byte { return []byte("!?=[") }

func (calloutParser) Open(_ ast.Node, lines text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, r := peek(lines, pc), readerOf(pc)
	if label, length := FootnoteLabel(line.text); length > 0 && r.syntax.footnotes {
		r.DefineFootnote(label)
		unindent(lines, line.indent)
		lines.Advance(scan.SkipBlanks(line.text, length))
		return &indentedNode{indent: scan.TabWidth}, parser.HasChildren
	}
	if _, ok := ParseCallout(line.text); ok {
		r.AddProse(InParagraph, diag.Span{Start: line.start, End: line.end()})
		lines.AdvanceToEOL()
		return &indentedNode{indent: scan.TabWidth}, parser.HasChildren
	}
	return nil, parser.NoChildren
}

func (calloutParser) Continue(node ast.Node, lines text.Reader, pc parser.Context) parser.State {
	line, indent := peek(lines, pc), node.(*indentedNode).indent
	if line.text != "" && line.indent < indent {
		return parser.Close
	}
	unindent(lines, indent)
	return parser.Continue | parser.HasChildren
}

// indentParser lets MDX's blocks stand at any indentation, which goldmark's parsers refuse.
type indentParser struct{ calloutParser }

func (indentParser) Trigger() []byte             { return nil }
func (indentParser) CanAcceptIndentedLine() bool { return true }

func (indentParser) Open(_ ast.Node, lines text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line := peek(lines, pc)
	startsBlock := scan.FenceMarks(line.text) != "" || strings.HasPrefix(line.text, "#") || strings.HasPrefix(line.text, "{/*")
	if line.indent < scan.TabWidth || line.text == "" || ast.IsParagraph(pc.LastOpenedBlock().Node) && !startsBlock {
		return nil, parser.NoChildren
	}
	unindent(lines, line.indent)
	return &indentedNode{indent: line.indent}, parser.HasChildren
}

func (p indentParser) Continue(node ast.Node, lines text.Reader, pc parser.Context) parser.State {
	switch pc.LastOpenedBlock().Node.(type) {
	case *fenceNode, *commentNode: // Only their own closers end them.
		unindent(lines, node.(*indentedNode).indent)
		return parser.Continue | parser.HasChildren
	}
	return p.calloutParser.Continue(node, lines, pc)
}

type commentNode struct {
	ownBlock
	end int
}

// commentParser reads an MDX comment that starts a line and runs past it, over any block.
type commentParser struct{ ownParser }

func (commentParser) Trigger() []byte { return []byte("{<") }

func (commentParser) Open(_ ast.Node, lines text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, r := peek(lines, pc), readerOf(pc)
	for _, marks := range [][2]string{{"{/*", "*/}"}, {"<!--", "-->"}} {
		if !strings.HasPrefix(line.text, marks[0]) {
			continue
		}
		if end := r.Closers.Find(line.start+len(marks[0]), marks[1]); end >= line.end() {
			end += len(marks[1])
			r.addComment(diag.Span{Start: line.start, End: end}, len(marks[0]), len(marks[1]))
			r.AddProse(InParagraph, diag.Span{Start: end, End: scan.LineEnd(r.Working, end)})
			return &commentNode{end: end}, parser.NoChildren
		}
	}
	return nil, parser.NoChildren
}

func (commentParser) Continue(node ast.Node, lines text.Reader, _ parser.Context) parser.State {
	if _, segment := lines.PeekLine(); segment.Start >= node.(*commentNode).end {
		return parser.Close
	}
	lines.AdvanceToEOL()
	return parser.Continue | parser.NoChildren
}
