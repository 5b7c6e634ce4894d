package python

// simpleStatements reads one line of statements into a block.
func (p *parser) simpleStatements(block *Node) {
	for {
		block.add(p.simpleStatement())
		if !p.accept(tSemicolon) || p.at(tNewline) {
			break
		}
	}
	if p.accept(tNewline) {
		return
	}
	if last := block.last; last.Kind == Name && p.token.kind.startsExpression() {
		if name := p.Text(last); name == "print" || name == "exec" {
			failAt(last, "Missing parentheses in call to '%s'. Did you mean %[1]s(...)?", name)
		}
	}
	p.unexpected()
}

func (p *parser) simpleStatement() *Node {
	switch p.token.kind {
	case tPass:
		return p.take(Pass)
	case tBreak:
		return p.take(Break)
	case tContinue:
		return p.take(Continue)
	case tEscape:
		return p.take(Escape)
	case tCellMagic:
		return p.take(CellMagic)
	case tReturn:
		n := p.take(Return)
		if p.token.kind.startsExpression() {
			n.add(p.expressions())
		}
		return p.finish(n)
	case tRaise:
		n := p.take(Raise)
		if !p.token.kind.startsExpression() {
			return n
		}
		return p.oneOrTwo(n, tFrom)
	case tAssert:
		return p.oneOrTwo(p.take(Assert), tComma)
	case tDel:
		n := p.take(Delete)
		return p.finishWith(n, p.target(p.expressions(), Deleted))
	case tGlobal:
		return p.declaration(Global)
	case tNonlocal:
		return p.declaration(Nonlocal)
	case tImport:
		return p.importStatement()
	case tFrom:
		return p.importFrom()
	}
	if p.atSoftKeyword("type") && p.peek() == tName {
		return p.typeAlias()
	}
	if p.atSoftKeyword("lazy") && (p.peek() == tImport || p.peek() == tFrom) {
		p.advance()
		n := p.simpleStatement()
		n.Flags |= Lazy
		return n
	}
	return p.assignment()
}

func (p *parser) oneOrTwo(n *Node, separator tokenKind) *Node {
	n.add(p.expression())
	if p.accept(separator) {
		n.add(p.expression())
	}
	return p.finish(n)
}

func (p *parser) declaration(kind Kind) *Node {
	n := p.take(kind)
	for more := true; more; more = p.accept(tComma) {
		n.add(p.word(Name))
	}
	return p.finish(n)
}

func (p *parser) typeAlias() *Node {
	n := p.take(TypeAlias)
	n.add(p.boundName())
	p.typeParams(n)
	p.expect(tAssign, "=")
	return p.finishWith(n, p.expression())
}

// assignment reads any kind of assignment, or an expression that stands alone.
func (p *parser) assignment() *Node {
	first := p.value()
	switch {
	case p.at(tAssign):
		n := p.wrap(Assign, first)
		for p.accept(tAssign) {
			p.target(n.last, Stored)
			n.add(p.value())
		}
		return p.finish(n)
	case p.accept(tAugAssign):
		if !isSingleTarget(first) {
			failAt(first, "'%s' is an illegal expression for augmented assignment", p.describe(first))
		}
		return p.finishWith(p.wrap(AugAssign, p.target(first, Stored)), p.value())
	case p.at(tColon):
		if first.Kind == Tuple || first.Kind == List {
			failAt(first, "only single target (not %s) can be annotated", p.describe(first))
		} else if !isSingleTarget(first) || extendsBracketedTarget(first) {
			failAt(first, "illegal target for annotation")
		}
		n := p.wrap(AnnAssign, p.target(first, Stored))
		annotation := p.take(Annotation)
		n.add(p.finishWith(annotation, p.expression()))
		if p.accept(tAssign) {
			n.add(p.value())
		}
		return p.finish(n)
	}
	return first
}

// value reads what may stand to the right of an assignment's =.
func (p *parser) value() *Node {
	switch p.token.kind {
	case tYield:
		return p.yield()
	case tEscape:
		return p.take(Escape)
	}
	return p.expressions()
}

func (p *parser) importStatement() *Node {
	n := p.take(Import)
	for more := true; more; more = p.accept(tComma) {
		n.add(p.alias(p.path(p.start(Path))))
	}
	if p.at(tFrom) {
		p.fail("Did you mean to use 'from ... import ...' instead?")
	}
	return p.finish(n)
}

func (p *parser) importFrom() *Node {
	n := p.take(ImportFrom)
	module, relative := p.start(Path), false
	for p.accept(tDot) || p.accept(tEllipsis) {
		relative = true
	}
	if !relative || p.at(tName) {
		p.path(module)
	}
	n.add(p.finish(module))
	p.expect(tImport, "import")
	if p.at(tStar) {
		return p.finishWith(n, p.take(Wildcard))
	}
	bracketed := p.accept(tLeftParen)
	for {
		n.add(p.alias(p.finish(p.wrap(Path, p.word(Identifier)))))
		if !p.accept(tComma) || bracketed && p.at(tRightParen) {
			break
		}
		if p.at(tNewline) {
			p.fail("trailing comma not allowed without surrounding parentheses")
		}
	}
	if bracketed {
		p.closeBracket(tRightParen)
	}
	return p.finish(n)
}

func (p *parser) path(n *Node) *Node {
	for more := true; more; more = p.accept(tDot) {
		n.add(p.word(Identifier))
	}
	return p.finish(n)
}

func (p *parser) alias(path *Node) *Node {
	n := p.wrap(Alias, path)
	if p.accept(tAs) {
		n.add(p.boundName())
	} else {
		p.checkAssignable(path.First)
	}
	return p.finish(n)
}
