package gocode

import (
	"cmp"
	"fmt"
	"go/token"
	"maps"
	"slices"

	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
)

// view is all that one block needs in order to compile.
type view struct {
	snippet *snippet
	step    *Step
	items   map[*item]bool
	state   []*snippet // the other blocks whose variables it reads itself
}

// gather collects the items that the block needs, and reports whether it has them all.
func (v *view) gather(usable func(*snippet) bool, steps map[*notebook.Block]*Step, held heldTypes) bool {
	s, step := v.snippet, v.step
	if s.syntax != nil {
		step.Syntax = &diag.Note{Location: s.block.Code.Locate(s.syntax.at, s.syntax.at+1), Message: s.syntax.message}
		return false
	}
	if step.Unrunnable = s.excerpt; s.excerpt != "" {
		return false
	}
	queue := slices.Clone(s.items)
	for _, it := range queue {
		v.items[it] = true
	}
	need := func(sym *symbol) {
		it, from := sym.item, sym.item.snippet
		if from != s && (it.local || it.holdsState()) && !slices.Contains(v.state, from) {
			v.state = append(v.state, from)
		}
		if v.items[it] {
			return
		}
		v.items[it], queue = true, append(queue, it)
		switch {
		case it.kind == token.IMPORT:
		case !usable(from) && from.excerpt != "":
			step.Unrunnable = fmt.Sprintf("it needs `%s` from a block that cannot be compiled: %s", sym.name, from.excerpt)
		case it.local && from.order > s.order:
			step.Unrunnable = fmt.Sprintf("it needs `%s`, which reads a variable that only a later block sets", sym.name)
		case it.local && steps[from.block] != nil && steps[from.block].Unrunnable != "":
			step.Unrunnable = steps[from.block].Unrunnable
		case !usable(from), it.local && (steps[from.block] == nil || steps[from.block].Parts == nil):
			step.Lacks = cmp.Or(step.Lacks, &Lack{sym.name, from.block})
		}
	}

	mentioned := map[string]bool{}
	var types []*symbol
	for len(queue) > 0 {
		for ; len(queue) > 0; queue = queue[1:] {
			it := queue[0]
			if it.local && it.kind == token.FUNC && (it.receiver != nil || it.generic) {
				step.Unrunnable = fmt.Sprintf("`%s` reads a variable of a bare statement; declare that with `var`", it.binds[0].name)
			}
			if it.local && it.snippet != s {
				// Its own block has gathered what it reads, but its types may have gained methods since.
				types = append(types, held.of(it)...)
				continue
			}
			for _, r := range it.refs {
				if r.to != nil {
					need(r.to)
				}
			}
			for _, member := range it.members {
				mentioned[member] = true
			}
			if it.kind == token.TYPE {
				types = append(types, it.binds...)
			}
		}
		for _, sym := range types {
			v.items[sym.item] = true
			for _, method := range v.methods(sym, mentioned, usable) {
				need(method)
			}
		}
	}
	if step.Unrunnable != "" || step.Lacks != nil {
		return false
	}
	step.Parts = partsOf(s)
	for _, from := range v.state {
		if from.order < s.order && steps[from.block] != nil {
			step.State = append(step.State, from.block)
		}
	}
	return true
}

// methods returns a type's methods as they stand at the block, and those others that it mentions.
func (v *view) methods(sym *symbol, mentioned map[string]bool, usable func(*snippet) bool) []*symbol {
	chosen := map[string]*symbol{}
	for _, method := range sym.methods {
		from, wanted := method.item.snippet, mentioned[method.name]
		above := from.order <= v.snippet.order
		if above && (wanted || usable(from) && !method.item.local) || !above && wanted && chosen[method.name] == nil {
			chosen[method.name] = method
		}
	}
	return slices.SortedFunc(maps.Values(chosen), func(a, b *symbol) int { return compareItems(a.item, b.item) })
}

// standsAlone reports whether the block can be a program with its own main function.
func (v *view) standsAlone() bool {
	for it := range v.items {
		if it.local {
			return false
		}
	}
	return (v.snippet.main != nil || v.snippet.tests() != nil) && len(v.step.Parts) == 1
}

// heldTypes remembers, for each item inside a function, the page's types that its values may have.
type heldTypes map[*item][]*symbol

func (held heldTypes) of(start *item) []*symbol {
	if types, known := held[start]; known {
		return types
	}
	held[start] = nil // closures may call each other
	var types []*symbol
	seen := map[*item]bool{}
	var visit func(*item)
	visit = func(it *item) {
		if seen[it] {
			return
		}
		if seen[it] = true; it.kind == token.TYPE {
			types = append(types, it.binds...)
		}
		if it.local && it.snippet != start.snippet {
			for _, sym := range held.of(it) {
				visit(sym.item)
			}
			return
		}
		for _, r := range it.refs {
			if r.to != nil {
				visit(r.to.item)
			}
		}
	}
	visit(start)
	held[start] = types
	return types
}
