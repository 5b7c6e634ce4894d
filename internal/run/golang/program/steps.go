package program

import (
	"go/token"
	"slices"
	"strings"

	"nbcheck/internal/gocode"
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
		if !slices.ContainsFunc(n.snippet.Items, func(it *gocode.Item) bool { return it.Local }) {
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
	end := len(strings.TrimRight(s.Block.Code.Value, " \t\n"))
	e.write(s, 0, "%s.Add(%d, func() {\n", driver, e.PartNumber(s.Block, 0))
	if s.Results > 0 {
		e.write(s, 0, "%s.Returned(func() (_%s interface{}) {\n", driver, strings.Repeat(", _", s.Results-1))
	}
	call := func(name string, local bool) {
		for _, it := range s.Items {
			if it.Kind == token.FUNC && it.Receiver == nil && it.Binds[0].Name == name && it.Local == local {
				e.write(s, it.Span.Start, "%s()\n", e.names[it.Binds[0]])
			}
		}
	}
	call("init", false) // before the statements, unless it reads their variables
	e.writeLocals(s)
	call("init", true)
	call("main", false)
	call("main", true)
	for i, part := range v.step.Parts[1:] {
		e.write(s, part.Example.At, "%s.Add(%d, %s)\n", driver, e.PartNumber(s.Block, i+1), e.names[part.Example])
	}
	e.writeSteps(inside, depth+1)
	if s.Results > 0 {
		e.write(s, end, "return\n}())\n")
	}
	e.write(s, end, "})\n")
}

// writeLocals writes a block's statements. A function that reads their variables becomes a
// closure, which is set as soon as those variables exist.
func (e *emitter) writeLocals(s *gocode.Snippet) {
	closures := map[*gocode.Item][]*gocode.Item{} // by the item that they follow
	for _, it := range s.Items {
		if it.Local && it.Kind == token.FUNC {
			var last *gocode.Item
			for _, r := range it.Refs {
				if r.To != nil && r.To.Item.Snippet == s && r.To.Item.Local && r.To.Item.Kind != token.FUNC && (last == nil || r.To.At > last.Span.Start) {
					last = r.To.Item
				}
			}
			closures[last] = append(closures[last], it)
			e.write(s, it.Span.Start, "var %s func", e.names[it.Binds[0]])
			e.writeCode(it, it.Params, it.Body)
			e.write(s, it.Span.Start, "\n")
		}
	}
	setClosures := func(after *gocode.Item) {
		for _, it := range closures[after] {
			e.write(s, it.Span.Start, "%s = func", e.names[it.Binds[0]])
			e.writeCode(it, it.Params, it.Span.End)
			e.write(s, it.Span.End, "\n")
		}
	}
	setClosures(nil)
	for _, it := range s.Items {
		if !it.Local || it.Kind == token.FUNC {
			continue
		}
		if it.Shown {
			e.write(s, it.Span.Start, "_ = ")
		}
		if e.outlivesBlock(it) {
			e.write(s, it.Span.Start, "if false { ")
			e.writeCode(it, it.Span.Start, it.Span.End)
			e.write(s, it.Span.End, " }")
		} else {
			e.writeCode(it, it.Span.Start, it.Span.End)
		}
		e.write(s, it.Span.End, "\n")
		setClosures(it)
	}
	// A later block may use a variable, or the reader may.
	for _, it := range s.Items {
		for _, sym := range it.Binds {
			if it.Local && sym.InScope() && it.Kind != token.TYPE && it.Kind != token.CONST {
				e.write(s, sym.At, "_ = %s\n", sym.Name)
			}
		}
	}
}

// outlivesBlock reports whether the item would release, at the end of its block, something that a
// later block goes on to use: `defer file.Close()`, or `defer cancel()` for a context.
func (e *emitter) outlivesBlock(it *gocode.Item) bool {
	return it.Cleanup && slices.ContainsFunc(it.Refs, func(r *gocode.Ref) bool {
		return r.To != nil && r.To.Item.HoldsState() && slices.ContainsFunc(r.To.Item.Binds, func(sym *gocode.Symbol) bool {
			return sym.Name != "err" && e.read[sym] != nil && e.read[sym].Order > it.Snippet.Order
		})
	})
}
