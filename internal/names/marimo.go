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
	snippets      []*snippet
	definitions   map[string]occurrence   // each name's first
	redefinitions map[string][]occurrence // the first in each further cell that binds it
	maybe         map[string]string       // why a name may be bound unseen
	maybeAny      string                  // why any may
	deletes       bool                    // some cell has a `del`
	hidden        map[string]occurrence   // see hiddenBinding
	module        *snippet                // the statements outside the cells
}

// isPrivate reports whether marimo keeps a name to its cell.
func isPrivate(name string) bool {
	return name == "__" || strings.HasPrefix(name, "_") && !strings.HasPrefix(name, "__")
}

func (d *document) checkGraph() {
	g := &graph{document: d, definitions: d.work.definitions, snippets: make([]*snippet, 0, len(d.Blocks)), redefinitions: map[string][]occurrence{}, maybe: map[string]string{}}
	d.work.moduleBlock.Code = d.ModuleCode
	g.module = &snippet{Block: &d.work.moduleBlock}
	if d.ModuleCode != nil {
		g.module.summary = d.work.summarize(d.ModuleCode.Value, python.TopLevelAwait)
		if g.module.fault != nil {
			d.syntaxError(g.module)
		}
	}
	for _, block := range d.Blocks {
		if block.Language.Checker() == notebook.PythonChecker {
			g.add(block)
		}
	}
	ns := &namespace{document: d, graph: g}
	for _, c := range g.snippets {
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
	c.index, g.snippets = len(g.snippets), append(g.snippets, c)
	for i := range c.events {
		switch at := (occurrence{c, &c.events[i]}); at.kind {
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
		case maybeBindAny:
			g.maybeAny = cmp.Or(g.maybeAny, at.detail)
		case starImport:
			g.report(at, diag.SyntaxError, "", "marimo does not allow `import *`; import the names one by one")
		}
	}
}

func (g *graph) define(at occurrence) {
	if isPrivate(at.name) {
		return
	}
	first, defined := g.definitions[at.name]
	if !defined || first.snippet == at.snippet && !first.givesValue() {
		g.definitions[at.name] = at
	} else if redefinitions := g.redefinitions[at.name]; first.snippet != at.snippet && (len(redefinitions) == 0 || redefinitions[len(redefinitions)-1].snippet != at.snippet) {
		g.redefinitions[at.name] = append(redefinitions, at)
	}
}

func (e *event) givesValue() bool { return e.kind != nearMiss && !e.is(neverRuns) }

// binds reports whether another cell provides the name that is read at an occurrence.
func (g *graph) binds(at occurrence) bool {
	if g == nil || at.Setup {
		return false
	}
	first, defined := g.definitions[at.name]
	return defined && (first.snippet != at.snippet && first.givesValue() || len(g.redefinitions[at.name]) > 0)
}

func (g *graph) whyUnchecked(name string) string {
	if g == nil {
		return ""
	}
	return cmp.Or(g.maybe[name], g.maybeAny)
}

// explain says why a name that the file plainly has is unbound all the same, or returns "".
func (g *graph) explain(at occurrence) (string, []diag.Note) {
	if g == nil {
		return "", nil
	}
	if other, defined := g.definitions[at.name]; defined && other.kind == nearMiss {
		return explainLoss(at, other)
	} else if defined && at.Setup {
		return fmt.Sprintf("`%s` is bound %s, but the setup block runs before every cell; move the binding into it", at.name, other.place(at)),
			[]diag.Note{other.note("bound here")}
	}
	if other, found := g.hiddenBinding(at.name); found && other.snippet == g.module {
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
func (g *graph) hiddenBinding(name string) (occurrence, bool) {
	if g.hidden == nil {
		g.hidden = map[string]occurrence{}
		for _, c := range append([]*snippet{g.module}, g.snippets...) {
			for i := range c.events {
				e := &c.events[i]
				if _, seen := g.hidden[e.name]; !seen && e.kind == bind && (c == g.module || isPrivate(e.name)) {
					g.hidden[e.name] = occurrence{c, e}
				}
			}
		}
	}
	at, found := g.hidden[name]
	return at, found
}

// checkDefinitions reports a name once, in the second cell that binds it.
func (g *graph) checkDefinitions() {
	for _, name := range slices.Sorted(maps.Keys(g.redefinitions)) {
		occurrences := slices.DeleteFunc(append([]occurrence{g.definitions[name]}, g.redefinitions[name]...), func(s occurrence) bool { return s.silent })
		if len(occurrences) < 2 {
			continue
		}
		notes := []diag.Note{occurrences[0].note("first bound here")}
		for _, other := range occurrences[2:min(len(occurrences), maxNotes)] {
			notes = append(notes, other.note("and here"))
		}
		message := fmt.Sprintf("`%s` is also bound %s, and marimo runs no cell that shares a name; rename one, or make it private as `_%[1]s`",
			name, occurrences[0].place(occurrences[1]))
		g.report(occurrences[1], diag.MultipleDefinitions, name, message, notes...)
	}
}

// checkSetup reports a builtin that the setup block reads and a cell rebinds. The read would work,
// but marimo takes it for a dependency, and the setup block may have none.
func (g *graph) checkSetup() {
	if len(g.snippets) == 0 || !g.snippets[0].Setup {
		return
	}
	setup := g.snippets[0]
	for i := range setup.events {
		at := occurrence{setup, &setup.events[i]}
		if other, defined := g.definitions[at.name]; at.kind == read && defined && other.snippet != setup && isBuiltin(at.name) {
			g.reportOnce(at, diag.DependencyCycle, func() (string, []diag.Note) {
				return fmt.Sprintf("`%s` is rebound %s, so the setup block depends on a cell that runs after it; rename that variable", at.name, other.place(at)),
					[]diag.Note{other.note("bound here")}
			})
		}
	}
}

// maxNotes bounds the other places that one finding shows.
const maxNotes = 8
