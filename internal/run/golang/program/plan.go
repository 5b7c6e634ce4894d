package program

import (
	"cmp"
	"go/token"
	"slices"

	"nbcheck/internal/diag"
	"nbcheck/internal/gocode"
	"nbcheck/internal/notebook"
)

// Step says how one block runs, or why it cannot.
type Step struct {
	Block   *notebook.Block
	Program *Program // nil if one of the next three is set
	Parts   []gocode.Part
	// State lists the blocks whose variables it reads, which must have run in the same process.
	State []*notebook.Block
	// UnrunTest names a test of the block that its program cannot run.
	UnrunTest string

	Serves bool // it starts a server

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
func Plan(p *gocode.Page, blocks []*notebook.Block, broken func(*notebook.Block) bool) map[*notebook.Block]*Step {
	steps := map[*notebook.Block]*Step{}
	for _, block := range blocks {
		steps[block] = &Step{Block: block}
	}
	for _, space := range p.Spaces {
		place(space)
		usable := func(s *gocode.Snippet) bool { return s.Compilable() && !broken(s.Block) }
		var views []*view
		held := heldTypes{}
		for _, s := range space {
			s.Unshadowed = nil
			if step := steps[s.Block]; step != nil && !broken(s.Block) {
				step.Serves = s.Serves
				v := &view{snippet: s, step: step, items: map[*gocode.Item]bool{}}
				if !v.gather(usable, steps, held) {
					continue
				}
				// A test runs only in a program of its own, which can set untouched variables anew.
				if s.Tests() != nil && v.standsAlone() && !slices.ContainsFunc(views, v.mayBeChangedBy) {
					v.state, step.State = nil, nil
				}
				views = append(views, v)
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
func place(space []*gocode.Snippet) {
	readers := map[*gocode.Item][]*gocode.Item{}
	var all []*gocode.Item
	for _, s := range space {
		for _, it := range s.Items {
			it.Local, all = false, append(all, it)
			for _, r := range it.Refs {
				if r.To != nil {
					readers[r.To.Item] = append(readers[r.To.Item], it)
				}
			}
		}
	}
	var sink func(*gocode.Item)
	sink = func(it *gocode.Item) {
		if !it.Local {
			it.Local = true
			for _, reader := range readers[it] {
				sink(reader)
			}
		}
	}
	for _, it := range all {
		if it.Kind == gocode.Statement {
			sink(it)
		}
	}
	for _, it := range slices.Backward(all) {
		pins := func(reader *gocode.Item) bool { return !reader.Local || compareItems(reader, it) <= 0 }
		if it.Kind == token.VAR && it.Snippet.Pkg == "" && !embeds(it) && !slices.ContainsFunc(readers[it], pins) {
			it.Local = true
		}
	}
}

func compareItems(a, b *gocode.Item) int {
	if a.Snippet == nil || b.Snippet == nil {
		order := func(it *gocode.Item) int { return cmp.Or(it.Snippet, &gocode.Snippet{Order: -1}).Order }
		return cmp.Or(order(a)-order(b), cmp.Compare(a.Path, b.Path))
	}
	return cmp.Or(a.Snippet.Order-b.Snippet.Order, a.Span.Start-b.Span.Start)
}
