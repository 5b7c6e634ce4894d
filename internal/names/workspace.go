package names

import "sync"

// workspace is the memory that one document's check needs. Most documents are small, and taking it
// anew for each would cost as much as parsing them.
type workspace struct {
	summarizer
	cells       pile[cell]
	values      pile[variable]
	variables   map[string]*variable
	definitions map[string]site
	links       []edge
}

var workspaces = sync.Pool{New: func() any {
	return &workspace{variables: map[string]*variable{}, definitions: map[string]site{}}
}}

func newWorkspace() *workspace { return workspaces.Get().(*workspace) }

// release clears what would keep the document's file in memory.
func (w *workspace) release() {
	clear(w.events)
	clear(w.links)
	w.summarizer, w.links = summarizer{events: w.events[:0], locals: w.locals[:0]}, w.links[:0]
	w.cells.reset()
	w.forget()
	w.definitions = emptied(w.definitions)
	workspaces.Put(w)
}

// forget drops every variable.
func (w *workspace) forget() {
	w.values.reset()
	w.variables = emptied(w.variables)
}

// emptied gives up a large map, since clearing costs its full size each time, however little it holds.
func emptied[T any](m map[string]T) map[string]T {
	if len(m) > 256 {
		return map[string]T{}
	}
	clear(m)
	return m
}

// pile hands out zero values, from memory that is used again after a reset.
type pile[T any] struct{ items []T }

func (p *pile[T]) next() *T {
	if len(p.items) == cap(p.items) {
		p.items = make([]T, 0, max(2*cap(p.items), 16)) // those handed out stay where they are
	}
	p.items = p.items[:len(p.items)+1]
	return &p.items[len(p.items)-1]
}

func (p *pile[T]) reset() {
	clear(p.items)
	p.items = p.items[:0]
}
