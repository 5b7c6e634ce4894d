package gocode

import (
	"go/token"
	"slices"
	"strings"
)

// A block's statements become a function that the driver calls on request. Variables have no
// declared types, so they cannot be lifted out of it. Instead, the blocks that read them are
// written inside it, and it hands their functions to the driver as its last act:
//
//	driver.Add(0, func() {
//		x := 1
//		driver.Add(1, func() { fmt.Println(x) })
//	})
//
// A block may have to stand inside one that it does not read, for the sake of a third that reads
// both. It is then written once more outside, so that it can still run if the other fails.

// driver is the name under which a program imports its driver.
const driver = "nbcheck" + renameMark + "0"

// spareCopies bounds those second copies, which could otherwise double with each block.
const spareCopies = 200

func (e *emitter) writeSteps(steps []*nested, depth int) {
	for _, n := range steps {
		e.Depth = max(e.Depth, depth)
		if !slices.ContainsFunc(n.snippet.items, func(it *item) bool { return it.local }) {
			e.writeStep(n.view, nil, depth)
			e.writeSteps(n.below, depth)
			continue
		}
		if apart := n.independent(); len(apart) <= e.spare {
			e.spare -= len(apart)
			e.writeSteps(nest(apart), depth)
		}
		e.writeStep(n.view, n.below, depth)
	}
}

func (e *emitter) writeStep(v *view, inside []*nested, depth int) {
	s := v.snippet
	end := len(strings.TrimRight(s.block.Code.Value, " \t\n"))
	e.write(s, 0, "%s.Add(%d, func() {\n", driver, e.PartNumber(s.block, 0))
	if s.results > 0 {
		e.write(s, 0, "%s.Returned(func() (_%s interface{}) {\n", driver, strings.Repeat(", _", s.results-1))
	}
	call := func(name string, local bool) {
		for _, it := range s.items {
			if it.kind == token.FUNC && it.receiver == nil && it.binds[0].name == name && it.local == local {
				e.write(s, it.span.Start, "%s()\n", e.names[it.binds[0]])
			}
		}
	}
	call("init", false) // before the statements, unless it reads their variables
	e.writeLocals(s)
	call("init", true)
	call("main", false)
	call("main", true)
	for i, part := range v.step.Parts[1:] {
		e.write(s, part.example.at, "%s.Add(%d, %s)\n", driver, e.PartNumber(s.block, i+1), e.names[part.example])
	}
	e.writeSteps(inside, depth+1)
	if s.results > 0 {
		e.write(s, end, "return\n}())\n")
	}
	e.write(s, end, "})\n")
}

// writeLocals writes a block's statements. A function that reads their variables becomes a
// closure, which is set as soon as those variables exist.
func (e *emitter) writeLocals(s *snippet) {
	closures := map[*item][]*item{} // by the item that they follow
	for _, it := range s.items {
		if it.local && it.kind == token.FUNC {
			var last *item
			for _, r := range it.refs {
				if r.to != nil && r.to.item.snippet == s && r.to.item.local && r.to.item.kind != token.FUNC && (last == nil || r.to.at > last.span.Start) {
					last = r.to.item
				}
			}
			closures[last] = append(closures[last], it)
			e.write(s, it.span.Start, "var %s func", e.names[it.binds[0]])
			e.writeCode(it, it.params, it.body)
			e.write(s, it.span.Start, "\n")
		}
	}
	setClosures := func(after *item) {
		for _, it := range closures[after] {
			e.write(s, it.span.Start, "%s = func", e.names[it.binds[0]])
			e.writeCode(it, it.params, it.span.End)
			e.write(s, it.span.End, "\n")
		}
	}
	setClosures(nil)
	for _, it := range s.items {
		if !it.local || it.kind == token.FUNC {
			continue
		}
		if it.shown {
			e.write(s, it.span.Start, "_ = ")
		}
		if e.outlivesBlock(it) {
			e.write(s, it.span.Start, "if false { ")
			e.writeCode(it, it.span.Start, it.span.End)
			e.write(s, it.span.End, " }")
		} else {
			e.writeCode(it, it.span.Start, it.span.End)
		}
		e.write(s, it.span.End, "\n")
		setClosures(it)
	}
	// A later block may use a variable, or the reader may.
	for _, it := range s.items {
		for _, sym := range it.binds {
			if it.local && sym.inScope() && it.kind != token.TYPE && it.kind != token.CONST {
				e.write(s, sym.at, "_ = %s\n", sym.name)
			}
		}
	}
}

// outlivesBlock reports whether the item would release, at the end of its block, something that a
// later block goes on to use: `defer file.Close()`, or `defer cancel()` for a context.
func (e *emitter) outlivesBlock(it *item) bool {
	return it.cleanup && slices.ContainsFunc(it.refs, func(r *ref) bool {
		return r.to != nil && r.to.item.holdsState() && slices.ContainsFunc(r.to.item.binds, func(sym *symbol) bool {
			return sym.name != "err" && e.read[sym] != nil && e.read[sym].order > it.snippet.order
		})
	})
}
