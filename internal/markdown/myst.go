package markdown

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"nbcheck/internal/diag"
	"nbcheck/internal/source"
)

type percentNode struct {
	ownBlock
	span diag.Span
	text source.Builder
}

// percentParser reads MyST's comments: a run of lines that start with "%".
type percentParser struct{ ownParser }

func (percentParser) Trigger() []byte { return []byte("%") }

func (p percentParser) Open(_ ast.Node, lines text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if readerOf(pc).Dialect.Flavor != MyST {
		return nil, parser.NoChildren
	}
	node := &percentNode{span: diag.Span{Start: peek(lines, pc).start}}
	p.Continue(node, lines, pc)
	return node, parser.NoChildren
}

func (percentParser) Continue(node ast.Node, lines text.Reader, pc parser.Context) parser.State {
	comment, line, page := node.(*percentNode), peek(lines, pc), readerOf(pc).Text
	if !strings.HasPrefix(line.text, "%") {
		return parser.Close
	}
	comment.span.End = line.end()
	comment.text.Copy(page, line.start+1, line.end())
	comment.text.Replace(page, line.end(), "\n")
	lines.AdvanceToEOL()
	return parser.Continue | parser.NoChildren
}
