package names

import (
	"cmp"

	"nbcheck/internal/python"
)

// contextOf climbs from a use to the top of its unit.
func (u *unit) contextOf(use *python.Use) context {
	at := u.climb(use.Node, u.Body)
	outer := u.setting.context
	at.traits |= outer.traits
	at.loop = cmp.Or(outer.loop, at.loop)
	for scope := use.Scope; scope.Kind != python.ModuleScope; scope = scope.Parent {
		if scope.Kind == python.ClassScope {
			at.traits |= inClass
		}
		if !isDeferred(u.Module, scope) {
			continue
		}
		// Only the body of a top-level def or named lambda is followed when it is called.
		if !runsWhenCalled(scope.Node) || scope.Parent.Kind != python.ModuleScope || scope.Exit != 0 && scope.Exit <= use.Node.Start {
			at.traits |= conditional
		}
		at.traits |= deferred
		if scope.Kind == python.LazyTypeScope {
			at.traits |= forTypes
		}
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

func callee(m *python.Module, call *python.Node) string { return m.LastWord(call.First) }

// climb gathers what the statements and expressions between a node and an ancestor say of it.
func (u *unit) climb(n, top *python.Node) context {
	var at context
	underHandlers := true // by the handlers around it: no def has been passed
	for inner := n; n != top; inner, n = n, n.Parent {
		switch parent := n.Parent; parent.Kind {
		case python.If, python.Logical, python.Match, python.Assert:
			if n != parent.First {
				at.traits |= conditional | u.branchTraits(parent, n)
			}
		case python.Conditional:
			if n != parent.First.Next {
				at.traits |= conditional | u.branchTraits(parent, n)
			}
		case python.For, python.While:
			if n.Kind == python.Block || n.Kind == python.Else || parent.Kind == python.While {
				if at.is(conditional) {
					at.loop = u.extentOf(parent)
				}
				at.traits |= conditional
			}
		case python.Comprehension, python.Generator:
			if !isFirstIterable(inner, n) {
				at.loop = u.extentOf(parent)
				at.traits |= conditional
			}
		case python.Try:
			at.traits |= conditional
			if n == parent.First && underHandlers {
				at.traits |= u.errorHandlingOfTry(parent, inner)
			}
		case python.With:
			if n.Kind == python.Block && underHandlers {
				at.traits |= u.errorHandling(parent, func() traits { return u.managers(parent) })
			}
		case python.FunctionDef:
			underHandlers = underHandlers && n.Kind != python.Block
		case python.Annotation:
			at.traits |= annotation
			if u.lazyAnnotations {
				at.traits |= unevaluated
			} else if annotatesLocal(parent) {
				at.traits |= conditional // a call never reaches it, but something must bind the name
			}
		}
	}
	return at
}

func (u *unit) extentOf(n *python.Node) extent {
	return extent{n.Start + int32(u.setting.offset), n.End + int32(u.setting.offset)}
}

// isFirstIterable reports whether a child of a comprehension's part is what is evaluated before it starts.
func isFirstIterable(child, part *python.Node) bool {
	return part.Kind == python.Clause && child == part.First.Next && part == part.Parent.Child(python.Clause)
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
