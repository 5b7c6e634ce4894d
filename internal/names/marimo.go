package names

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
	"nbcheck/internal/python"
)

// graph is a marimo notebook: every cell sees what any other binds, but for private names.
// Its methods answer no on a nil graph, which is what the other formats have.
type graph struct {
	*document
	cells       []*cell
	definitions map[string]site   // each name's first
	rivals      map[string][]site // the first in each further cell that binds it
	maybe       map[string]string // why a name may be bound unseen
	doubt       string            // why any may
	deletes     bool              // some cell has a `del`
	hidden      map[string]site   // see hiddenBinding
	module      *cell             // the statements outside the cells
}

// isPrivate reports whether marimo keeps a name to its cell.
func isPrivate(name string) bool {
	return name == "__" || strings.HasPrefix(name, "_") && !strings.HasPrefix(name, "__")
}

func (d *document) checkGraph() {
	g := &graph{document: d, definitions: d.work.definitions, cells: make([]*cell, 0, len(d.Blocks)), rivals: map[string][]site{}, maybe: map[string]string{}}
	d.work.moduleBlock.Code = d.ModuleCode
	g.module = &cell{Block: &d.work.moduleBlock}
	if d.ModuleCode != nil {
		g.module.summary = d.work.summarize(d.ModuleCode.Value, python.TopLevelAwait)
		if g.module.fault != nil {
			d.syntaxError(g.module, g.module.fault)
		}
	}
	for _, block := range d.Blocks {
		if block.Language.Checker() == notebook.PythonChecker {
			g.add(block)
		}
	}
	ns := &namespace{document: d, graph: g}
	for _, c := range g.cells {
		ns.run(c)
		ns.finish()
		d.work.forget()
		ns.misses = ns.misses[:0]
	}
	g.checkDefinitions()
	g.checkSetup()
	g.checkCycles()
}

func (g *graph) add(block *notebook.Block) {
	g.work.lazyAnnotations = false // marimo compiles each cell on its own
	c := g.read(block)
	c.index, g.cells = len(g.cells), append(g.cells, c)
	for i := range c.events {
		switch at := (site{c, &c.events[i]}); at.kind {
		case bind, update:
			g.define(at)
		case nearMiss:
			if at.is(annotation) {
				g.define(at) // `x: int` claims the name, though it gives no value
			}
		case unbind:
			g.deletes = true
		case maybeBind:
			if !isPrivate(at.name) {
				g.maybe[at.name] = at.detail
			}
		case doubt:
			g.doubt = cmp.Or(g.doubt, at.detail)
		case starImport:
			g.report(at, diag.SyntaxError, "", "marimo does not allow `import *`; import the names one by one")
		}
	}
}

func (g *graph) define(at site) {
	if isPrivate(at.name) {
		return
	}
	first, defined := g.definitions[at.name]
	if !defined || first.cell == at.cell && !first.givesValue() {
		g.definitions[at.name] = at
	} else if rivals := g.rivals[at.name]; first.cell != at.cell && (len(rivals) == 0 || rivals[len(rivals)-1].cell != at.cell) {
		g.rivals[at.name] = append(rivals, at)
	}
}

func (e *event) givesValue() bool { return e.kind != nearMiss && !e.is(neverRuns) }

// binds reports whether another cell provides the name that is read at a site.
func (g *graph) binds(at site) bool {
	if g == nil || at.Setup {
		return false
	}
	first, defined := g.definitions[at.name]
	return defined && (first.cell != at.cell && first.givesValue() || len(g.rivals[at.name]) > 0)
}

func (g *graph) doubtAbout(name string) string {
	if g == nil {
		return ""
	}
	return cmp.Or(g.maybe[name], g.doubt)
}

// explain says why a name that the file plainly has is unbound all the same, or returns "".
func (g *graph) explain(at site) (string, []diag.Note) {
	if g == nil {
		return "", nil
	}
	if other, defined := g.definitions[at.name]; defined && other.kind == nearMiss {
		return explainLoss(at, other)
	} else if defined && at.Setup {
		return fmt.Sprintf("`%s` is bound %s, but the setup block runs before every cell; move the binding into it", at.name, other.place(at)),
			[]diag.Note{other.note("bound here")}
	}
	if other, found := g.hiddenBinding(at.name); found && other.cell == g.module {
		return fmt.Sprintf("`%s` is bound only at module level, which marimo's cells cannot see; move it into a cell or `with app.setup`", at.name),
			[]diag.Note{other.note("bound here, outside every cell")}
	} else if found {
		return fmt.Sprintf("`%s` is private to cell %d, since it starts with an underscore; rename it to share it", at.name, other.Cell),
			[]diag.Note{other.note("bound here")}
	}
	if slices.Contains(at.Params, at.name) {
		return fmt.Sprintf("`%s` is listed as a parameter of the cell, which binds nothing in marimo, and no cell binds it%s",
			at.name, g.hint(at, g.names)), nil
	}
	return "", nil
}

func (g *graph) names() []string { return slices.Collect(maps.Keys(g.definitions)) }

// hiddenBinding finds where a name is bound out of other cells' sight: at module level, or privately.
func (g *graph) hiddenBinding(name string) (site, bool) {
	if g.hidden == nil {
		g.hidden = map[string]site{}
		for _, c := range append([]*cell{g.module}, g.cells...) {
			for i := range c.events {
				e := &c.events[i]
				if _, seen := g.hidden[e.name]; !seen && e.kind == bind && (c == g.module || isPrivate(e.name)) {
					g.hidden[e.name] = site{c, e}
				}
			}
		}
	}
	at, found := g.hidden[name]
	return at, found
}

// checkDefinitions reports a name once, in the second cell that binds it.
func (g *graph) checkDefinitions() {
	for _, name := range slices.Sorted(maps.Keys(g.rivals)) {
		sites := slices.DeleteFunc(append([]site{g.definitions[name]}, g.rivals[name]...), func(s site) bool { return s.silent })
		if len(sites) < 2 {
			continue
		}
		notes := []diag.Note{sites[0].note("first bound here")}
		for _, other := range sites[2:min(len(sites), maxNotes)] {
			notes = append(notes, other.note("and here"))
		}
		message := fmt.Sprintf("`%s` is also bound %s, and marimo runs no cell that shares a name; rename one, or make it private as `_%[1]s`",
			name, sites[0].place(sites[1]))
		g.report(sites[1], diag.MultipleDefinitions, name, message, notes...)
	}
}

// checkSetup reports a builtin that the setup block reads and a cell rebinds. The read would work,
// but marimo takes it for a dependency, and the setup block may have none.
func (g *graph) checkSetup() {
	if len(g.cells) == 0 || !g.cells[0].Setup {
		return
	}
	setup := g.cells[0]
	for i := range setup.events {
		at := site{setup, &setup.events[i]}
		if other, defined := g.definitions[at.name]; at.kind == read && defined && other.cell != setup && isBuiltin(at.name) {
			g.reportOnce(at, diag.DependencyCycle, func() (string, []diag.Note) {
				return fmt.Sprintf("`%s` is rebound %s, so the setup block depends on a cell that runs after it; rename that variable", at.name, other.place(at)),
					[]diag.Note{other.note("bound here")}
			})
		}
	}
}

// maxNotes bounds the other places that one finding shows.
const maxNotes = 8
