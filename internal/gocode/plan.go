package gocode

import (
	"cmp"
	"go/token"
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
		held := heldTypes{}
		for _, s := range space {
			s.unshadowed = nil
			if step := steps[s.block]; step != nil && !broken(s.block) {
				v := &view{snippet: s, step: step, items: map[*item]bool{}}
				if v.gather(usable, steps, held) {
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
