package python

// rule is a method of the parser that reads one node.
type rule func(*parser) *Node

// tupleOf reads one item, or a tuple of them that has no parentheses.
func (p *parser) tupleOf(item rule) *Node {
	first := item(p)
	if !p.at(tComma) {
		return first
	}
	n := p.wrap(Tuple, first)
	for p.accept(tComma) && p.token.kind.startsExpression() {
		n.add(item(p))
	}
	return p.finish(n)
}

// starredOr reads *operand, or else what the rule reads.
func (p *parser) starredOr(otherwise rule) *Node {
	if !p.at(tStar) {
		return otherwise(p)
	}
	n := p.take(Starred)
	return p.finishWith(n, p.operation())
}

func (p *parser) expressions() *Node {
	return p.tupleOf(func(p *parser) *Node { return p.starredOr((*parser).expression) })
}

func (p *parser) yield() *Node {
	n := p.take(Yield)
	if p.accept(tFrom) {
		n.Kind = YieldFrom
		n.add(p.expression())
	} else if p.token.kind.startsExpression() {
		n.add(p.expressions())
	}
	return p.finish(n)
}

func (p *parser) namedExpression() *Node {
	if p.at(tName) && p.peek() == tWalrus {
		n := p.wrap(Walrus, p.boundName())
		p.advance()
		return p.finishWith(n, p.expression())
	}
	n := p.expression()
	if p.at(tWalrus) {
		failAt(n, "cannot use assignment expressions with %s", p.describe(n))
	}
	return n
}

func (p *parser) expression() *Node {
	p.descend()
	var n *Node
	if p.token.kind.isWholeAtom() && p.peek().endsExpression() {
		n = p.atom() // as most are, and no level of precedence has anything to add
	} else if p.at(tLambda) {
		n = p.take(Lambda)
		if !p.at(tFormatSpec) {
			n.add(p.parameters(tColon))
		}
		if p.at(tFormatSpec) {
			failAt(n, "f-string: lambda expressions are not allowed without parentheses")
		}
		p.expect(tColon, ":")
		p.finishWith(n, p.expression())
	} else {
		n = p.conditional()
	}
	p.depth--
	return n
}

func (p *parser) conditional() *Node {
	value := p.logical()
	if !p.accept(tIf) {
		return value
	}
	n := p.wrap(Conditional, value)
	n.add(p.logical())
	if !p.accept(tElse) {
		failAt(p.finish(n), "expected 'else' after 'if' expression")
	}
	return p.finishWith(n, p.expression())
}

func (p *parser) logical() *Node {
	first := p.negation()
	if !p.at(tAnd) && !p.at(tOr) {
		return first
	}
	n := p.wrap(Logical, first)
	for p.accept(tAnd) || p.accept(tOr) {
		n.add(p.negation())
	}
	return p.finish(n)
}

func (p *parser) negation() *Node {
	if !p.at(tNot) {
		return p.comparison()
	}
	n := p.take(Operation)
	for p.accept(tNot) {
	}
	return p.finishWith(n, p.comparison())
}

func (p *parser) comparison() *Node {
	first := p.operation()
	if !p.acceptComparator() {
		return first
	}
	n := p.wrap(Comparison, first)
	for more := true; more; more = p.acceptComparator() {
		n.add(p.operation())
	}
	return p.finish(n)
}

func (p *parser) acceptComparator() bool {
	switch p.token.kind {
	case tCompare, tIn:
	case tIs:
		if p.peek() == tNot {
			p.advance()
		}
	case tNot:
		if p.peek() != tIn {
			return false
		}
		p.advance()
	default:
		return false
	}
	p.advance()
	return true
}

// operation reads operands joined by arithmetic and bitwise operators.
func (p *parser) operation() *Node {
	first := p.operand()
	if !p.token.kind.isBinary() {
		return first
	}
	n := p.wrap(Operation, first)
	for p.token.kind.isBinary() {
		p.advance()
		n.add(p.operand())
	}
	return p.finish(n)
}

func (p *parser) operand() *Node {
	switch p.token.kind {
	case tPlus, tMinus, tTilde:
		n := p.take(Operation)
		for p.accept(tPlus) || p.accept(tMinus) || p.accept(tTilde) {
		}
		return p.finishWith(n, p.operand())
	case tAwait:
		n := p.take(Await)
		return p.finishWith(n, p.primary())
	}
	return p.primary()
}

