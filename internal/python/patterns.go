package python

import (
	"maps"
	"strconv"
	"strings"
)

// lineEndsInColon tells a match statement from a use of the name `match`: no simple statement can.
func (p *parser) lineEndsInColon() bool {
	for i := p.index; i < len(p.tokens); i++ {
		if p.tokens[i].kind == tNewline {
			return p.tokens[i-1].kind == tColon
		}
	}
	return false
}

func (p *parser) matchStatement() *Node {
	n := p.take(Match)
	n.add(p.tupleOf((*parser).item))
	p.expect(tColon, ":")
	if !p.accept(tNewline) {
		p.unexpected()
	}
	p.expectIndent("'match' statement")
	for !p.accept(tDedent) {
		if !p.atSoftKeyword("case") {
			p.fail("expected 'case'")
		}
		branch := p.take(Case)
		branch.add(p.patterns())
		guarded := p.accept(tIf)
		if guarded {
			branch.add(p.namedExpression())
		}
		n.add(p.finishWith(branch, p.suite(Block, "'case' statement")))
		p.checkPattern(branch.First, guarded || p.at(tDedent), map[string]bool{})
	}
	return p.finish(n)
}

// patterns reads a case's pattern, which may be a sequence with no brackets.
func (p *parser) patterns() *Node {
	first := p.sequenceItem()
	if !p.at(tComma) {
		return p.notStarred(first)
	}
	n := p.wrap(SequencePattern, first)
	for p.accept(tComma) && p.token.kind.startsExpression() {
		n.add(p.sequenceItem())
	}
	return p.finish(n)
}

func (p *parser) notStarred(n *Node) *Node {
	if n.Kind == StarPattern {
		failAt(n, "a starred pattern must be in a sequence")
	}
	return n
}

func (p *parser) sequenceItem() *Node {
	if !p.at(tStar) {
		return p.pattern()
	}
	n := p.take(StarPattern)
	if p.atSoftKeyword("_") {
		return p.finishWith(n, p.take(Wildcard))
	}
	return p.finishWith(n, p.boundName())
}

func (p *parser) pattern() *Node {
	n := p.closedPattern()
	if p.at(tPipe) {
		for n = p.wrap(OrPattern, n); p.accept(tPipe); {
			p.finishWith(n, p.closedPattern())
		}
	}
	if p.accept(tAs) {
		return p.finishWith(p.wrap(CapturePattern, n), p.capturedName())
	}
	return n
}

func (p *parser) capturedName() *Node {
	if p.atSoftKeyword("_") {
		p.fail("cannot use '_' as a target")
	}
	return p.boundName()
}

func (p *parser) closedPattern() *Node {
	switch {
	case p.atSoftKeyword("_"):
		return p.take(Wildcard)
	case p.at(tName) && p.peek() != tDot && p.peek() != tLeftParen:
		return p.finish(p.wrap(CapturePattern, p.boundName()))
	case p.at(tName):
		name := p.dottedName()
		if p.accept(tLeftParen) {
			return p.classPattern(p.wrap(ClassPattern, name))
		}
		return name
	case p.at(tLeftParen) && p.peek() != tRightParen:
		p.advance()
		n := p.patterns()
		p.closeBracket(tRightParen)
		return n
	case p.at(tLeftParen):
		return p.closed(p.take(SequencePattern), tRightParen)
	case p.at(tLeftBracket):
		n := p.take(SequencePattern)
		for more := true; more && !p.at(tRightBracket); more = p.accept(tComma) {
			n.add(p.sequenceItem())
		}
		return p.closed(n, tRightBracket)
	case p.at(tLeftBrace):
		return p.mappingPattern()
	}
	return p.literalPattern()
}

func (p *parser) dottedName() *Node {
	n, depth := p.take(Name), p.depth
	for p.at(tDot) {
		p.descend()
		n = p.attribute(n)
	}
	p.depth = depth
	return n
}

func (p *parser) literalPattern() *Node {
	if p.at(tSingleton) {
		return p.take(Constant)
	}
	if p.token.kind.isString() {
		n := p.strings()
		if n.Kind == Interpolation {
			failAt(n, "patterns may only match literals and attribute lookups")
		}
		return n
	}
	n := p.start(Constant)
	if !p.accept(tMinus) {
		p.accept(tPlus)
	}
	if imaginary := p.patternNumber(); p.accept(tPlus) || p.accept(tMinus) {
		if !p.patternNumber() || imaginary {
			failAt(p.finish(n), "a complex literal needs a real number and then an imaginary one")
		}
	}
	return p.finish(n)
}

