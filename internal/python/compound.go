package python

// statement reads a compound statement, or a line of simple ones, into a block.
func (p *parser) statement(block *Node) {
	switch p.token.kind {
	case tIf:
		block.add(p.ifStatement())
	case tWhile:
		n := p.take(While)
		n.add(p.condition())
		n.add(p.suite(Block, "'while' statement"))
		block.add(p.optionalElse(n))
	case tTry:
		block.add(p.tryStatement())
	case tFor, tWith, tDef, tAsync:
		block.add(p.possiblyAsync())
	case tClass:
		block.add(p.classDef(p.start(ClassDef)))
	case tAt:
		block.add(p.decorated())
	default:
		if p.atSoftKeyword("match") && p.lineEndsInColon() {
			block.add(p.matchStatement())
		} else {
			p.simpleStatements(block)
		}
	}
}

// suite reads a colon and the statements that it introduces.
func (p *parser) suite(kind Kind, after string) *Node {
	p.expect(tColon, ":")
	n := p.start(kind)
	if !p.accept(tNewline) {
		p.simpleStatements(n)
		return p.finish(n)
	}
	if p.lacksBody() {
		return p.finishWith(n, p.finish(p.start(Pass)))
	}
	p.expectIndent(after)
	for !p.accept(tDedent) {
		p.statement(n)
	}
	return p.finish(n)
}

func (p *parser) expectIndent(after string) {
	if p.at(tEnd) || p.at(tDedent) {
		colon := p.tokens[p.index-2]
		fail(int(colon.start), int(colon.end), "expected an indented block after %s", after)
	}
	if !p.accept(tIndent) {
		p.fail("expected an indented block after %s", after)
	}
}

func (p *parser) condition() *Node {
	n := p.namedExpression()
	if p.at(tAssign) {
		p.fail("invalid syntax. Maybe you meant '==' or ':=' instead of '='?")
	}
	return n
}

func (p *parser) optionalElse(n *Node) *Node {
	if p.accept(tElse) {
		n.add(p.suite(Else, "'else' statement"))
	}
	return p.finish(n)
}

func (p *parser) ifStatement() *Node {
	n := p.take(If)
	n.add(p.condition())
	n.add(p.suite(Block, "'if' statement"))
	for p.accept(tElif) {
		n.add(p.condition())
		n.add(p.suite(Block, "'elif' statement"))
	}
	return p.optionalElse(n)
}

func (p *parser) possiblyAsync() *Node {
	n := p.start(FunctionDef)
	if p.accept(tAsync) {
		n.Flags = Async
	}
	switch {
	case p.accept(tFor):
		n.Kind = For
		n.add(p.loopTarget())
		n.add(p.expressions())
		n.add(p.suite(Block, "'for' statement"))
		return p.optionalElse(n)
	case p.accept(tWith):
		n.Kind = With
		p.withItems(n)
		return p.finishWith(n, p.suite(Block, "'with' statement"))
	}
	return p.functionDef(n)
}

func (p *parser) withItems(n *Node) {
	bracketed := p.atBracketedItems() && p.accept(tLeftParen)
	for {
		item := p.wrap(WithItem, p.expression())
		if p.accept(tAs) {
			item.add(p.target(p.starredOr((*parser).operation), Stored))
		}
		n.add(p.finish(item))
		if !p.accept(tComma) || bracketed && p.at(tRightParen) {
			break
		}
	}
	if bracketed {
		p.closeBracket(tRightParen)
	}
}

// atBracketedItems reports whether a parenthesis opens here that holds an `as`. Without one, the
// items read just as well as a tuple.
func (p *parser) atBracketedItems() bool {
	depth := 0
	for _, t := range p.tokens[p.index:] {
		switch t.kind {
		case tLeftParen:
			depth++
		case tRightParen:
			depth--
		}
		if depth <= 0 || t.kind == tAs {
			break
		}
	}
	return depth > 0
}

func (p *parser) tryStatement() *Node {
	n := p.take(Try)
	n.add(p.suite(Block, "'try' statement"))
	for p.at(tExcept) {
		previous, handler := n.last, p.handler()
		if previous.Kind == Handler && previous.Is(Grouped) != handler.Is(Grouped) {
			failAt(handler, "cannot have both 'except' and 'except*' on the same 'try'")
		}
		if previous.Kind == Handler && previous.First.Kind == Block {
			failAt(previous, "default 'except:' must be last")
		}
		n.add(handler)
	}
	if n.last.Kind == Handler {
		p.optionalElse(n)
	}
	if p.accept(tFinally) {
		n.add(p.suite(Finally, "'finally' statement"))
	}
	if n.last == n.First {
		failAt(n, "expected 'except' or 'finally' block")
	}
	return p.finish(n)
}

func (p *parser) handler() *Node {
	n := p.take(Handler)
	if p.accept(tStar) {
		n.Flags = Grouped
	}
	if n.Is(Grouped) || !p.at(tColon) && !p.at(tNewline) {
		types := p.tupleOf((*parser).expression)
		n.add(types)
		if p.accept(tAs) {
			if types.Kind == Tuple && !types.Is(Parenthesized) {
				failAt(types, "multiple exception types must be parenthesized when using 'as'")
			}
			n.add(p.boundName())
		}
	}
	return p.finishWith(n, p.suite(Block, "'except' statement"))
}
