package names

import (
	"fmt"
	"slices"
	"strings"

	"nbcheck/internal/diag"
)

// edge says that a cell reads a name that another binds, or deletes one that another reads.
type edge struct {
	occurrence
	from, to int // among the graph's cells
}

// edges returns each cell's dependencies. For marimo any mention counts, even in a function or an
// annotation. A name with several definitions already has its finding, and makes no edge.
func (g *graph) edges() [][]edge {
	all := g.work.links
	edges := make([][]edge, len(g.snippets))
	linked := make([]int, len(g.snippets)) // 1 + the last cell found to depend on each
	readers := g.readers()
	for from, c := range g.snippets {
		first := len(all)
		link := func(e *event, to *snippet) {
			if to != c && linked[to.index] != from+1 {
				linked[to.index] = from + 1
				all = append(all, edge{occurrence{c, e}, from, to.index})
			}
		}
		for i := range c.events {
			e := &c.events[i]
			if e.kind != read && e.kind != unbind || c.Setup || c.silent {
				continue
			}
			switch other, defined := g.definitions[e.name]; {
			case !defined || other.snippet == c || g.redefinitions[e.name] != nil:
			case e.kind == read:
				link(e, other.snippet)
			default:
				for _, reader := range readers[e.name] {
					link(e, reader)
				}
				// A second cell that deletes it forms a circle with this one, and needs no other edge.
				readers[e.name] = []*snippet{c}
			}
		}
		edges[from] = all[first:]
	}
	g.work.links = all
	return edges
}

// readers returns the cells that read each name, if any cell deletes one.
func (g *graph) readers() map[string][]*snippet {
	if !g.deletes {
		return nil
	}
	readers := map[string][]*snippet{}
	for _, c := range g.snippets {
		for i := range c.events {
			e := &c.events[i]
			if listed := readers[e.name]; e.kind == read && (listed == nil || listed[len(listed)-1] != c) {
				readers[e.name] = append(listed, c)
			}
		}
	}
	return readers
}

// checkCycles reports each knot of cells once, by the first circle that a depth-first search closes.
func (g *graph) checkCycles() {
	const (
		unvisited = iota
		onPath
		done
	)
	edges := g.edges()
	if !slices.ContainsFunc(g.work.links, func(e edge) bool { return e.to > e.from }) {
		return // the cells are in order already
	}
	state := make([]uint8, len(edges))
	var path []edge
	knotted := 0 // how many edges of the path lie in or before a circle that has been reported
	position := make([]int, len(edges))
	for root := range edges {
		if state[root] != unvisited {
			continue
		}
		state[root], position[root] = onPath, 0
		for current := root; state[root] != done; {
			if len(edges[current]) == 0 {
				state[current] = done
				if len(path) > 0 {
					current, path = path[len(path)-1].from, path[:len(path)-1]
				}
				knotted = min(knotted, len(path)+1)
				continue
			}
			next := edges[current][0]
			edges[current] = edges[current][1:]
			switch {
			case state[next.to] == unvisited:
				path, current = append(path, next), next.to
				state[current], position[current] = onPath, len(path)
			case state[next.to] == onPath && position[next.to] >= knotted:
				g.reportCycle(append(slices.Clone(path[position[next.to]:]), next))
				knotted = len(path) + 1
			}
		}
		knotted = 0
	}
}

func (g *graph) reportCycle(circle []edge) {
	var steps []string
	var notes []diag.Note
	for i, e := range circle[:min(len(circle), maxNotes)] {
		step := "cell %d reads `%s` from cell %d"
		if e.kind == unbind {
			step = "cell %d deletes `%s`, which cell %d needs"
		}
		steps = append(steps, fmt.Sprintf(step, e.Cell, e.name, g.snippets[e.to].Cell))
		if i > 0 {
			notes = append(notes, e.note(fmt.Sprintf("`%s` is used here", e.name)))
		}
	}
	if len(circle) > maxNotes {
		steps = append(steps, "and so on")
	}
	message := fmt.Sprintf("marimo cannot order these cells: %s; merge them, or move one of the names", strings.Join(steps, ", "))
	g.report(circle[0].occurrence, diag.DependencyCycle, circle[0].name, message, notes...)
}