func (p *parser) patternNumber() (imaginary bool) {
	text := p.text()
	if !p.accept(tNumber) {
		p.unexpected()
	}
	return text[len(text)-1]|0x20 == 'j'
}

func (p *parser) classPattern(n *Node) *Node {
	var keywords distinct
	for more := true; more && !p.at(tRightParen); more = p.accept(tComma) {
		switch {
		case p.at(tName) && p.peek() == tAssign:
			n.add(p.keyword(&keywords, "attribute name repeated in class pattern: %s", (*parser).pattern))
		case keywords.count > 0:
			p.fail("positional patterns follow keyword patterns")
		default:
			n.add(p.pattern())
		}
	}
	return p.closed(n, tRightParen)
}

func (p *parser) mappingPattern() *Node {
	n := p.take(MappingPattern)
	var keys distinct
	for more := true; more && !p.at(tRightBrace); more = p.accept(tComma) {
		if p.accept(tDoubleStar) {
			n.add(p.finish(p.wrap(CapturePattern, p.capturedName())))
			p.accept(tComma)
			break
		}
		if p.at(tName) && p.peek() == tDot {
			n.add(p.dottedName())
		} else {
			first := p.index
			n.add(p.literalPattern())
			if !keys.add(p.keyValue(n.last, p.tokens[first:p.index])) {
				failAt(n.last, "mapping pattern checks duplicate key (%s)", p.Text(n.last))
			}
		}
		p.expect(tColon, ":")
		n.add(p.pattern())
	}
	return p.closed(n, tRightBrace)
}

// keyValue spells a literal so that equal ones, such as 1, 1.0 and True, are spelt alike.
func (p *parser) keyValue(key *Node, tokens []token) string {
	text := p.Text(key)
	if key.Kind == String && !strings.Contains(text, `\`) {
		value := []byte{'"', byte(tokens[0].kind)}
		for _, t := range tokens {
			quoted, quote := strings.TrimLeft(p.Source[t.start:t.end], "bBrRuU"), 1
			if strings.HasPrefix(quoted[1:], quoted[:1]+quoted[:1]) {
				quote = 3
			}
			value = append(value, quoted[quote:len(quoted)-quote]...)
		}
		return string(value)
	}
	switch text {
	case "True":
		return "1"
	case "False":
		return "0"
	}
	if whole, err := strconv.ParseInt(text, 0, 64); err == nil {
		return strconv.FormatInt(whole, 10)
	}
	if fraction, err := strconv.ParseFloat(text, 64); err == nil && strings.ContainsAny(text, ".eE") {
		return strconv.FormatFloat(fraction+0, 'f', -1, 64)
	}
	return text
}

// checkPattern applies the compiler's rules, and adds the names that the pattern binds to bound.
// Only a pattern with no alternative after it may match everything.
func (p *parser) checkPattern(n *Node, mayMatchAll bool, bound map[string]bool) {
	switch n.Kind {
	case Wildcard:
		if !mayMatchAll {
			failAt(n, "wildcard makes remaining patterns unreachable")
		}
	case CapturePattern:
		if n.First != n.last {
			p.checkPattern(n.First, mayMatchAll, bound)
		} else if !mayMatchAll {
			failAt(n, "name capture '%s' makes remaining patterns unreachable", p.Text(n.last))
		}
		captureOnce(n.last, p.Text(n.last), bound)
	case StarPattern:
		if n.Parent.Child(StarPattern) != n {
			failAt(n, "multiple starred names in sequence pattern")
		}
		if n.First.Kind == Name {
			captureOnce(n, p.Text(n.First), bound)
		}
	case OrPattern:
		var first map[string]bool
		for alternative := range n.Children() {
			names := map[string]bool{}
			p.checkPattern(alternative, mayMatchAll && alternative.Next == nil, names)
			if first == nil {
				first = names
			} else if !maps.Equal(first, names) {
				failAt(alternative, "alternative patterns bind different names")
			}
		}
		for name := range first {
			captureOnce(n, name, bound)
		}
	case SequencePattern, MappingPattern, ClassPattern, Keyword:
		for part := range n.Children() {
			p.checkPattern(part, true, bound)
		}
	}
}

func captureOnce(at *Node, name string, bound map[string]bool) {
	if bound[name] {
		failAt(at, "multiple assignments to name '%s' in pattern", name)
	}
	bound[name] = true
}
