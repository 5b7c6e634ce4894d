package marimo

import (
	"slices"

	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
)

// graph is what is known of a notebook's cells. Results are held until the end, since a cell may
// run again.
type graph struct {
	job   *engine.Job
	cells []*node // by the block's index
}

type node struct {
	block   *notebook.Block
	id      string
	parents []*node // as marimo found them
	result  *outcome.Result

	wanted  bool // it is one of the job's
	halted  bool // its dependants cannot run
	refused bool // by marimo, before anything ran
}

func newGraph(job *engine.Job) *graph {
	g := &graph{job: job}
	for i, id := range cellIDs(job.Doc.Blocks) {
		g.cells = append(g.cells, &node{block: job.Doc.Blocks[i], id: id, halted: true})
	}
	for _, block := range job.Blocks {
		n := g.cells[job.Index(block)]
		n.wanted, n.halted = true, false
	}
	return g
}

// load returns the cells for a new kernel. Only those that are waiting, and what they need, are
// enabled. A cell that its author skips is left out, so code that needs its names fails.
func (g *graph) load() []cell {
	needed := map[*node]bool{}
	var need func(*node)
	need = func(n *node) {
		if !needed[n] {
			needed[n] = true
			for _, parent := range n.parents {
				need(parent)
			}
		}
	}
	for _, n := range g.waiting() {
		need(n)
	}
	var cells []cell
	for index, n := range g.cells {
		if m := n.block.Markers; n.block.Disabled || !m.Skip && !m.NoRun && !m.Fragment {
			cells = append(cells, cell{ID: n.id, Block: index, Code: n.block.Code.Value, Disabled: !needed[n]})
		}
	}
	return cells
}

// learn takes in what marimo made of the cells.
func (g *graph) learn(parents map[int][]int, faults map[int]fault) {
	for index, n := range g.cells {
		n.parents = nil
		for _, parent := range parents[index] {
			if parent >= 0 && parent < len(g.cells) {
				n.parents = append(n.parents, g.cells[parent])
			}
		}
		if f, found := faults[index]; found && n.wanted && n.result == nil {
			n.halted, n.refused = true, true
			n.result = &outcome.Result{Block: n.block, Error: &outcome.Error{Type: f.Type, Text: f.Text}}
			if f.Line > 0 {
				n.result.Error.At = n.block.Code.LocateLine(f.Line)
			}
		}
	}
}

// failToStart fails the first cell that is waiting, and holds up the rest.
func (g *graph) failToStart(f fault) {
	waiting := g.waiting()
	for i, n := range waiting {
		if i == 0 {
			n.halted, n.result = true, &outcome.Result{Block: n.block, Error: &outcome.Error{Type: f.Type, Text: f.Text, Fatal: true}}
		} else {
			n.parents = waiting[:1]
		}
	}
}

// settled says which cells have a result from an earlier process.
func (g *graph) settled() []bool {
	settled := make([]bool, len(g.cells))
	for index, n := range g.cells {
		settled[index] = n.result != nil
	}
	return settled
}

// record keeps a cell's latest run, as marimo shows it, but never forgets a failure or a warning.
// A settled cell is running again only for its names.
func (g *graph) record(index int, result *outcome.Result, halted, settled bool) {
	n := g.cells[index]
	n.halted = halted
	result.Ended = false // the notebook goes on
	switch earlier := n.result; {
	case earlier == nil:
		n.result = result
	case !settled && earlier.Error == nil:
		result.Duration += earlier.Duration
		if len(result.Findings) == 0 {
			result.Findings = earlier.Findings
		}
		n.result = result
	}
}

// waiting returns the cells that have not run, and still could.
func (g *graph) waiting() []*node {
	obstacles := map[*node]*node{}
	return slices.DeleteFunc(slices.Clone(g.cells), func(n *node) bool {
		return !n.wanted || n.result != nil || n.obstacle(obstacles) != nil
	})
}

// obstacle returns a halted ancestor, or nil.
func (n *node) obstacle(known map[*node]*node) *node {
	if found, seen := known[n]; seen {
		return found
	}
	known[n] = nil // there may be a cycle
	for _, parent := range n.parents {
		if parent.halted {
			known[n] = parent
		} else {
			known[n] = parent.obstacle(known)
		}
		if known[n] != nil {
			break
		}
	}
	return known[n]
}

// finishRun hands over the results of the cells that ran or were refused.
func (g *graph) finishRun() {
	for _, n := range g.cells {
		if n.refused {
			g.job.Finish(n.result)
		}
	}
	for _, n := range g.cells {
		if n.result == nil || n.refused {
			continue
		}
		// A cell that does not parse is not in marimo's graph, so its dependants ran without it.
		if raised := n.result.Error; raised == nil || raised.Type != "NameError" || g.job.Begin(n.block) {
			g.job.Finish(n.result)
		}
	}
}

// finishRest says why each other cell did not run.
func (g *graph) finishRest() {
	obstacles := map[*node]*node{}
	for _, n := range g.cells {
		if cause := n.obstacle(obstacles); n.wanted && n.result == nil && cause != nil {
			g.job.Finish(engine.HeldUp(n.block, "depends on", g.job.Result(cause.block)))
		}
	}
}
