// Package gocode turns a page's Go blocks into Go programs. The static check and both engines use
// it, so they agree on what every name means.
//
// A block is cut into items: imports, declarations and statements. Each name that an item reads is
// resolved to the item that binds it (page.go). Blocks are then grouped into programs (plan.go),
// whose source is put together from the items and maps back to the page (emit.go).
package gocode

import (
	"go/token"
	"slices"

	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
)

// snippet is one parsed block.
type snippet struct {
	block *notebook.Block
	order int // among its page's Go blocks
	items []*item

	pkg     string // from its package clause
	results int    // how many values its bare statements return
	main    *symbol

	syntax  *syntaxError
	excerpt string // why it is valid as a quotation, though it can never compile

	unshadowed []string // the selections, such as url.Parse, that Unshadow has changed since it was last planned
}

type syntaxError struct {
	at      int
	message string
}

// whole reports whether the block is a complete program, which is held to all of Go's rules.
func (s *snippet) whole() bool { return s.pkg == "main" && s.main != nil }

func (s *snippet) compilable() bool { return s.syntax == nil && s.excerpt == "" }

// item is one import, declaration or statement at the top of a block.
type item struct {
	snippet *snippet    // nil for an import that nbcheck supplies
	kind    token.Token // IMPORT, CONST, TYPE, VAR, FUNC, or statement
	span    diag.Span
	binds   []*symbol
	refs    []*ref
	members []string // what it selects or lists in an interface, which may be a method's name

	path     string // of an import
	guessed  bool   // the import has no name of its own, so the package's was taken from its path
	receiver *ref   // of a method
	params   int    // where a function's signature starts
	body     int    // and where its body does
	generic  bool
	cleanup  bool // a deferred call that releases something
	shown    bool // an expression that stands alone, to show its value in a comment

	local bool // stands inside a function, not at the level of the package
}

const statement = token.SEMICOLON

// holdsState reports whether the item's names get their values by running.
func (it *item) holdsState() bool { return it.kind == statement || it.kind == token.VAR }

// symbol is a name that an item binds. A method's is in no scope.
type symbol struct {
	item    *item
	name    string
	at      int
	methods []*symbol // of a type, in the page's order
}

// ref is a use of a name that is bound outside every function of its item.
type ref struct {
	name    string
	at      int
	member  string // what is selected from it
	end     int    // of the selection
	certain bool   // it must be bound; other refs may be predeclared names or a struct's fields
	key     bool   // of a composite literal

	to        *symbol
	qualified bool // to is its member, in a package that the page itself shows
	bare      bool // to is the import of the package that exports it
	unchecked bool // it may come from an import whose names are not known
}

func (it *item) bind(name string, at int) *symbol {
	sym := &symbol{item: it, name: name, at: at}
	it.binds = append(it.binds, sym)
	return sym
}

// inScope reports whether other items can name the symbol.
func (sym *symbol) inScope() bool {
	special := sym.item.kind == token.FUNC && (sym.name == "main" || sym.name == "init")
	return sym.item.receiver == nil && sym.name != "_" && sym.name != "." && !special
}

// Uses returns the names that a block binds, and those that it may need from other blocks. Imports
// are left out: they do not fail with their block.
func Uses(block *notebook.Block) (binds, reads []string) {
	s := parse(block)
	own := ownScope(s)
	for _, it := range s.items {
		for _, sym := range it.binds {
			if sym.inScope() && it.kind != token.IMPORT {
				binds = append(binds, sym.name)
			}
		}
		for _, r := range it.refs {
			if !r.key && own.find(it, r, nil) == nil {
				reads = append(reads, r.name)
			}
		}
	}
	slices.Sort(reads)
	return binds, slices.Compact(reads)
}
