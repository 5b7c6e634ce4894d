package program

// A page may redefine a name, or give a type more methods as it goes. So each block has its own view:
// the items that it needs, as they stand at its place. Blocks whose views agree can share a program.

import (
	"cmp"
	"fmt"
	"go/token"
	"maps"
	"slices"

	"nbcheck/internal/diag"
	"nbcheck/internal/gocode"
	"nbcheck/internal/notebook"
)

// view is all that one block needs in order to compile.
type view struct {
	snippet *gocode.Snippet
	step    *Step
	items   map[*gocode.Item]bool
	state   []*gocode.Snippet // the other blocks whose variables it reads itself
}

// gather collects the items that the block needs, and reports whether it has them all.
func (v *view) gather(usable func(*gocode.Snippet) bool, steps map[*notebook.Block]*Step, held heldTypes) bool {
	s, step := v.snippet, v.step
	if s.Syntax != nil {
		step.Syntax = &diag.Note{Location: s.Block.Code.Locate(s.Syntax.At, s.Syntax.At+1), Message: s.Syntax.Message}
		return false
	}
	step.Unrunnable = s.Excerpt
	if s.Excerpt != "" {
		return false
	}
	queue := slices.Clone(s.Items)
	for _, it := range queue {
		v.items[it] = true
	}
	need := func(sym *gocode.Symbol) {
		it, from := sym.Item, sym.Item.Snippet
		if from != s && (it.Local || it.HoldsState()) && !slices.Contains(v.state, from) {
			v.state = append(v.state, from)
		}
		if v.items[it] {
			return
		}
		v.items[it], queue = true, append(queue, it)
		switch {
		case it.Kind == token.IMPORT:
		case !usable(from) && from.Excerpt != "":
			step.Unrunnable = fmt.Sprintf("it needs `%s` from a block that cannot be compiled: %s", sym.Name, from.Excerpt)
		case it.Local && from.Order > s.Order:
			step.Unrunnable = fmt.Sprintf("it needs `%s`, which reads a variable that only a later block sets", sym.Name)
		case it.Local && steps[from.Block] != nil && steps[from.Block].Unrunnable != "":
			step.Unrunnable = steps[from.Block].Unrunnable
		case !usable(from), it.Local && (steps[from.Block] == nil || steps[from.Block].Parts == nil):
			step.Lacks = cmp.Or(step.Lacks, &Lack{sym.Name, from.Block})
		}
	}

	mentioned := map[string]bool{}
	var types []*gocode.Symbol
	for len(queue) > 0 {
		for ; len(queue) > 0; queue = queue[1:] {
			it := queue[0]
			if it.Local && it.Kind == token.FUNC && (it.Receiver != nil || it.Generic) {
				step.Unrunnable = fmt.Sprintf("`%s` reads a variable of a bare statement; declare that with `var`", it.Binds[0].Name)
			}
			if it.Local && it.Snippet != s {
				// Its own block has gathered what it reads, but its types may have gained methods since.
				types = append(types, held.of(it)...)
				continue
			}
			for _, r := range it.Refs {
				if r.To != nil {
					need(r.To)
				}
			}
			for _, member := range it.Members {
				mentioned[member] = true
			}
			if it.Kind == token.TYPE {
				types = append(types, it.Binds...)
			}
		}
		for _, sym := range types {
			v.items[sym.Item] = true
			for _, method := range v.methods(sym, mentioned, usable) {
				need(method)
			}
		}
	}
	if step.Unrunnable != "" || step.Lacks != nil {
		return false
	}
	step.Parts = gocode.PartsOf(s)
	for _, from := range v.state {
		if from.Order < s.Order && steps[from.Block] != nil {
			step.State = append(step.State, from.Block)
		}
	}
	return true
}

// methods returns a type's methods as they stand at the block, and those others that it mentions.
func (v *view) methods(sym *gocode.Symbol, mentioned map[string]bool, usable func(*gocode.Snippet) bool) []*gocode.Symbol {
	chosen := map[string]*gocode.Symbol{}
	for _, method := range sym.Methods {
		from, wanted := method.Item.Snippet, mentioned[method.Name]
		above := from.Order <= v.snippet.Order
		if above && (wanted || usable(from) && !method.Item.Local) || !above && wanted && chosen[method.Name] == nil {
			chosen[method.Name] = method
		}
	}
	return slices.SortedFunc(maps.Values(chosen), func(a, b *gocode.Symbol) int { return compareItems(a.Item, b.Item) })
}

// standsAlone reports whether the block can be a program with its own main function.
func (v *view) standsAlone() bool {
	for it := range v.items {
		if it.Local {
			return false
		}
	}
	return (v.snippet.Main != nil || v.snippet.Tests() != nil) && len(v.step.Parts) == 1
}

// mayBeChangedBy reports whether another block does more than declare, with one of the variables that this one needs.
func (v *view) mayBeChangedBy(other *view) bool {
	acts := len(other.step.Parts) > 1 || slices.ContainsFunc(other.snippet.Items, func(it *gocode.Item) bool {
		isForEffect := it.Kind != token.IMPORT && it.Receiver == nil && len(it.Binds) > 0 && !it.Binds[0].InScope() // main, init or `var _`
		return it.Kind == gocode.Statement || isForEffect
	})
	for it := range v.items {
		if acts && it.HoldsState() && other.items[it] {
			return true
		}
	}
	return false
}

// heldTypes remembers, for each item inside a function, the page's types that its values may have.
type heldTypes map[*gocode.Item][]*gocode.Symbol

func (held heldTypes) of(start *gocode.Item) []*gocode.Symbol {
	if types, known := held[start]; known {
		return types
	}
	held[start] = nil // closures may call each other
	var types []*gocode.Symbol
	seen := map[*gocode.Item]bool{}
	var visit func(*gocode.Item)
	visit = func(it *gocode.Item) {
		if seen[it] {
			return
		}
		seen[it] = true
		if it.Kind == token.TYPE {
			types = append(types, it.Binds...)
		}
		if it.Local && it.Snippet != start.Snippet {
			for _, sym := range held.of(it) {
				visit(sym.Item)
			}
			return
		}
		for _, r := range it.Refs {
			if r.To != nil {
				visit(r.To.Item)
			}
		}
	}
	visit(start)
	held[start] = types
	return types
}
