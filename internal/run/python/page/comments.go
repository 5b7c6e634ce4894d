package page

import (
	"slices"
	"sort"
	"strings"

	"nbcheck/internal/notebook"
	"nbcheck/internal/python"
)

const claimSign = "#>"

// claim is what a block says that one of its statements prints: a run of `#>` comments, or the
// string that pytest-examples writes in their place for a long output.
type claim struct {
	block *notebook.Block
	index int // of the block
	want  string

	start, end int    // its whole lines in the block
	lead       string // what precedes it on its first line: an indent, or the statement itself
	indent     string // for further lines
	quotes     string // of a string

	first, last int  // the statement's lines; 0 if no statement is above it
	expression  bool // the statement has a value
	deferred    bool // it is in a function, which may be called later or never
	handles     bool // it is in an `except` block

	choice, branch int32 // where the innermost `if` or `match` around it ends, and its branch of that; 0 if none
}

// readClaims finds a block's claims, in order.
func readClaims(block *notebook.Block) []*claim {
	code := block.Code.Value
	if !strings.Contains(code, claimSign) && !strings.Contains(code, `"""`) && !strings.Contains(code, "'''") {
		return nil
	}
	tree, fault := python.Parse(code, python.TopLevelAwait)
	if fault != nil {
		return nil // running it will say so
	}
	defer tree.Release()
	r := claimReader{block: block, code: code, tree: tree}
	r.walk(tree.Body)
	r.readComments()
	r.readStrings()
	slices.SortFunc(r.claims, func(a, b *claim) int { return a.start - b.start })
	return r.claims
}

type claimReader struct {
	block      *notebook.Block
	code       string
	tree       *python.Module
	statements []*python.Node // by where they start
	literals   []*python.Node // likewise
	claims     []*claim
}

func (r *claimReader) walk(node *python.Node) {
	if isStatement(node) {
		r.statements = append(r.statements, node)
	}
	if node.Kind == python.String || node.Kind == python.Interpolation {
		r.literals = append(r.literals, node)
		return
	}
	for child := range node.Children() {
		r.walk(child)
	}
}

func isStatement(node *python.Node) bool {
	return node.Parent != nil && slices.Contains([]python.Kind{python.Block, python.Else, python.Finally}, node.Parent.Kind)
}

func (r *claimReader) readComments() {
	var open *claim
	for at := 0; at < len(r.code); {
		sign := strings.IndexByte(r.code[at:], '#')
		if sign < 0 {
			return
		}
		sign += at
		if literal := lastBefore(r.literals, sign); literal != nil && sign < int(literal.End) {
			at = int(literal.End)
			continue
		}
		start, end := r.lineAround(sign)
		at = end
		text, found := strings.CutPrefix(strings.TrimSuffix(r.code[sign:end], "\n"), claimSign)
		if !found || strings.HasPrefix(text, ">") { // #>>> is a transcript that was commented out
			continue
		}
		lead := r.code[start:sign]
		if open == nil || open.end != start || strings.TrimSpace(lead) != "" || len(lead) < len(open.indent) {
			open = r.claimAt(start, lead, r.statementAbove(sign, lead))
		}
		open.want, open.end = open.want+strings.TrimPrefix(text, " ")+"\n", end
	}
}

// readStrings finds each string that stands, with its quotes on lines of their own, right under a print.
func (r *claimReader) readStrings() {
	for _, call := range r.statements {
		text := call.Next
		if call.Kind != python.Call || r.tree.Text(call.First) != "print" || text == nil || text.Kind != python.String {
			continue
		}
		start, _ := r.lineAround(int(text.Start))
		_, end := r.lineAround(int(text.End) - 1)
		lead := r.code[start:text.Start]
		quotes, rest, _ := strings.Cut(r.tree.Text(text), "\n")
		quotes = strings.TrimSpace(quotes)
		body, closed := strings.CutSuffix(rest, lead+quotes)
		if _, callEnd := r.lineAround(int(call.End) - 1); closed && callEnd == start && len(quotes) == 3 {
			c := r.claimAt(start, lead, call)
			c.want, c.end, c.quotes = dedent(body, lead), end, quotes
		}
	}
}

// statementAbove returns what a comment speaks of: the statement before it, or the loop or other
// compound statement around that if the comment is indented no further than it.
func (r *claimReader) statementAbove(sign int, lead string) *python.Node {
	statement := lastBefore(r.statements, sign)
	if strings.TrimSpace(lead) != "" {
		return statement
	}
	for outer := statement; outer != nil && int(outer.End) <= sign; outer = outer.Parent {
		if isStatement(outer) && len(r.indentOf(outer)) >= len(lead) {
			statement = outer
		}
	}
	return statement
}

func (r *claimReader) claimAt(start int, lead string, statement *python.Node) *claim {
	c := &claim{block: r.block, start: start, lead: lead, indent: lead}
	r.claims = append(r.claims, c)
	if statement == nil {
		return c
	}
	if strings.TrimSpace(lead) != "" {
		c.indent = r.indentOf(statement)
	}
	c.first, _ = r.block.Code.LineAt(int(statement.Start))
	c.last, _ = r.block.Code.LineAt(int(statement.End) - 1)
	c.expression = statement.Kind >= python.Name
	for outer := statement; outer != nil; outer = outer.Parent {
		c.deferred = c.deferred || outer.Kind == python.FunctionDef
		c.handles = c.handles || outer.Kind == python.Handler
		if around := outer.Parent; c.choice == 0 && around != nil && (around.Kind == python.If || around.Kind == python.Match) {
			c.choice, c.branch = around.End, outer.End
		}
	}
	return c
}

func (r *claimReader) indentOf(node *python.Node) string {
	start, end := r.lineAround(int(node.Start))
	return r.code[start : end-len(strings.TrimLeft(r.code[start:end], " \t"))]
}

func (r *claimReader) lineAround(offset int) (start, end int) {
	start, end = strings.LastIndexByte(r.code[:offset], '\n')+1, len(r.code)
	if length := strings.IndexByte(r.code[offset:], '\n'); length >= 0 {
		end = offset + length + 1
	}
	return start, end
}

func lastBefore(nodes []*python.Node, offset int) *python.Node {
	after := sort.Search(len(nodes), func(i int) bool { return int(nodes[i].Start) > offset })
	if after == 0 {
		return nil
	}
	return nodes[after-1]
}
