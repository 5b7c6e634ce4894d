package names

import "nbcheck/internal/python"

// contextOf climbs from a use to the top of its unit.
func (u *unit) contextOf(use *python.Use) context {
	at := u.climb(use.Node, u.Body)
	outer := u.setting.context
	at.traits |= outer.traits
	at.loopEnd = max(at.loopEnd, outer.loopEnd)
	for scope := use.Scope; scope.Kind != python.ModuleScope; scope = scope.Parent {
		if !isDeferred(u.Module, scope) {
			continue
		}
		// Only the body of a top-level def is followed when it is called.
		if scope.Node.Kind != python.FunctionDef || scope.Parent.Kind != python.ModuleScope || scope.Exit != 0 && scope.Exit <= use.Node.Start {
			at.traits |= conditional
		}
		at.traits |= deferred
	}
	return at
}

// isDeferred reports whether a scope's code runs at some time after its definition.
func isDeferred(m *python.Module, scope *python.Scope) bool {
	n := scope.Node
	if scope.Kind != python.ComprehensionScope || n.Kind != python.Generator {
		return scope.Kind == python.FunctionScope || scope.Kind == python.LazyTypeScope
	}
	if n.Parent.Kind != python.Call {
		return true
	}
	switch callee(m, n.Parent) {
	case "all", "any", "dict", "frozenset", "join", "list", "max", "min", "next", "set", "sorted", "sum", "tuple":
		return false
	}
	return true
}

// lastWord returns `b` of the expression `a.b` or `b`.
func lastWord(m *python.Module, n *python.Node) string {
	switch n.Kind {
	case python.Name:
		return m.Text(n)
	case python.Attribute:
		return m.Text(n.Last())
	}
	return ""
}

func callee(m *python.Module, call *python.Node) string { return lastWord(m, call.First) }

// climb gathers what the statements and expressions between a node and an ancestor say of it.
func (u *unit) climb(n, top *python.Node) context {
	var at context
	sheltered := true // by the handlers around it: no def has been passed
	for inner := n; n != top; inner, n = n, n.Parent {
		switch parent := n.Parent; parent.Kind {
		case python.If, python.Logical, python.Match, python.Assert:
			if n != parent.First {
				at.traits |= conditional
			}
		case python.Conditional:
			if n != parent.First.Next {
				at.traits |= conditional
			}
		case python.For, python.While:
			if n.Kind == python.Block || n.Kind == python.Else || parent.Kind == python.While {
				if at.is(conditional) {
					at.loopEnd = parent.End + int32(u.setting.offset)
				}
				at.traits |= conditional
			}
		case python.Comprehension, python.Generator:
			at.loopEnd = parent.End + int32(u.setting.offset)
			at.traits |= conditional
		case python.Try:
			if at.traits |= conditional; n == parent.First && sheltered {
				at.traits |= u.handlers(parent, inner)
			}
		case python.With:
			if n.Kind == python.Block && sheltered {
				at.traits |= u.managers(parent)
			}
		case python.FunctionDef:
			sheltered = sheltered && n.Kind != python.Block
		case python.Annotation:
			if at.traits |= annotation; u.lazyAnnotations {
				at.traits |= unevaluated
			} else if annotatesLocal(parent) {
				at.traits |= conditional // a call never reaches it, but something must bind the name
			}
		}
	}
	return at
}

// annotatesLocal reports whether an annotation is that of a variable in a function.
func annotatesLocal(n *python.Node) bool {
	if n.Parent.Kind != python.AnnAssign {
		return false
	}
	for n != nil && n.Kind != python.FunctionDef && n.Kind != python.ClassDef {
		n = n.Parent
	}
	return n != nil && n.Kind == python.FunctionDef
}

// handlers says what a try does about an error in one of its statements.
func (u *unit) handlers(try, statement *python.Node) traits {
	var all traits
	for handler := try.First.Next; handler != nil && handler.Kind == python.Handler; handler = handler.Next {
		caught := swallowed | optional
		if handler.First.Kind != python.Block {
			caught = u.catches(handler.First)
		}
		if !expectsFailure(handler, statement) {
			caught &^= swallowed
		}
		all |= caught
	}
	return all
}

// expectsFailure tells a handler of every exception that tries a statement out from one that guards
// a stretch of work, where it would hide a NameError that nobody meant.
func expectsFailure(handler, statement *python.Node) bool {
	body, first := handler.Last(), statement.Parent.First == statement
	named := handler.First != body && handler.First.Next != body
	switch {
	case body.Last().Kind == python.Raise:
		return false
	case body.First.Kind == python.Pass:
		return true
	}
	return first && statement.Child(python.Block) == nil && (!named || statement.Next == nil)
}

// managers knows contextlib's suppress, pytest's raises and unittest's assertRaises.
func (u *unit) managers(with *python.Node) traits {
	var all traits
	for item := with.First; item.Kind == python.WithItem; item = item.Next {
		if call := item.First; call.Kind == python.Call {
			switch callee(u.Module, call) {
			case "suppress", "raises", "assertRaises", "assertRaisesRegex":
				all |= u.catches(call) | conditional
			}
		}
	}
	return all
}

// catches says what it means to catch an exception type, or those that a tuple or call lists.
func (u *unit) catches(types *python.Node) traits {
	var all traits
	if types.Kind == python.Tuple || types.Kind == python.Call {
		for item := range types.Children() {
			all |= u.catches(item)
		}
	}
	switch lastWord(u.Module, types) {
	case "NameError", "UnboundLocalError":
		return handled
	case "Exception", "BaseException":
		return swallowed | optional
	case "ImportError", "ModuleNotFoundError", "AttributeError":
		return optional
	}
	return all
}
