package python

// The compiler's rules on where a construct may stand.

// maxBlocks is how many loops, handlers and managers CPython's compiler can have open at once.
const maxBlocks = 21

// misplaced fails, unless the code is a fragment, whose context is unknown.
func (b *binder) misplaced(n *Node, message string) {
	if b.mode&Fragment == 0 {
		failAt(n, "%s", message)
	}
}

func (b *binder) checkPlacement(n *Node) {
	switch n.Kind {
	case Return:
		if b.scope.Kind != FunctionScope {
			b.misplaced(n, "'return' outside function")
		}
		b.checkJump(n)
		if n.First != nil {
			b.scope.valueReturn = n
		}
	case Break:
		if !b.checkJump(n) {
			b.misplaced(n, "'break' outside loop")
		}
	case Continue:
		if !b.checkJump(n) {
			b.misplaced(n, "'continue' not properly in loop")
		}
	case Yield, YieldFrom:
		b.checkYield(n)
	case Await:
		if b.scope.Kind != ComprehensionScope {
			b.checkNotInType(n, "await expression")
		}
		b.awaited(n, "'await' outside async function")
	case For, With, While, Try:
		if n.Is(Async) && n.Kind == For {
			b.awaited(n, "'async for' outside async function")
		} else if n.Is(Async) {
			b.awaited(n, "'async with' outside async function")
		}
		b.checkBlockDepth(n)
	case Starred:
		switch n.Parent.Kind {
		case Tuple, List, Set, Call, Arguments, Subscript, Annotation, Default, Comprehension, Generator:
		default:
			if n.Is(Stored) {
				failAt(n, "starred assignment target must be in a list or tuple")
			}
			failAt(n, "can't use starred expression here")
		}
	}
}

// checkJump follows a break, continue or return outwards, and reports whether a loop takes it.
func (b *binder) checkJump(jump *Node) bool {
	for n := jump; n != b.scope.Node; n = n.Parent {
		if n.Is(Grouped) {
			failAt(jump, "'break', 'continue' and 'return' cannot appear in an except* block")
		}
		if n.Kind == Block && jump.Kind != Return && (n.Parent.Kind == For || n.Parent.Kind == While) {
			return true
		}
	}
	return false
}

func (b *binder) checkYield(n *Node) {
	if b.scope.Kind == ComprehensionScope {
		failAt(n, "'yield' inside a comprehension or generator expression")
	}
	b.checkNotInType(n, "yield expression")
	if b.scope.Kind != FunctionScope {
		b.misplaced(n, "'yield' outside function")
	}
	if n.Kind == YieldFrom && b.scope.Node.Is(Async) {
		failAt(n, "'yield from' inside async function")
	}
	b.scope.Node.Flags |= Yields
}

// awaited requires a scope that can await. A comprehension passes the need on to its own scope.
func (b *binder) awaited(n *Node, message string) {
	switch {
	case b.scope.Kind == ComprehensionScope:
		b.scope.awaits = true
	case b.inAnnotation || !b.scope.Node.Is(Async) && (b.scope.Kind != ModuleScope || b.mode&TopLevelAwait == 0):
		b.misplaced(n, message)
	}
}

func (b *binder) checkNotInType(n *Node, what string) {
	if b.inAnnotation {
		failAt(n, "%s cannot be used within an annotation", what)
	}
	if b.scope.Kind >= TypeParamScope {
		failAt(n, "%s cannot be used within a type alias or the definition of a generic", what)
	}
}

// checkBlockDepth counts the blocks that are open in a statement's body. A handler takes two.
func (b *binder) checkBlockDepth(statement *Node) {
	depth := 0
	for n := statement.Child(Block); n != b.scope.Node; n = n.Parent {
		switch outer := n.Parent; {
		case n.Kind == Block && (outer.Kind == For || outer.Kind == While):
			depth++
		case n.Kind == Block && outer.Kind == With:
			for item := outer.First; item != n; item = item.Next {
				depth++
			}
		case outer.Kind == Try:
			if outer.last.Kind == Finally {
				depth++
			}
			if n.Kind == Handler {
				depth += 2
			} else if n.Kind == Block && n.Next.Kind == Handler {
				depth++
			}
		}
	}
	if depth > maxBlocks {
		failAt(statement, "too many statically nested blocks")
	}
}

func (b *binder) checkLazyImport(n *Node) {
	switch {
	case b.scope.Kind != ModuleScope:
		failAt(n, "lazy import not allowed inside functions or classes")
	case n.last.Kind == Wildcard:
		failAt(n, "lazy from ... import * is not allowed")
	case b.isFutureImport(n):
		failAt(n, "lazy from __future__ import is not allowed")
	}
	for outer := n; outer != b.Body; outer = outer.Parent {
		if outer.Kind == Try {
			failAt(n, "lazy import not allowed inside try/except blocks")
		}
	}
}

func (b *binder) checkImport(n *Node) {
	if n.Is(Lazy) {
		b.checkLazyImport(n)
	}
	if n.last.Kind == Wildcard && b.scope.Kind != ModuleScope {
		failAt(n.last, "import * only allowed at module level")
	}
	if !b.isFutureImport(n) {
		return
	}
	if n.Parent != b.Body || b.mode&IPython == 0 && !b.followsOnlyFutureImports(n) {
		b.misplaced(n, "from __future__ imports must occur at the beginning of the file")
	}
	for alias := n.First.Next; alias != nil; alias = alias.Next {
		feature := alias
		if alias.Kind == Alias {
			feature = alias.First
		}
		switch name := b.Text(feature); name {
		case "annotations":
			b.FutureAnnotations = true
		case "nested_scopes", "generators", "division", "absolute_import", "with_statement", "print_function",
			"unicode_literals", "barry_as_FLUFL", "generator_stop":
		default:
			failAt(feature, "future feature %s is not defined", name)
		}
	}
}

func (b *binder) isFutureImport(n *Node) bool {
	return n.Kind == ImportFrom && b.Text(n.First) == "__future__"
}

func (b *binder) followsOnlyFutureImports(n *Node) bool {
	if b.lastFuture == nil {
		b.lastFuture = n
		return n == b.Body.First || b.Body.First.Kind == String && n == b.Body.First.Next
	}
	follows := b.lastFuture.Next == n
	b.lastFuture = n
	return follows
}
