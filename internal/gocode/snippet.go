// Package gocode parses a page's Go blocks and resolves their names. The static check and both
// engines use it, so they agree on what every name means.
//
// A block is cut into items: imports, declarations and statements. Each name that an item reads is
// resolved to the item that binds it (page.go).
package gocode

import (
	"go/token"
	"slices"

	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
)

// Snippet is one parsed block.
type Snippet struct {
	Block *notebook.Block
	Order int // among its page's Go blocks
	Items []*Item
	refs  []*Ref // of all its items, in order
	file  *file  // nil if it does not parse

	Pkg     string // from its package clause
	Results int    // how many values its bare statements return
	Main    *Symbol

	Serves bool // it calls what is meant to wait for clients for ever

	Syntax  *syntaxError
	Excerpt string // why it is valid as a quotation, though it can never compile

	Unshadowed []string // the selections, such as url.Parse, that Unshadow has changed since it was last planned
}

type syntaxError struct {
	At      int
	Message string
	Elision string // why `check` may take the block for an excerpt; it fails in a run all the same
}

// Whole reports whether the block is a complete program, which is held to all of Go's rules.
func (s *Snippet) Whole() bool { return s.Pkg == "main" && s.Main != nil }

// Compilable reports whether the block is neither invalid nor a quotation.
func (s *Snippet) Compilable() bool { return s.Syntax == nil && s.Excerpt == "" }

// Item is one import, declaration or statement at the top of a block.
type Item struct {
	Snippet *Snippet    // nil for an import that nbcheck supplies
	Kind    token.Token // IMPORT, CONST, TYPE, VAR, FUNC, or statement
	Span    diag.Span
	Binds   []*Symbol
	Refs    []*Ref
	Members []string // what it selects or lists in an interface, which may be a method's name

	Path     string // of an import
	guessed  bool   // the import has no name of its own, so the package's was taken from its path
	Receiver *Ref   // of a method
	Params   int    // where a function's signature starts
	Body     int    // and where its body does
	Generic  bool
	Cleanup  bool // a deferred call that releases something
	Shown    bool // an expression that stands alone, to show its value in a comment

	Local bool // stands inside a function, not at the level of the package
}

// Statement is the kind of an item that is no declaration.
const Statement = token.SEMICOLON

// HoldsState reports whether the item's names get their values by running.
func (it *Item) HoldsState() bool { return it.Kind == Statement || it.Kind == token.VAR }

// Symbol is a name that an item binds. A method's is in no scope.
type Symbol struct {
	Item    *Item
	Name    string
	At      int
	Methods []*Symbol // of a type, in the page's order
}

// Ref is a use of a name that is bound outside every function of its item.
type Ref struct {
	Name    string
	At      int
	Member  string // what is selected from it
	End     int    // of the selection
	certain bool   // it must be bound; other refs may be predeclared names or a struct's fields
	Key     bool   // of a composite literal

	To        *Symbol
	Qualified bool // To is its member, in a package that the page itself shows
	Bare      bool // To is the import of the package that exports it
	unchecked bool // it may come from an import whose names are not known
}

func (it *Item) bind(name string, at int) *Symbol {
	sym := &Symbol{Item: it, Name: name, At: at}
	it.Binds = append(it.Binds, sym)
	return sym
}

// InScope reports whether other items can name the symbol.
func (sym *Symbol) InScope() bool {
	special := sym.Item.Kind == token.FUNC && (sym.Name == "main" || sym.Name == "init")
	return sym.Item.Receiver == nil && sym.Name != "_" && sym.Name != "." && !special
}

// Uses returns the names that a block binds, and those that it may need from other blocks. Imports
// are left out: they do not fail with their block.
func Uses(block *notebook.Block) (binds, reads []string) {
	s := parse(block)
	own := ownScope(s)
	for _, it := range s.Items {
		for _, sym := range it.Binds {
			if sym.InScope() && it.Kind != token.IMPORT {
				binds = append(binds, sym.Name)
			}
		}
		for _, r := range it.Refs {
			if !r.Key && own.find(it, r, nil) == nil {
				reads = append(reads, r.Name)
			}
		}
	}
	slices.Sort(reads)
	return binds, slices.Compact(reads)
}
