// Package names finds the Python names that a document reads and cannot have, without running it.
//
// Each block is parsed and boiled down to events: what it does to the global namespace, in order.
// The format's visibility rule then judges the events: top to bottom for Jupyter and Markdown, a
// graph for marimo. Wherever the code could bind a name unseen, the name is counted as unchecked.
package names

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"nbcheck/internal/diag"
	"nbcheck/internal/disk"
	"nbcheck/internal/excerpt"
	"nbcheck/internal/library"
	"nbcheck/internal/notebook"
)

// Checker checks the documents of one project. It is safe for concurrent use.
type Checker struct {
	root     string
	library  *library.Project
	preamble string
	pages    Pages
	scripts  disk.Memo[*script]
}

// New returns a Checker for the project at root, whose modules are in a library. The preamble is
// code that runs before the first block of every page.
func New(root string, modules *library.Project, preamble string, pages Pages) *Checker {
	return &Checker{root: root, library: modules, preamble: preamble, pages: pages}
}

// snippet is a Python block with what it does.
type snippet struct {
	*notebook.Block
	summary
	index  int    // in a marimo graph
	silent bool   // its author asked for no findings; what it binds still counts
	noqas  []noqa // nil until asked
}

// document is the state of one check.
type document struct {
	*notebook.Document
	*Checker
	reporter
	work     *workspace
	observer *Observer // never nil, though it may have no functions
	page     *excerpt.Page

	afterExercise map[*notebook.Block]bool // from the first one on; nil until asked
	boundInProse  map[string]bool          // nil until asked
}

// Check reports syntax errors and every rule on names, in Python blocks and transcripts. The
// free names of what may be excerpts go to the page instead. The page and the observer may be nil.
func (c *Checker) Check(doc *notebook.Document, page *excerpt.Page, observer *Observer) diag.Verdict {
	if len(doc.Blocks) == 0 && doc.ModuleCode == nil {
		return diag.Verdict{}
	}
	d := &document{Document: doc, Checker: c, reporter: reporter{doc: doc}, work: newWorkspace(), page: page}
	defer d.work.release()
	d.work.observer, d.observer = observer, cmp.Or(observer, new(Observer))
	d.work.start()
	if d.isGraph() {
		d.checkGraph()
	} else {
		d.checkSequence()
	}
	if d.mayNotBePython() {
		d.verdict = diag.Verdict{}
		for _, block := range doc.Blocks {
			d.unchecked(block.Location(), "block", "its notebook names no language, and much of it is not Python")
		}
	}
	return d.verdict
}

// manyFaults are more syntax errors than slips would explain.
const manyFaults = 5

// mayNotBePython reports whether a notebook has lost the name of its kernel, and a third of its cells do not parse.
func (d *document) mayNotBePython() bool {
	faults := 0
	for _, finding := range d.verdict.Findings {
		if finding.Rule == diag.SyntaxError {
			faults++
		}
	}
	return faults >= max(manyFaults, len(d.Blocks)/3) && d.Format.JSON && d.Kernel == "" && !gjson.GetBytes(d.Metadata(), "language_info").Exists()
}

func (d *document) isGraph() bool {
	return d.Format.Visibility == notebook.Graph
}

// read summarizes a block and reports its syntax error.
func (d *document) read(block *notebook.Block) *snippet {
	d.work.mayElide = d.page.Allows(block)
	c := d.work.snippets.Next()
	*c = snippet{Block: block, summary: d.work.block(block), silent: block.IsExcused() || block.Markers.Fragment}
	fenceFault := d.page.FenceFault(block, c.fault != nil || c.elision != "", firstFault)
	switch {
	case block.IsExcused() || block.Markers.Template:
	case fenceFault != nil && !c.hasNoqa(0, diag.SyntaxError):
		d.verdict.Checked.Blocks++
		d.verdict.Findings = append(d.verdict.Findings, *fenceFault)
	case c.fault != nil && block.Expected != nil && strings.Contains(block.Expected.Text.Value, "SyntaxError"):
		d.unchecked(block.Location(), "block", "its expected output is its syntax error")
	case c.fault != nil && block.Test != nil && strings.HasPrefix(strings.TrimSpace(block.Code.Value), ">>> ") && !block.Language.IsTranscript():
		d.unchecked(block.Location(), "block", "it hides a transcript, for a doctest of the whole page")
	case c.fault != nil && block.StoresError("SyntaxError", "IndentationError", "TabError"):
		d.unchecked(block.Location(), "block", "it was saved with its syntax error, as a lesson")
	case c.fault != nil && block.IsShellInEditor():
		d.unchecked(block.Location(), "block", "VS Code saved it as a cell of shell code")
	case c.fault != nil && (!d.page.Allows(block) || endsInGap(c)) && d.isExercise(block, true), c.fault != nil && !d.Format.Fenced && awaitsAnswer(c):
		d.unchecked(block.Location(), "block", leftToStudent)
		c.events = []event{{kind: maybeBindAny, detail: leftToStudent}}
	case c.fault != nil && python2Syntax().MatchString(c.fault.Message) && d.isPython2():
		d.unchecked(block.Location(), "block", forPython2)
	case c.hasBlanks():
		d.unchecked(block.Location(), "block", leftToStudent)
		c.silent = true
	case c.fault != nil:
		d.syntaxError(c)
	case block.Markers.Fragment:
	case c.elision != "":
		d.page.Elide()
		d.unchecked(block.Location(), "block", c.elision)
	default:
		d.verdict.Checked.Blocks++
	}
	c.events = d.expand(c.events)
	return c
}
