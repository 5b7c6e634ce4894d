package markdown

import (
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"nbcheck/internal/diag"
	"nbcheck/internal/include"
	"nbcheck/internal/markdown/scan"
)

// goldmark finds the blocks of every dialect but MkDocs'. It is given no inline parser, as the scanner
// in inline.go keeps positions that goldmark drops, and needs no tree.

var (
	commonMarkBlocks = sync.OnceValue(func() parser.Parser {
		return blockParser(parser.NewCodeBlockParser(), parser.NewHTMLBlockParser())
	})
	// MDX has no indented code, and what stands between its tags is Markdown.
	mdxBlocks = sync.OnceValue(func() parser.Parser {
		return blockParser(shallow{indentParser{}}, commentParser{})
	})
	readerKey = parser.NewContextKey()
)

// blockParser leaves out goldmark's inline parsers and link definitions, which keep no position
// for a link's target.
func blockParser(indented, markup parser.BlockParser) parser.Parser {
	var parsers []util.PrioritizedValue
	for priority, p := range []parser.BlockParser{
		underlineParser{parser.NewSetextHeadingParser()}, parser.NewThematicBreakParser(),
		shallow{parser.NewListParser()}, parser.NewListItemParser(), indented,
		parser.NewATXHeadingParser(), shallow{directiveParser{}}, fenceParser{}, shallow{calloutParser{}},
		shallow{parser.NewBlockquoteParser()}, markup, percentParser{}, paragraphParser{parser.NewParagraphParser()},
	} {
		parsers = append(parsers, util.Prioritized(p, priority))
	}
	return parser.NewParser(parser.WithBlockParsers(parsers...))
}

// shallow stops a container from opening past the nesting limit.
type shallow struct{ parser.BlockParser }

func (s shallow) Open(parent ast.Node, lines text.Reader, pc parser.Context) (ast.Node, parser.State) {
	// A list is two of goldmark's blocks.
	if len(pc.OpenedBlocks()) > 2*include.MaxNesting {
		_, segment := lines.PeekLine()
		readerOf(pc).RefuseNesting(segment.Start)
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, lines, pc)
}

// paragraphNode replaces a finished paragraph, whose every byte goldmark would search for inlines.
type paragraphNode struct{ ownBlock }

type paragraphParser struct{ parser.BlockParser }

func (paragraphParser) Close(node ast.Node, _ text.Reader, pc parser.Context) {
	if node == readerOf(pc).underlined {
		return
	}
	raw := &paragraphNode{}
	raw.SetLines(node.Lines())
	node.Parent().ReplaceChild(node.Parent(), node, raw)
}

// underlineParser notes the paragraph that goldmark still needs, to make a heading of it.
type underlineParser struct{ parser.BlockParser }

func (u underlineParser) Open(parent ast.Node, lines text.Reader, pc parser.Context) (ast.Node, parser.State) {
	node, state := u.BlockParser.Open(parent, lines, pc)
	if node != nil {
		readerOf(pc).underlined = pc.LastOpenedBlock().Node
	}
	return node, state
}

func readerOf(pc parser.Context) *Reader { return pc.Get(readerKey).(*Reader) }

// ReadCommonMark reads the page's blocks, and then its prose.
func (r *Reader) ReadCommonMark() {
	blocks := commonMarkBlocks
	if r.syntax.mdx {
		blocks = mdxBlocks
	}
	if r.Dialect.Flavor == Hugo || r.Dialect.Flavor == Quarto {
		r.takeShortcodes()
	} else if r.Dialect.Liquid {
		r.takeLiquidBlocks()
	}
	pc := parser.NewContext()
	pc.Set(readerKey, r)
	lines := text.NewReader(util.StringToReadOnlyBytes(r.Working))
	lines.Advance(r.Body)
	r.collect(blocks().Parse(lines, parser.WithContext(pc)))
	r.Finish()
}

func (r *Reader) collect(parent ast.Node) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *paragraphNode:
			r.readParagraph(r.linesOf(node))
		case *ast.Heading:
			p := Prose{Start: node.Pos(), Kind: InHeading, Level: node.Level}
			if lines := r.readDefinitions(r.linesOf(node)); len(lines) > 0 {
				p.Value, p.Start = r.Join(lines), lines[0].Start
			}
			r.Runs = append(r.Runs, p)
		case *ast.HTMLBlock:
			if node.HasClosure() {
				node.Lines().Append(node.ClosureLine)
			}
			lines := r.linesOf(node)
			r.ReadHTML(r.Join(lines), lines[0].Start)
			r.countFencesIn(node, lines)
		case *ast.CodeBlock:
			r.CountIndented(node.Lines().At(0).Start)
		case *percentNode:
			r.Comments = append(r.Comments, Comment{Span: node.span, Text: node.text.Text()})
		case *fenceNode:
			fence := r.NewFence(node.span, node.code)
			fence.Nested = node.inColons || parent.Parent() != nil
			r.Fences = append(r.Fences, fence)
			r.evalDirective(&fence)
		default:
			r.collect(node)
		}
	}
}

// countFencesIn accounts for the fences that an HTML block swallows. Those in a comment are hidden on purpose.
func (r *Reader) countFencesIn(block *ast.HTMLBlock, lines []diag.Span) {
	for _, line := range lines {
		text := r.Working[line.Start:line.End]
		if marks := scan.FenceMarks(text); marks != "" && marks[0] != ':' && text != marks && block.HTMLBlockType != ast.HTMLBlockType2 {
			r.Unchecked(r.Text.Locate(line.Start, line.Start), "block", "CommonMark takes it for part of the HTML above it; put a blank line between them")
		}
	}
}

// CountIndented accounts for an indented code block.
func (p *Page) CountIndented(at int) {
	p.Unchecked(p.Text.Locate(at, at), "indented block", "it names no language")
}

func (r *Reader) linesOf(node ast.Node) []diag.Span {
	segments := node.Lines()
	lines := make([]diag.Span, segments.Len())
	for i := range lines {
		lines[i] = scan.TrimSpan(r.Working, segments.At(i).Start, segments.At(i).Stop)
	}
	return lines
}

// readParagraph splits goldmark's paragraph into definitions, prose and a table.
func (r *Reader) readParagraph(lines []diag.Span) {
	lines = r.readDefinitions(lines)
	if len(lines) == 0 {
		return
	}
	if r.syntax.mdx && (r.skipTemplate(lines) || r.readModuleCode(lines)) {
		return
	}
	for i := 1; i < len(lines); i++ {
		if r.StartsTable(lines[i-1], lines[i]) {
			r.ReadTable(lines[i-1:])
			lines = lines[:i-1]
		}
	}
	if len(lines) > 0 {
		r.Runs = append(r.Runs, Prose{Value: r.Join(lines), Start: lines[0].Start})
	}
}