// primary reads an atom with its attributes, calls and subscripts.
func (p *parser) primary() *Node {
	n, depth := p.atom(), p.depth
	for {
		switch p.token.kind {
		case tDot:
			n = p.attribute(n)
		case tLeftParen:
			n = p.arguments(p.wrap(Call, n))
		case tLeftBracket:
			n = p.subscript(n)
		default:
			p.depth = depth
			return n
		}
		p.descend()
	}
}

func (p *parser) attribute(of *Node) *Node {
	p.advance()
	return p.finishWith(p.wrap(Attribute, of), p.word(Identifier))
}

func (p *parser) subscript(of *Node) *Node {
	p.advance()
	n := p.wrap(Subscript, of)
	for {
		n.add(p.subscriptItem())
		if !p.accept(tComma) || p.at(tRightBracket) {
			break
		}
	}
	p.closeBracket(tRightBracket)
	return p.finish(n)
}

// subscriptItem reads one of a subscript's indexes.
func (p *parser) subscriptItem() *Node {
	var n *Node
	switch {
	case p.at(tStar):
		return p.unpacked(Starred)
	case p.at(tColon):
		n = p.start(Slice)
	default:
		lower := p.namedExpression()
		if !p.at(tColon) || isBareWalrus(lower) {
			return lower
		}
		n = p.wrap(Slice, lower)
	}
	for colons := 0; colons < 2 && p.accept(tColon); colons++ {
		if p.token.kind.startsExpression() {
			n.add(p.expression())
		}
	}
	return p.finish(n)
}

func isBareWalrus(n *Node) bool { return n.Kind == Walrus && !n.Is(Parenthesized) }

func (p *parser) unpacked(kind Kind) *Node {
	n := p.take(kind)
	return p.finishWith(n, p.expression())
}

// arguments adds a parenthesized list to a Call or a class's Arguments.
func (p *parser) arguments(n *Node) *Node {
	p.advance()
	var keywords distinct
	mapping := false
	for first := true; !p.at(tRightParen); first = false {
		switch {
		case p.at(tStar) && mapping:
			p.fail("iterable argument unpacking follows keyword argument unpacking")
		case p.at(tStar):
			n.add(p.orGenerator(p.unpacked(Starred), first && n.Kind == Call))
		case p.at(tDoubleStar):
			mapping = true
			n.add(p.unpacked(DoubleStarred))
		case p.at(tName) && p.peek() == tAssign:
			n.add(p.keyword(&keywords, "keyword argument repeated: %s", (*parser).expression))
		default:
			argument := p.positional(first && n.Kind == Call)
			if mapping {
				failAt(argument, "positional argument follows keyword argument unpacking")
			} else if keywords.count > 0 {
				failAt(argument, "positional argument follows keyword argument")
			}
			n.add(argument)
		}
		if !p.accept(tComma) {
			break
		}
	}
	p.closeBracket(tRightParen)
	return p.finish(n)
}

func (p *parser) positional(mayBeGenerator bool) *Node {
	n := p.namedExpression()
	if p.at(tAssign) {
		failAt(n, `expression cannot contain assignment, perhaps you meant "=="?`)
	}
	return p.orGenerator(n, mayBeGenerator)
}

// orGenerator reads the clauses that make an argument the element of a generator, if any follow.
func (p *parser) orGenerator(n *Node, mayBeGenerator bool) *Node {
	if p.atClause() {
		n = p.finish(p.clauses(p.wrap(Generator, n)))
		if !mayBeGenerator || p.at(tComma) {
			failAt(n, "Generator expression must be parenthesized")
		}
	}
	return n
}

// keyword reads name=value in a call or a class pattern.
func (p *parser) keyword(seen *distinct, repeated string, value rule) *Node {
	name := p.take(Identifier)
	p.checkAssignable(name)
	if !seen.add(p.Text(name)) {
		failAt(name, repeated, p.Text(name))
	}
	p.advance()
	return p.finishWith(p.wrap(Keyword, name), value(p))
}
