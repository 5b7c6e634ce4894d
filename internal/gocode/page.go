package gocode

import (
	"cmp"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"sync"

	"nbcheck/internal/gocode/stdlib"
	"nbcheck/internal/notebook"
)

// Page is the Go blocks of one document, with their names resolved.
type Page struct {
	// Module returns the module that encloses the page, or nil.
	Module func() *Module

	spaces   [][]*snippet // one for each namespace
	snippets map[*notebook.Block]*snippet
	supplied map[string]*symbol // the imports that nbcheck adds, by path
}

// Read parses a document's Go blocks and resolves their names.
func Read(doc *notebook.Document) *Page {
	p := &Page{
		Module:   sync.OnceValue(func() *Module { return findModule(filepath.Dir(doc.Path)) }),
		snippets: map[*notebook.Block]*snippet{},
		supplied: map[string]*symbol{},
	}
	for _, block := range doc.Blocks {
		if block.Language.Checker() != notebook.GoChecker {
			continue
		}
		if p.spaces == nil || block.Markers.Fresh {
			p.spaces = append(p.spaces, nil)
		}
		s := parse(block)
		s.order = len(p.snippets)
		for _, it := range s.items {
			if it.guessed && !stdlib.Has(it.path) {
				if name := p.Module().library(it.path).name; name != "" {
					it.binds[0].name, it.guessed = name, false
				}
			}
		}
		p.snippets[block] = s
		p.spaces[len(p.spaces)-1] = append(p.spaces[len(p.spaces)-1], s)
	}
	for _, space := range p.spaces {
		p.resolve(space)
	}
	return p
}

// scope holds every symbol of each name, in order.
type scope map[string][]*symbol

func ownScope(s *snippet) scope {
	own := scope{}
	own.add(s)
	return own
}

func (sc scope) add(s *snippet) {
	for _, it := range s.items {
		for _, sym := range it.binds {
			if sym.inScope() {
				sc[sym.name] = append(sc[sym.name], sym)
			}
		}
	}
}

// find resolves a ref among its own block's symbols. Statements see variables from top to bottom,
// so `x := x + 1` reads the x of the blocks above; all else is visible throughout.
func (sc scope) find(from *item, r *ref, above *symbol) *symbol {
	candidates := sc[r.name]
	before, _ := slices.BinarySearchFunc(candidates, from.span.Start, func(sym *symbol, at int) int { return sym.item.span.Start - at })
	if before > 0 {
		return candidates[before-1]
	}
	if len(candidates) > 0 {
		later := candidates[0].item
		inOrder := from.kind == statement || from.kind == token.VAR && (later.kind == statement || later == from && above != nil)
		if !later.holdsState() || !inOrder {
			return candidates[0]
		}
	}
	return above
}

// namespace is the state of resolving one run of blocks.
type namespace struct {
	page     *Page
	all      scope
	above    map[string]*symbol
	packages map[string]scope // those that the page shows, other than main
	open     []*symbol        // dot imports, and imports of unknown packages that nothing has named
}

func (p *Page) resolve(space []*snippet) {
	ns := &namespace{page: p, all: scope{}, above: map[string]*symbol{}, packages: map[string]scope{}}
	named := map[string]bool{}
	for _, s := range space {
		ns.all.add(s)
		for _, it := range s.items {
			for _, r := range it.refs {
				named[r.name] = named[r.name] || r.member != ""
			}
		}
	}
	for _, s := range space {
		own := ownScope(s)
		for _, it := range s.items {
			if it.kind == token.IMPORT && (it.binds[0].name == "." || it.guessed && !stdlib.Has(it.path) && !named[it.binds[0].name]) {
				ns.open = append(ns.open, it.binds[0])
			}
		}
		ns.resolveBlock(s, own)
		for name, symbols := range own {
			ns.above[name] = symbols[len(symbols)-1]
		}
		if s.pkg != "" && s.pkg != "main" {
			if ns.packages[s.pkg] == nil {
				ns.packages[s.pkg] = scope{}
			}
			ns.packages[s.pkg].add(s)
		}
	}
}

