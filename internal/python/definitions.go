package python

func (p *parser) decorated() *Node {
	n := p.start(FunctionDef)
	for p.at(tAt) {
		decorator := p.take(Decorator)
		n.add(p.finishWith(decorator, p.namedExpression()))
		if !p.accept(tNewline) {
			p.unexpected()
		}
	}
	if p.at(tClass) {
		n.Kind = ClassDef
		return p.classDef(n)
	}
	if p.at(tEnd) {
		failAt(n.last, "expected a function or class after the decorator")
	}
	if p.accept(tAsync) {
		n.Flags = Async
	}
	return p.functionDef(n)
}

func (p *parser) functionDef(n *Node) *Node {
	if !p.accept(tDef) {
		p.unexpected()
	}
	n.add(p.boundName())
	p.typeParams(n)
	p.expect(tLeftParen, "(")
	n.add(p.parameters(tRightParen))
	p.closeBracket(tRightParen)
	if p.at(tArrow) {
		returns := p.take(Annotation)
		n.add(p.finishWith(returns, p.expression()))
	}
	return p.finishWith(n, p.suite(Block, "function definition"))
}

func (p *parser) classDef(n *Node) *Node {
	p.advance()
	n.add(p.boundName())
	p.typeParams(n)
	if p.at(tLeftParen) {
		n.add(p.arguments(p.start(Arguments)))
	}
	return p.finishWith(n, p.suite(Block, "class definition"))
}

// parameters reads a function's up to its parenthesis, or a lambda's up to its colon.
func (p *parser) parameters(end tokenKind) *Node {
	n := p.start(Parameters)
	annotated := end == tRightParen
	var slash, star, defaults, keywords bool // which of them have been seen
	for !p.at(end) {
		switch {
		case keywords:
			p.fail("arguments cannot follow var-keyword argument")
		case p.at(tSlash) && slash:
			p.fail("/ may appear only once")
		case p.at(tSlash) && star:
			p.fail("/ must be ahead of *")
		case p.at(tSlash) && n.First == nil:
			p.fail("at least one argument must precede /")
		case p.accept(tSlash):
			slash = true
			for parameter := range n.Children() {
				parameter.Flags |= PositionalOnly
			}
		case p.at(tStar) && star:
			p.fail("* argument may appear only once")
		case p.accept(tStar):
			star = true
			if p.at(tName) {
				n.add(p.withoutDefault(p.parameter(annotated, true), "var-positional"))
				n.last.Flags |= Variadic
			} else if !p.at(tComma) || p.peek() != tName {
				p.fail("named arguments must follow bare *")
			}
		case p.accept(tDoubleStar):
			keywords = true
			n.add(p.withoutDefault(p.parameter(annotated, false), "var-keyword"))
			n.last.Flags |= Variadic | KeywordOnly
		default:
			parameter := p.parameter(annotated, false)
			if p.optionalDefault(parameter, false) {
				defaults = true
			} else if defaults && !star {
				failAt(parameter, "parameter without a default follows parameter with a default")
			}
			if star {
				parameter.Flags |= KeywordOnly
			}
			n.add(parameter)
		}
		if !p.accept(tComma) {
			break
		}
	}
	n.End = p.token.start
	return n
}

func (p *parser) parameter(annotated, variadic bool) *Node {
	n := p.wrap(Parameter, p.boundName())
	if annotated && p.at(tColon) {
		n.add(p.introduced(Annotation, variadic))
	}
	return p.finish(n)
}

// introduced reads a : or = and the expression after it, which for a variadic may be unpacked.
func (p *parser) introduced(kind Kind, variadic bool) *Node {
	n := p.take(kind)
	if variadic {
		return p.finishWith(n, p.starredOr((*parser).expression))
	}
	return p.finishWith(n, p.expression())
}

func (p *parser) optionalDefault(parameter *Node, variadic bool) bool {
	if !p.at(tAssign) {
		return false
	}
	p.finishWith(parameter, p.introduced(Default, variadic))
	return true
}

func (p *parser) withoutDefault(parameter *Node, sort string) *Node {
	if p.at(tAssign) {
		p.fail("%s argument cannot have default value", sort)
	}
	return parameter
}

// typeParams adds a definition's type parameters to it, if it has any.
func (p *parser) typeParams(definition *Node) {
	if !p.at(tLeftBracket) {
		return
	}
	n := p.take(TypeParams)
	if p.at(tRightBracket) {
		p.fail("Type parameter list cannot be empty")
	}
	defaults := false
	for more := true; more && !p.at(tRightBracket); more = p.accept(tComma) {
		variadic := p.accept(tStar)
		plain := !variadic && !p.accept(tDoubleStar)
		parameter := p.parameter(plain, false)
		if p.optionalDefault(parameter, variadic) {
			defaults = true
		} else if defaults {
			failAt(parameter, "non-default type parameter '%s' follows default type parameter", p.Text(parameter.First))
		}
		n.add(parameter)
	}
	p.closeBracket(tRightBracket)
	definition.add(p.finish(n))
}
