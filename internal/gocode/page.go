package gocode

import (
	"cmp"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"nbcheck/internal/gocode/stdlib"
	"nbcheck/internal/notebook"
)

// Page is the Go blocks of one document, with their names resolved.
type Page struct {
	// Module returns the module that encloses the page, or nil.
	Module func() *Module

	Spaces   [][]*Snippet // one for each namespace
	snippets map[*notebook.Block]*Snippet
	supplied map[string]*Symbol // the imports that nbcheck adds, by path
}

// Read parses a document's Go blocks and resolves their names.
func Read(doc *notebook.Document) *Page {
	p := &Page{
		Module:   sync.OnceValue(func() *Module { return FindModule(filepath.Dir(doc.Path)) }),
		snippets: map[*notebook.Block]*Snippet{},
		supplied: map[string]*Symbol{},
	}
	for _, block := range doc.Blocks {
		if block.Language.Checker() != notebook.GoChecker {
			continue
		}
		if p.Spaces == nil || block.Markers.Fresh {
			p.Spaces = append(p.Spaces, nil)
		}
		s := parse(block)
		s.Order = len(p.snippets)
		for _, it := range s.Items {
			if it.guessed && !stdlib.Has(it.Path) {
				if name := p.Module().library(it.Path).name; name != "" {
					it.Binds[0].Name, it.guessed = name, false
				}
			}
		}
		p.snippets[block] = s
		p.Spaces[len(p.Spaces)-1] = append(p.Spaces[len(p.Spaces)-1], s)
	}
	for _, space := range p.Spaces {
		p.resolve(space)
		requireMain(space)
	}
	return p
}

// requireMain refuses a `package main` whose page neither has a main function nor goes on to use it.
func requireMain(space []*Snippet) {
	runs := func(s *Snippet) bool {
		return s.Main != nil || !s.Compilable() || s.Tests() != nil || slices.ContainsFunc(s.Items, func(it *Item) bool { return it.Kind == Statement })
	}
	if slices.ContainsFunc(space, runs) {
		return
	}
	for _, s := range space {
		if s.Pkg == "main" && s.Block.UncheckedNames == "" {
			at := scan(s.Block.Code.Value, 0)[0].at
			s.Syntax = &syntaxError{At: at, Message: "`package main` has no `func main` on this page", Elision: partOfProgram}
		}
	}
}

// scope holds every symbol of each name, in order.
type scope map[string][]*Symbol

func ownScope(s *Snippet) scope {
	own := scope{}
	own.add(s)
	return own
}

func (sc scope) add(s *Snippet) {
	for _, it := range s.Items {
		for _, sym := range it.Binds {
			if sym.InScope() {
				sc[sym.Name] = append(sc[sym.Name], sym)
			}
		}
	}
}

// find resolves a ref among its own block's symbols. Statements see variables from top to bottom,
// so `x := x + 1` reads the x of the blocks above; all else is visible throughout.
func (sc scope) find(from *Item, r *Ref, above *Symbol) *Symbol {
	candidates := sc[r.Name]
	before, _ := slices.BinarySearchFunc(candidates, from.Span.Start, func(sym *Symbol, at int) int { return sym.Item.Span.Start - at })
	if before > 0 {
		return candidates[before-1]
	}
	if len(candidates) > 0 {
		later := candidates[0].Item
		inOrder := from.Kind == Statement || from.Kind == token.VAR && (later.Kind == Statement || later == from && above != nil)
		if !later.HoldsState() || !inOrder {
			return candidates[0]
		}
	}
	return above
}

// namespace is the state of resolving one run of blocks.
type namespace struct {
	page      *Page
	all       scope
	above     map[string]*Symbol
	packages  map[string]scope     // those that the page shows, other than main
	selected  map[string][]string  // the members that any block takes from each name
	namesakes map[[2]string]string // what namesakeOf has found, by name and standard package
	open      []*Symbol            // dot imports, and imports of unknown packages that nothing has named
}

func (p *Page) resolve(space []*Snippet) {
	ns := &namespace{page: p, all: scope{}, above: map[string]*Symbol{}, packages: map[string]scope{}, selected: selections(space...), namesakes: map[[2]string]string{}}
	for _, s := range space {
		ns.all.add(s)
	}
	for _, s := range space {
		own := ownScope(s)
		for _, it := range s.Items {
			if it.Kind == token.IMPORT && (it.Binds[0].Name == "." || it.guessed && !stdlib.Has(it.Path) && (ns.selected[it.Binds[0].Name] == nil || ns.selected[otherName(it.Path)] != nil)) {
				ns.open = append(ns.open, it.Binds[0])
			}
		}
		ns.resolveBlock(s, own)
		for name, symbols := range own {
			ns.above[name] = symbols[len(symbols)-1]
		}
		if s.Pkg != "" && s.Pkg != "main" {
			if ns.packages[s.Pkg] == nil {
				ns.packages[s.Pkg] = scope{}
			}
			ns.packages[s.Pkg].add(s)
		}
	}
}

// selections returns the members that some blocks take from each name.
func selections(snippets ...*Snippet) map[string][]string {
	selected := map[string][]string{}
	for _, s := range snippets {
		for _, r := range s.refs {
			if r.Member != "" {
				selected[r.Name] = append(selected[r.Name], r.Member)
			}
		}
	}
	return selected
}

