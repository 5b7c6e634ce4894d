package python

// maxBeforeStar is how many targets CPython's bytecode can unpack ahead of a starred one.
const maxBeforeStar = 255

func isSingleTarget(n *Node) bool {
	return n.Kind == Name || n.Kind == Attribute || n.Kind == Subscript
}

// extendsBracketedTarget recognizes `(a).b`, in which CPython's rule for an annotation takes `(a)`
// for the whole target and does not look again.
func extendsBracketedTarget(n *Node) bool {
	for !n.Is(Parenthesized) && (n.Kind == Attribute || n.Kind == Subscript || n.Kind == Call) {
		n = n.First
		if n.Is(Parenthesized) {
			return isSingleTarget(n)
		}
	}
	return false
}

// target marks an expression as Stored or Deleted, if it can be.
func (p *parser) target(n *Node, use Flags) *Node {
	n.Flags |= use
	switch {
	case n.Kind == Name:
		p.checkAssignable(n)
	case n.Kind == Attribute && use == Stored:
		p.checkAssignable(n.last)
	case n.Kind == Attribute, n.Kind == Subscript:
	case n.Kind == Starred && use == Stored:
		p.target(n.First, use)
	case n.Kind == Tuple, n.Kind == List:
		count, starred := 0, false
		for item := range n.Children() {
			p.target(item, use)
			if item.Kind == Starred && starred {
				failAt(item, "multiple starred expressions in assignment")
			}
			if item.Kind == Starred && count > maxBeforeStar {
				failAt(item, "too many expressions in star-unpacking assignment")
			}
			count, starred = count+1, starred || item.Kind == Starred
		}
	case use == Deleted:
		failAt(n, "cannot delete %s", p.describe(n))
	default:
		failAt(n, "cannot assign to %s", p.describe(n))
	}
	return n
}

// loopTarget reads what stands between `for` and `in`, and the `in`.
func (p *parser) loopTarget() *Node {
	n := p.tupleOf(func(p *parser) *Node { return p.starredOr((*parser).operation) })
	p.expect(tIn, "in")
	return p.target(n, Stored)
}

func (p *parser) boundName() *Node { return p.target(p.word(Name), Stored) }

func (p *parser) checkAssignable(word *Node) {
	if p.Text(word) == "__debug__" {
		failAt(word, "cannot assign to __debug__")
	}
}

// describe names an expression in a message.
func (p *parser) describe(n *Node) string {
	switch n.Kind {
	case Constant:
		if text := p.Text(n); wordKind(text) == tSingleton {
			return text
		}
		return "literal"
	case String:
		return "literal"
	case Interpolation:
		return "f-string expression"
	case Attribute:
		return "attribute"
	case Subscript:
		return "subscript"
	case Call:
		return "function call"
	case Starred:
		return "starred"
	case Tuple:
		return "tuple"
	case List:
		return "list"
	case Set:
		return "set display"
	case Dict:
		return "dict literal"
	case Comprehension:
		return "comprehension"
	case Generator:
		return "generator expression"
	case Comparison:
		return "comparison"
	case Conditional:
		return "conditional expression"
	case Lambda:
		return "lambda"
	case Walrus:
		return "named expression"
	case Await:
		return "await expression"
	case Yield, YieldFrom:
		return "yield expression"
	}
	return "expression"
}
