package program

import (
	"go/token"
	"maps"
	"slices"

	"nbcheck/internal/gocode"
	"nbcheck/internal/notebook"
)

// group is blocks that run in one program.
type group struct {
	views []*view
	items map[*gocode.Item]bool
	types map[string]*shape
}

// shape is the version of a named type that a group holds.
type shape struct {
	symbol  *gocode.Symbol
	methods map[*gocode.Item]bool
	seen    bool // code runs with it, and would notice another method
}

// groupByState puts blocks that share variables into one group.
func groupByState(views []*view) []*group {
	var groups []*group
	for _, linked := range nest(views) {
		g := &group{items: map[*gocode.Item]bool{}, types: map[string]*shape{}}
		for _, v := range linked.appendViews(nil) {
			g.merge(groupOf(v))
		}
		groups = append(groups, g)
	}
	return groups
}

func groupOf(v *view) *group {
	g := &group{views: []*view{v}, items: v.items, types: map[string]*shape{}}
	for _, it := range slices.SortedFunc(maps.Keys(v.items), compareItems) {
		if it.Kind != token.TYPE {
			continue
		}
		for _, sym := range it.Binds {
			t := &shape{symbol: sym, methods: map[*gocode.Item]bool{}, seen: v.snippet.Executes()}
			for _, method := range sym.Methods {
				if v.items[method.Item] {
					t.methods[method.Item] = true
				}
			}
			g.types[sym.Name] = t
		}
	}
	return g
}

// agreesWith reports whether two groups can share a program without either noticing.
func (g *group) agreesWith(other *group) bool {
	for name, a := range g.types {
		if b := other.types[name]; b != nil && (a.symbol != b.symbol || a.notices(b) || b.notices(a)) {
			return false
		}
	}
	return true
}

func (t *shape) notices(other *shape) bool {
	for method := range other.methods {
		if t.seen && !t.methods[method] {
			return true
		}
	}
	return false
}

func (g *group) merge(other *group) {
	g.views = append(g.views, other.views...)
	maps.Copy(g.items, other.items)
	for name, t := range other.types {
		if known := g.types[name]; known != nil && known.symbol == t.symbol {
			maps.Copy(known.methods, t.methods)
			known.seen = known.seen || t.seen
		} else {
			g.types[name] = t
		}
	}
}

// imports lists the packages that the group's blocks need, in the order of their paths.
func (g *group) imports() (imports []Import) {
	needing := map[string][]*notebook.Block{}
	for _, v := range g.views {
		for it := range v.items {
			if it.Kind == token.IMPORT {
				needing[it.Path] = append(needing[it.Path], v.snippet.Block)
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(needing)) {
		imports = append(imports, Import{path, slices.Compact(needing[path])})
	}
	return imports
}
