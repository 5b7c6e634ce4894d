package python

// comprehension visits the first iterable in the enclosing scope, and all else in a new one.
func (b *binder) comprehension(n *Node) {
	first := n.Child(Clause)
	b.iterable(first.First.Next)
	inTarget := b.inTarget
	b.enter(ComprehensionScope, n)
	for clause := first; clause != nil; clause = clause.Next {
		target := clause.First
		b.inTarget = false
		if clause != first {
			b.iterable(target.Next)
		}
		b.inTarget = true
		b.visit(target)
		b.inTarget = false
		b.siblings(target.Next.Next, nil)
		b.scope.awaits = b.scope.awaits || clause.Is(Async)
	}
	b.siblings(n.First, first)
	awaits := b.scope.awaits
	b.leave()
	b.inTarget = inTarget
	if awaits && n.Kind != Generator {
		b.awaited(n, "asynchronous comprehension outside of an asynchronous function")
	}
}

func (b *binder) iterable(n *Node) {
	outer := b.inIterable
	b.inIterable = true
	b.visit(n)
	b.inIterable = outer
}

const reboundTarget = "comprehension inner loop cannot rebind assignment expression target '%s'"

// walrus binds its name in the nearest scope that is no comprehension's.
func (b *binder) walrus(n *Node) {
	name := n.First
	if b.scope.Kind != ComprehensionScope {
		b.checkNotInType(n, "named expression")
	}
	if b.inIterable {
		failAt(n, "assignment expression cannot be used in a comprehension iterable expression")
	}
	if b.inTarget {
		failAt(name, reboundTarget, b.Text(name))
	}
	owner := b.scope
	for ; owner.Kind == ComprehensionScope; owner = owner.Parent {
		if symbol := owner.find(owner.private.mangle(b.Text(name))); symbol != nil && symbol.roles&iterated != 0 && symbol.roles&assigned != 0 {
			failAt(name, "assignment expression cannot rebind comprehension iteration variable '%s'", b.Text(name))
		}
	}
	b.visit(n.last)
	switch {
	case owner == b.scope:
		b.visit(name)
	case owner.Kind == ClassScope:
		failAt(name, "assignment expression within a comprehension cannot be used in a class body")
	case owner.Kind >= TypeParamScope:
		failAt(name, "assignment expression within a comprehension cannot be used in a type alias or type parameter")
	default:
		b.symbol(owner, b.Text(name)).roles |= assigned
		b.use(Bind, name, assigned|declaredNonlocal)
	}
}
