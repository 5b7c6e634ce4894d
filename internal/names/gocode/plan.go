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

// Step says how one block runs, or why it cannot.
type Step struct {
	Block   *notebook.Block
	Program *Program // nil if one of the next three is set
	Parts   []Part
	// State lists the blocks whose variables it reads, which must have run in the same process.
	State []*notebook.Block

	Syntax     *diag.Note
	Unrunnable string // why it is no fault that the block cannot be compiled
	Lacks      *Lack
}

// Lack is a name that a block needs from one that is left out.
type Lack struct {
	Name  string
	Block *notebook.Block
}

// view is all that one block needs in order to compile.
type view struct {
	snippet *snippet
	step    *Step
	items   map[*item]bool
	state   []*snippet // the other blocks whose variables it reads itself
}

// Plan returns the steps that run the given blocks. Declarations are taken from any block of the
// page that is not broken, and variables only from those that run.
//
// A program that shares no variable is built as it is written. The other blocks share one program,
// unless they need different versions of a type: each should print it as the page has defined it
// by then.
func (p *Page) Plan(blocks []*notebook.Block, broken func(*notebook.Block) bool) map[*notebook.Block]*Step {
	steps := map[*notebook.Block]*Step{}
	for _, block := range blocks {
		steps[block] = &Step{Block: block}
	}
	for _, space := range p.spaces {
		place(space)
		usable := func(s *snippet) bool { return s.compilable() && !broken(s.block) }
		var views []*view
		for _, s := range space {
			if step := steps[s.block]; step != nil && !broken(s.block) {
				v := &view{snippet: s, step: step, items: map[*item]bool{}}
				if v.gather(usable, steps) {
					views = append(views, v)
				}
			}
		}
		var shared []*group
		for _, g := range groupByState(views) {
			if len(g.views) == 1 && g.views[0].standsAlone() {
				g.emitAlone()
			} else if i := slices.IndexFunc(shared, g.agreesWith); i >= 0 {
				shared[i].merge(g)
			} else {
				shared = append(shared, g)
			}
		}
		for _, g := range shared {
			g.emitShared()
		}
	}
	return steps
}

// place decides which items stand inside a function. Statements must, and so must whatever reads
// their variables. Other variables do too, so that they get their values in the page's order,
// unless something at the level of the package reads them.
func place(space []*snippet) {
	readers := map[*item][]*item{}
	var all []*item
	for _, s := range space {
		for _, it := range s.items {
			it.local, all = false, append(all, it)
			for _, r := range it.refs {
				if r.to != nil {
					readers[r.to.item] = append(readers[r.to.item], it)
				}
			}
		}
	}
	var sink func(*item)
	sink = func(it *item) {
		if !it.local {
			it.local = true
			for _, reader := range readers[it] {
				sink(reader)
			}
		}
	}
	for _, it := range all {
		if it.kind == statement {
			sink(it)
		}
	}
	for _, it := range slices.Backward(all) {
		pins := func(reader *item) bool { return !reader.local || compareItems(reader, it) <= 0 }
		if it.kind == token.VAR && it.snippet.pkg == "" && !embeds(it) && !slices.ContainsFunc(readers[it], pins) {
			it.local = true
		}
	}
}

func compareItems(a, b *item) int {
	if a.snippet == nil || b.snippet == nil {
		order := func(it *item) int { return cmp.Or(it.snippet, &snippet{order: -1}).order }
		return cmp.Or(order(a)-order(b), cmp.Compare(a.path, b.path))
	}
	return cmp.Or(a.snippet.order-b.snippet.order, a.span.Start-b.span.Start)
}

// gather collects the items that the block needs, and reports whether it has them all.
func (v *view) gather(usable func(*snippet) bool, steps map[*notebook.Block]*Step) bool {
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
	// What another block's statements read is that block's own state, and so is not direct.
	need := func(sym *symbol, direct bool) {
		it, from := sym.item, sym.item.snippet
		if direct && from != s && (it.local || it.holdsState()) && !slices.Contains(v.state, from) {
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
			for _, r := range it.refs {
				if r.to != nil {
					need(r.to, !it.local || it.snippet == s)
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
			for _, method := range v.methods(sym, mentioned, usable) {
				need(method, true)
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
