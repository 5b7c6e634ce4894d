package program

import (
	"math"
	"slices"

	"nbcheck/internal/gocode"
)

// nested is the first of some blocks that are linked by variables, with the others below it.
type nested struct {
	*view
	below []*nested // the others, split again by the links that are left without it

	// Each block below reads a variable of a block whose order is at least this.
	floor int
}

// nest splits views, which are in the page's order, into those that are linked by variables. It
// goes from the last to the first, and puts under each whatever later ones it is linked to.
func nest(views []*view) []*nested {
	links := map[*gocode.Snippet][]*gocode.Snippet{} // to later blocks
	present := map[*gocode.Snippet]bool{}
	for _, v := range views {
		present[v.snippet] = true
		for _, from := range v.state {
			if from.Order < v.snippet.Order {
				links[from] = append(links[from], v.snippet)
			} else {
				links[v.snippet] = append(links[v.snippet], from)
			}
		}
	}
	nodes, above := map[*gocode.Snippet]*nested{}, map[*nested]*nested{}
	var top func(*nested) *nested
	top = func(n *nested) *nested {
		if above[n] == nil {
			return n
		}
		above[n] = top(above[n])
		return above[n]
	}
	for _, v := range slices.Backward(views) {
		n := &nested{view: v, floor: math.MaxInt}
		for _, later := range links[v.snippet] {
			if other := top(nodes[later]); other != nil && other != n {
				above[other], n.below, n.floor = n, append(n.below, other), min(n.floor, other.floor, other.latestRead(present))
			}
		}
		slices.SortFunc(n.below, func(a, b *nested) int { return compareViews(a.view, b.view) })
		nodes[v.snippet] = n
	}
	var tops []*nested
	for _, v := range views {
		if n := nodes[v.snippet]; above[n] == nil {
			tops = append(tops, n)
		}
	}
	return tops
}

func compareViews(a, b *view) int { return a.snippet.Order - b.snippet.Order }

// latestRead returns the order of the nearest block above whose variables it reads, or -1.
func (v *view) latestRead(among map[*gocode.Snippet]bool) int {
	latest := -1
	for _, from := range v.state {
		if from.Order < v.snippet.Order && among[from] {
			latest = max(latest, from.Order)
		}
	}
	return latest
}

func (n *nested) appendViews(views []*view) []*view {
	views = append(views, n.view)
	for _, other := range n.below {
		views = other.appendViews(views)
	}
	return views
}

// independent returns the blocks below that can run even if this one has failed.
func (n *nested) independent() []*view {
	if n.floor >= n.snippet.Order {
		return nil
	}
	lost := map[*gocode.Snippet]bool{n.snippet: true}
	return slices.DeleteFunc(slices.SortedFunc(slices.Values(n.appendViews(nil)[1:]), compareViews), func(v *view) bool {
		lost[v.snippet] = slices.ContainsFunc(v.state, func(from *gocode.Snippet) bool { return lost[from] })
		return lost[v.snippet]
	})
}
