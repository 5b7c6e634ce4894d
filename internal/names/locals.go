package names

import "nbcheck/internal/python"

// local is the state of a variable of a function or class, as its body is read from top to bottom.
type local struct {
	presence
	shared bool        // an inner scope binds it too, at a time that cannot be known
	lost   eventKind   // unbind or uncatch, if that is how it last lost its value
	early  *python.Use // the first read that finds no value
	loop   extent      // of that read
}

// local follows a use of a name that is no global.
func (u *unit) local(use *python.Use) {
	variable := use.Symbol.Variable
	state, kind := &u.states[variable.Index], kindOf[use.Action]
	if use.Scope != variable.Scope {
		state.shared = state.shared || kind == bind
		return
	}
	if (kind == read || kind == unbind) && !state.bound {
		u.readsNothing(use, state)
	}
	var at context
	switch {
	case kind == nearMiss && u.mayElide: // an excerpt declares a variable, and takes its value for granted
		kind = bind
	case kind == bind && state.early != nil && state.loop.holds(u.extentOf(use.Node).start):
		state.early = nil // an earlier turn of the loop may have bound it
	case kind == unbind:
		at = u.climb(use.Node, use.Scope.Node)
	}
	if (kind == unbind || kind == uncatch) && state.early == nil {
		state.lost = kind
	}
	state.apply(kind, at)
}

func (u *unit) readsNothing(use *python.Use, state *local) {
	switch use.Scope.Kind {
	case python.ClassScope:
		// A class body falls back on the globals, which is how `x = x` works there.
		at := u.contextOf(use)
		if at.loop == (extent{}) && !at.is(annotation) && use.Action == python.Read && !isClassAttribute(use.Symbol.Name) {
			u.emit(read, use.Node, at, use.Symbol.Name, "")
		}
	case python.FunctionScope:
		at := u.climb(use.Node, use.Scope.Node)
		if state.early == nil && !at.is(handled|swallowed|annotation) && !u.setting.is(handled) {
			state.early, state.loop = use, at.loop
		}
	}
}

func (u *unit) finishLocals() {
	for i := range u.states {
		state := &u.states[i]
		if state.early == nil || state.shared || asksLocals(state.early.Scope) {
			continue
		}
		why := "is read before the function assigns it; an assignment anywhere in a function makes the name local"
		switch state.lost {
		case unbind:
			why = "is read after the function deleted it"
		case uncatch:
			why = lostWithHandler
		}
		u.emit(unboundLocal, state.early.Node, context{}, state.early.Symbol.Name, why)
	}
}

const lostWithHandler = "is deleted at the end of its `except` block; assign it to another name there"

// asksLocals reports whether a function can test which of its variables exist.
func asksLocals(scope *python.Scope) bool {
	return scope.Mentions("locals") || scope.Mentions("vars") || scope.Mentions("dir")
}

// hiddenByClass explains a read of a global whose name a class around it binds, or returns "".
func hiddenByClass(use *python.Use) string {
	for inner := use.Scope; inner.Kind != python.ModuleScope; inner = inner.Parent {
		switch class := inner.Parent; {
		case class.Kind != python.ClassScope || class.Lookup(use.Symbol.Name) == nil:
		case inner.Kind == python.ComprehensionScope:
			return "a comprehension sees its class's attributes only in its first iterable, so use a loop or a global"
		case inner.Kind == python.ClassScope:
			return "a nested class does not see the outer one's attributes, so use a global"
		default:
			return "a function does not see its class's attributes, so reach it through `self` or the class"
		}
	}
	return ""
}

// isClassAttribute reports whether Python binds a name at the start of every class body.
func isClassAttribute(name string) bool {
	return name == "__module__" || name == "__qualname__" || name == "__firstlineno__"
}
