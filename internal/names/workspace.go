package names

import (
	"sync"

	"nbcheck/internal/notebook"
	"nbcheck/internal/slab"
)

// workspace is the memory that one document's check needs. Most documents are small, and taking it
// anew for each would cost as much as parsing them.
type workspace struct {
	summarizer
	snippets    slab.Slab[snippet]
	values      slab.Slab[variable]
	variables   map[string]*variable
	definitions map[string]occurrence
	links       []edge
	moduleBlock notebook.Block // for the code outside a marimo notebook's cells
}

var workspaces = sync.Pool{New: func() any {
	return &workspace{variables: map[string]*variable{}, definitions: map[string]occurrence{}}
}}

func newWorkspace() *workspace { return workspaces.Get().(*workspace) }

// release clears what would keep the document's file in memory.
func (w *workspace) release() {
	clear(w.events)
	clear(w.links)
	w.summarizer, w.links = summarizer{events: w.events[:0], locals: w.locals[:0]}, w.links[:0]
	w.moduleBlock.Code = nil
	w.snippets.Clear()
	w.forget()
	w.definitions = emptied(w.definitions)
	workspaces.Put(w)
}

// forget drops every variable.
func (w *workspace) forget() {
	w.values.Clear()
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
