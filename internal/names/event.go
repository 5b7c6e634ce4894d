package names

import (
	"nbcheck/internal/excerpt"
	"nbcheck/internal/python"
)

// summary is what a block does to the global namespace. It outlives the block's tree.
type summary struct {
	events  []event // in the order in which they would happen
	fault   *fault
	elision string // why it is no fault that some of the code does not parse
}

// fault is a block's first syntax error.
type fault struct {
	python.SyntaxError
	distance excerpt.Distance // if the block may be an excerpt
}

type eventKind uint8

const (
	read    eventKind = iota // detail says why a class around it does not lend the name
	bind                     // the name has a value from here on
	update                   // the assignment in +=, which cannot be the first
	unbind                   // del
	catch                    // `except E as name` starts
	uncatch                  // and ends

	nearMiss     // looks like a binding and is none; detail says why
	maybeBind    // detail says why nbcheck cannot know
	probe        // the code asks whether the name exists
	maybeBindAny // any name may be bound from here on; detail says why
	reset        // every name is deleted
	unread       // code that nbcheck cannot read; detail says why

	unboundLocal // a function reads its own variable while that has no value; detail says why

	starImport // detail is the module
	runFile    // detail is the path
	runModule  // detail is the module
	writeFile  // detail is the path
	changePath // sys.path or the working folder changes
)

// event is one step, at a range of bytes in the block.
type event struct {
	kind eventKind
	context
	start, end   int32
	name, detail string
}

// context is the circumstances of an event.
type context struct {
	traits traits
	// loop is the outermost one that may pass over the event on one turn and come back to it on the
	// next, if any.
	loop extent
}

// extent is a range of bytes in a block.
type extent struct{ start, end int32 }

func (e extent) holds(offset int32) bool { return e.start <= offset && offset < e.end }

type traits uint16

const (
	deferred    traits = 1 << iota // in a function, so it happens at some later time
	conditional                    // its block or function may run without reaching it
	annotation                     // evaluated at once before Python 3.14, and on demand since
	unevaluated                    // in an annotation that a __future__ import turns into text
	handled                        // a NameError here is caught by name, or expected
	swallowed                      // the code tries this out, and catches any exception
	optional                       // an ImportError or AttributeError here is caught
	mayMisfit                      // a TypeError here is caught
	forTypes                       // perhaps only a type checker evaluates it
	inClass                        // in the body of one
	neverRuns                      // under `if TYPE_CHECKING:`

	called   // a read of a function in order to call it
	callable // a bind by a def whose body runs when it is called
	imported // a bind by an import
)

func (c context) is(any traits) bool { return c.traits&any != 0 }

// presence follows whether a variable may have a value, as code runs from top to bottom.
type presence struct {
	bound       bool
	beforeCatch bool
}

func (p *presence) apply(kind eventKind, at context) {
	switch kind {
	case bind:
		p.bound = true
	case unbind:
		p.bound = p.bound && at.is(deferred|conditional)
	case catch:
		p.bound, p.beforeCatch = true, p.bound
	case uncatch:
		p.bound = p.beforeCatch
	}
}
