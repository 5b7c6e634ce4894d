package python

import "strings"

// parser is a recursive descent over the tokens. Where CPython's grammar backtracks, it either
// looks ahead along the line, or reads an expression and then checks that it is a valid target.
type parser struct {
	*Module
	mode  Mode
	token token // the current one
	index int
	depth int
}

func parse(m *Module, mode Mode) *SyntaxError {
	l := lexer{src: m.Source, mode: mode, tokens: m.tokens, stacks: m.stacks}
	lexical := l.run()
	m.tokens, m.elision = l.tokens, l.elision
	p := &m.parser
	*p = parser{Module: m, mode: mode, token: m.tokens[0]}
	err := catch(func() {
		m.Body = p.start(Block)
		if mode&elided != 0 {
			p.strayClause()
		}
		for !p.at(tEnd) {
			p.statement(m.Body)
		}
		m.Body.End = int32(len(m.Source))
	})
	if err != nil && mode&elided != 0 && p.atEnd() && (err.Start >= int(p.token.start) || strings.HasPrefix(err.Message, "expected")) {
		m.elision = unfinished
		return nil
	}
	// An open bracket explains whatever goes wrong after it.
	if lexical != nil && (p.at(tError) || lexical.Start <= err.Start) {
		return lexical
	}
	return err
}

func (p *parser) at(kind tokenKind) bool { return p.token.kind == kind }

func (p *parser) text() string { return p.Source[p.token.start:p.token.end] }

func (p *parser) atSoftKeyword(word string) bool { return p.at(tName) && p.text() == word }

// peek returns the kind of the token after the current one.
func (p *parser) peek() tokenKind { return p.tokens[min(p.index+1, len(p.tokens)-1)].kind }

// advance must not be called at the last token, which no rule accepts.
func (p *parser) advance() {
	p.index++
	p.token = p.tokens[p.index]
}

func (p *parser) accept(kind tokenKind) bool {
	if p.token.kind != kind {
		return false
	}
	p.advance()
	return true
}

func (p *parser) expect(kind tokenKind, spelling string) {
	if !p.accept(kind) {
		p.fail("expected '%s'", spelling)
	}
}

// closeBracket expects the end of a list of items.
func (p *parser) closeBracket(kind tokenKind) {
	if p.token.kind.startsExpression() {
		p.fail("invalid syntax. Perhaps you forgot a comma?")
	}
	if !p.accept(kind) {
		p.unexpected()
	}
}

func (p *parser) fail(format string, args ...any) {
	fail(int(p.token.start), int(p.token.end), format, args...)
}

func (p *parser) unexpected() {
	switch text := p.text(); {
	case p.at(tIndent):
		p.fail("unexpected indent")
	case p.at(tNewline), p.at(tDedent), p.at(tEnd):
		p.fail("invalid syntax: the line ends too early")
	case p.token.kind.isString() || strings.Contains(text, "\n"):
		p.fail("invalid syntax")
	default:
		p.fail("invalid syntax: unexpected `%.40s`", text)
	}
}

// start makes a node that begins at the current token.
func (p *parser) start(kind Kind) *Node {
	n := p.nodes.Next()
	*n = Node{Kind: kind, Start: p.token.start, End: p.token.end}
	return n
}

// take makes a node of the current token, and moves past it.
func (p *parser) take(kind Kind) *Node {
	n := p.start(kind)
	n.Flags = p.token.flags
	p.advance()
	return n
}

// wrap makes a node whose first child has already been read.
func (p *parser) wrap(kind Kind, first *Node) *Node {
	n := p.start(kind)
	n.Start = first.Start
	n.add(first)
	return n
}

// finish ends a node at the last token that was read.
func (p *parser) finish(n *Node) *Node {
	n.End = p.tokens[p.index-1].end
	return n
}

// finishWith ends a node with its last child.
func (p *parser) finishWith(n, last *Node) *Node {
	n.add(last)
	return p.finish(n)
}

// word reads a name as a Name or an Identifier.
func (p *parser) word(kind Kind) *Node {
	if !p.at(tName) {
		p.unexpected()
	}
	return p.take(kind)
}

// descend counts one more level of the tree; the caller restores p.depth.
func (p *parser) descend() {
	p.depth++
	if p.depth > maxDepth {
		p.fail("the expression is too deeply nested: the limit is %d levels", maxDepth)
	}
}
