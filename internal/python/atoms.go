package python

func (p *parser) atom() *Node {
	switch p.token.kind {
	case tName:
		return p.take(Name)
	case tNumber, tSingleton, tEllipsis:
		return p.take(Constant)
	case tLeftParen:
		return p.parenthesized()
	case tLeftBracket:
		n := p.take(List)
		if p.at(tRightBracket) {
			return p.closed(n, tRightBracket)
		}
		return p.display(n, p.item(), Comprehension, tRightBracket)
	case tLeftBrace:
		return p.braced()
	}
	if !p.token.kind.isString() {
		p.unexpected()
	}
	return p.strings()
}

func (p *parser) item() *Node { return p.starredOr((*parser).namedExpression) }

func (p *parser) closed(n *Node, bracket tokenKind) *Node {
	p.closeBracket(bracket)
	return p.finish(n)
}

// display reads the rest of a tuple, list or set, or of the comprehension that it turns out to be.
func (p *parser) display(n, first *Node, comprehension Kind, bracket tokenKind) *Node {
	n.add(first)
	if p.atClause() {
		n.Kind = comprehension
		return p.closed(p.clauses(n), bracket)
	}
	for p.accept(tComma) && !p.at(bracket) {
		n.add(p.item())
	}
	if p.atClause() {
		failAt(p.finish(n), "did you forget parentheses around the comprehension target?")
	}
	return p.closed(n, bracket)
}

func (p *parser) parenthesized() *Node {
	n := p.take(Tuple)
	switch {
	case p.at(tRightParen):
		p.closed(n, tRightParen)
	case p.at(tYield):
		n = p.yield()
		p.closeBracket(tRightParen)
	case p.at(tStar) && p.clauseFollows():
		p.display(n, p.unpacked(Starred), Generator, tRightParen)
	default:
		switch first := p.item(); {
		case !p.accept(tRightParen):
			p.display(n, first, Generator, tRightParen)
		case first.Kind == Starred:
			failAt(first, "cannot use starred expression here")
		default:
			n = first
		}
	}
	n.Flags |= Parenthesized
	return n
}

func (p *parser) braced() *Node {
	n := p.take(Dict)
	for !p.at(tRightBrace) {
		if n.First == nil && p.at(tDoubleStar) && p.clauseFollows() {
			n.add(p.unpacked(DoubleStarred))
		} else if p.at(tDoubleStar) {
			mapping := p.take(DoubleStarred)
			n.add(p.finishWith(mapping, p.operation()))
		} else {
			key := p.item()
			isKey := p.at(tColon) && key.Kind != Starred && !isBareWalrus(key)
			if !isKey && n.First == nil {
				n.Kind = Set
				return p.display(n, key, Comprehension, tRightBrace)
			} else if !isKey {
				failAt(key, "':' expected after dictionary key")
			}
			p.advance()
			n.add(key)
			n.add(p.expression())
		}
		if p.atClause() && (n.First == n.last || n.First.Kind != DoubleStarred && n.First.Next == n.last) {
			n.Kind = Comprehension
			return p.closed(p.clauses(n), tRightBrace)
		}
		if !p.accept(tComma) {
			break
		}
	}
	return p.closed(n, tRightBrace)
}

func (p *parser) atClause() bool { return p.at(tFor) || p.at(tAsync) }

// clauseFollows reports whether the rest of the open bracket has a `for`. What a generator or a
// dict comprehension unpacks may be any expression, whereas elsewhere it binds as tightly as `|`.
func (p *parser) clauseFollows() bool {
	depth := 0
	for _, t := range p.tokens[p.index:] {
		switch t.kind {
		case tLeftParen, tLeftBracket, tLeftBrace:
			depth++
		case tRightParen, tRightBracket, tRightBrace:
			depth--
		}
		if depth < 0 || depth == 0 && t.kind == tFor {
			break
		}
	}
	return depth == 0
}

func (p *parser) clauses(n *Node) *Node {
	for p.atClause() {
		clause := p.start(Clause)
		if p.accept(tAsync) {
			clause.Flags = Async
		}
		p.expect(tFor, "for")
		clause.add(p.loopTarget())
		for more := true; more; more = p.accept(tIf) {
			clause.add(p.logical())
		}
		n.add(p.finish(clause))
	}
	return n
}

// strings reads adjacent literals as one.
func (p *parser) strings() *Node {
	n, first := p.start(String), p.token.kind
	for kind := first; kind.isString(); kind = p.token.kind {
		if (kind == tTemplateStart) != (first == tTemplateStart) {
			p.fail("cannot mix t-string literals with string or bytes literals")
		}
		if (kind == tBytes) != (first == tBytes) {
			p.fail("cannot mix bytes and nonbytes literals")
		}
		p.advance()
		if kind == tFormatStart || kind == tTemplateStart {
			n.Kind = Interpolation
			for !p.accept(tFieldsEnd) {
				p.field(n)
			}
		}
	}
	return p.finish(n)
}

// field adds the expressions of one replacement field to its string.
func (p *parser) field(n *Node) {
	p.expect(tLeftBrace, "{")
	if !p.token.kind.startsExpression() && !p.at(tYield) {
		p.fail("f-string: valid expression required before '%s'", p.text())
	}
	n.add(p.value())
	p.accept(tAssign)
	if bang := p.token; p.accept(tBang) {
		if c := p.text(); p.token.start != bang.end || c != "s" && c != "r" && c != "a" {
			p.fail("f-string: invalid conversion character: expected 's', 'r', or 'a'")
		}
		p.advance()
	}
	if p.accept(tFormatSpec) {
		for p.at(tLeftBrace) {
			p.field(n)
		}
	}
	if !p.accept(tRightBrace) {
		p.fail("f-string: expecting '}'")
	}
}
