// Package names finds the Python names that a document reads and cannot have, without running it.
//
// Each block is parsed and boiled down to events: what it does to the global namespace, in order.
// The format's visibility rule then judges the events: top to bottom for Jupyter and Markdown, a
// graph for marimo. Wherever the code could bind a name unseen, the name is counted as unchecked.
package names

import (
	"path/filepath"
	"sync"

	"nbcheck/internal/diag"
	"nbcheck/internal/disk"
	"nbcheck/internal/notebook"
	"nbcheck/internal/python"
)

// Checker checks the documents of one project. It is safe for concurrent use.
type Checker struct {
	sources  *sources
	preamble func() summary
}

// New returns a Checker for the project at root. The preamble is code that runs before the first
// block of every Markdown page.
func New(root string, folders *disk.Folders, preamble string) *Checker {
	return &Checker{
		sources: newSources(root, folders),
		preamble: sync.OnceValue(func() summary {
			return new(summarizer).summarize(preamble, python.TopLevelAwait)
		}),
	}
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
	work    *workspace
	imports importChecker
}

// Check reports syntax errors and every rule on names, in Python blocks and transcripts.
func (c *Checker) Check(doc *notebook.Document) diag.Verdict {
	if len(doc.Blocks) == 0 && doc.ModuleCode == nil {
		return diag.Verdict{}
	}
	d := &document{Document: doc, Checker: c, reporter: reporter{doc: doc}, work: newWorkspace()}
	defer d.work.release()
	d.imports = importChecker{document: d, snippets: make([]*snippet, 0, len(doc.Blocks)), folder: filepath.Dir(doc.Path)}
	if d.isGraph() {
		d.checkGraph()
	} else {
		d.checkSequence()
	}
	d.imports.finish()
	return d.verdict
}

func (d *document) isGraph() bool {
	return d.Format.Visibility == notebook.Graph
}

// read summarizes a block and reports its syntax error.
func (d *document) read(block *notebook.Block) *snippet {
	markers, excused := &block.Markers, block.IsExcused()
	c := d.work.snippets.Next()
	*c = snippet{Block: block, summary: d.work.block(block), silent: excused || markers.Fragment}
	switch {
	case markers.MayRaise && !markers.Raises:
		d.unchecked(block.Location(), "block", "its notebook allows errors")
	case c.fault == nil:
	case excused:
		d.unchecked(block.Location(), "block", "does not parse, and is marked to be skipped or to raise")
	default:
		d.syntaxError(c, c.fault)
	}
	c.events = d.imports.expand(c.events)
	d.imports.add(c)
	return c
}