func (ns *namespace) resolveBlock(s *Snippet, own scope) {
	selected := selections(s)
	for _, it := range s.Items {
		for _, r := range it.Refs {
			r.To = own.find(it, r, ns.visible(s, r))
			if r.To != nil && r.Key && r.To.Item.Kind != token.CONST && !r.To.Item.HoldsState() {
				r.To = nil // a field that shares the name of a type or a function
			}
			if r.To == nil && !r.Key && types.Universe.Lookup(r.Name) == nil {
				ns.resolveElsewhere(it, r, selected[r.Name])
			}
		}
		if it.Receiver != nil && it.Receiver.To != nil {
			it.Receiver.To.Methods = append(it.Receiver.To.Methods, it.Binds[0])
		}
	}
}

// visible returns what the blocks above bind a name to. A whole program inherits no import.
func (ns *namespace) visible(s *Snippet, r *Ref) *Symbol {
	sym := ns.above[r.Name]
	if sym != nil && sym.Item.Kind == token.IMPORT {
		lacksMember := stdlib.Has(sym.Item.Path) && !hasMember(sym.Item.Path, r.Member)
		if s.Whole() || r.Member == "" || lacksMember && sym.Item.guessed {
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
func (ns *namespace) resolveElsewhere(from *Item, r *Ref, selected []string) {
	s, qualifies := from.Snippet, token.IsExported(r.Member)
	if qualifies && !s.Whole() {
		if shown := ns.packages[r.Name][r.Member]; len(shown) > 0 {
			r.To, r.Qualified = shown[len(shown)-1], true
			return
		}
		if path, ok := stdlib.Find(r.Name, selected); ok {
			if !hasMember(path, r.Member) {
				path = cmp.Or(ns.page.Module().packageNamed(r.Name), path)
			} else if own := ns.namesakeOf(r.Name, path); own != "" && slices.Contains(ns.page.members(own), r.Member) {
				path = own
			}
			r.To = ns.page.supply(r.Name, path)
			return
		}
	}
	// As in any Go package, a declaration may follow its use.
	for _, sym := range ns.all[r.Name] {
		it := sym.Item
		ordered := it.Kind == Statement || it.Kind == token.VAR && from.HoldsState()
		// A whole program takes a later declaration only from another file of its package.
		foreign := s.Whole() && (it.Kind == token.IMPORT || it.Snippet.Whole() || it.Snippet.Pkg != "main")
		if it.Snippet.Order > s.Order && !ordered && !foreign {
			r.To = sym
			return
		}
	}
	if qualifies && !s.Whole() {
		if path := ns.page.Module().packageNamed(r.Name); path != "" {
			r.To = ns.page.supply(r.Name, path)
			return
		}
	}
	if token.IsExported(r.Name) && r.certain && !s.Whole() {
		if path := ns.page.Module().packageWith(r.Name); path != "" {
			r.To, r.Bare = ns.page.supply(ns.page.Module().library(path).name, path), true
			return
		}
	}
	for _, sym := range slices.Backward(ns.open) {
		path, dot := sym.Item.Path, sym.Name == "."
		members := ns.page.members(path)
		exported := token.IsExported(r.Name) && (members == nil || slices.Contains(members, r.Name))
		switch {
		case dot && !exported, !dot && !qualifies, s.Whole() && sym.Item.Snippet != s:
			continue
		case dot && members != nil && !s.Whole():
			// A real dot import would clash with whatever any block of the program declares.
			r.To, r.Bare = ns.page.supply(cmp.Or(ns.page.Module().library(path).name, stdlib.Name(path)), path), true
		default:
			r.To, r.unchecked = sym, !dot || members == nil
		}
		return
	}
}

// namesakeOf returns the module's package of a standard one's name, if the page takes a member that
// only the module's has. One that both have, such as ast.Node, is then the module's too.
func (ns *namespace) namesakeOf(name, standard string) string {
	key := [2]string{name, standard}
	if own, known := ns.namesakes[key]; known {
		return own
	}
	ns.namesakes[key] = ""
	for _, member := range ns.selected[name] {
		if hasMember(standard, member) {
			continue
		}
		if own := ns.page.Module().packageNamed(name); slices.Contains(ns.page.members(own), member) {
			ns.namesakes[key] = own
		}
	}
	return ns.namesakes[key]
}

// members returns what a package of the standard library or of the module exports, or else nil.
func (p *Page) members(path string) []string {
	if members := stdlib.Members(path); members != nil {
		return members
	}
	return p.Module().library(path).members
}

func (p *Page) supply(name, path string) *Symbol {
	if p.supplied[path] == nil {
		p.supplied[path] = (&Item{Kind: token.IMPORT, Path: path}).bind(name, 0)
	}
	return p.supplied[path]
}

// otherName returns a second name that a package may have: pot for example.org/tea-pot/v2, and v1 for example.org/api/v1.
func otherName(importPath string) string {
	first := stdlib.Name(importPath)
	rest := importPath[strings.LastIndex(importPath, first)+len(first):]
	name, _, _ := strings.Cut(strings.TrimLeft(rest, "-/"), "/")
	return name
}