func (ns *namespace) resolveBlock(s *snippet, own scope) {
	selected := map[string][]string{}
	for _, it := range s.items {
		for _, r := range it.refs {
			if r.member != "" {
				selected[r.name] = append(selected[r.name], r.member)
			}
		}
	}
	for _, it := range s.items {
		for _, r := range it.refs {
			r.to = own.find(it, r, ns.visible(s, r))
			if r.to != nil && r.key && r.to.item.kind != token.CONST && !r.to.item.holdsState() {
				r.to = nil // a field that shares the name of a type or a function
			}
			if r.to == nil && !r.key && types.Universe.Lookup(r.name) == nil {
				ns.resolveElsewhere(it, r, selected[r.name])
			}
		}
		if it.receiver != nil && it.receiver.to != nil {
			it.receiver.to.methods = append(it.receiver.to.methods, it.binds[0])
		}
	}
}

// visible returns what the blocks above bind a name to. A whole program inherits no import.
func (ns *namespace) visible(s *snippet, r *ref) *symbol {
	sym := ns.above[r.name]
	if sym != nil && sym.item.kind == token.IMPORT {
		lacksMember := stdlib.Has(sym.item.path) && !hasMember(sym.item.path, r.member)
		if s.whole() || r.member == "" || lacksMember && sym.item.guessed {
			return nil
		}
	}
	return sym
}

// hasMember is true where the package's members are not known.
func hasMember(path, name string) bool {
	members := stdlib.Members(path)
	_, found := slices.BinarySearch(members, name)
	return found || members == nil
}

// resolveElsewhere looks for a name that neither its block nor those above bind.
func (ns *namespace) resolveElsewhere(from *item, r *ref, selected []string) {
	s, qualifies := from.snippet, token.IsExported(r.member)
	if qualifies && !s.whole() {
		if shown := ns.packages[r.name][r.member]; len(shown) > 0 {
			r.to, r.qualified = shown[len(shown)-1], true
			return
		}
		if path, ok := stdlib.Find(r.name, selected); ok {
			if !hasMember(path, r.member) {
				path = cmp.Or(ns.page.Module().packageNamed(r.name), path)
			}
			r.to = ns.page.supply(r.name, path)
			return
		}
	}
	// As in any Go package, a declaration may follow its use.
	for _, sym := range ns.all[r.name] {
		it := sym.item
		ordered := it.kind == statement || it.kind == token.VAR && from.holdsState()
		foreign := s.whole() && (it.kind == token.IMPORT || it.snippet.whole())
		if it.snippet.order > s.order && !ordered && !foreign {
			r.to = sym
			return
		}
	}
	if qualifies && !s.whole() {
		if path := ns.page.Module().packageNamed(r.name); path != "" {
			r.to = ns.page.supply(r.name, path)
			return
		}
	}
	if token.IsExported(r.name) && r.certain && !s.whole() {
		if path := ns.page.Module().packageWith(r.name); path != "" {
			r.to, r.bare = ns.page.supply(ns.page.Module().library(path).name, path), true
			return
		}
	}
	for _, sym := range slices.Backward(ns.open) {
		path, dot := sym.item.path, sym.name == "."
		members := ns.page.members(path)
		exported := token.IsExported(r.name) && (members == nil || slices.Contains(members, r.name))
		switch {
		case dot && !exported, !dot && !qualifies, s.whole() && sym.item.snippet != s:
			continue
		case dot && members != nil && !s.whole():
			// A real dot import would clash with whatever any block of the program declares.
			r.to, r.bare = ns.page.supply(cmp.Or(ns.page.Module().library(path).name, stdlib.Name(path)), path), true
		default:
			r.to, r.unchecked = sym, !dot || members == nil
		}
		return
	}
}

// members returns what a package of the standard library or of the module exports, or else nil.
func (p *Page) members(path string) []string {
	if members := stdlib.Members(path); members != nil {
		return members
	}
	return p.Module().library(path).members
}

func (p *Page) supply(name, path string) *symbol {
	if p.supplied[path] == nil {
		p.supplied[path] = (&item{kind: token.IMPORT, path: path}).bind(name, 0)
	}
	return p.supplied[path]
}
