package names

import (
	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
	"nbcheck/internal/python"
)

// Observer is shown a document's code as it is parsed, so that another check need not parse it again.
type Observer struct {
	Start  func()                   // a new namespace begins
	Use    func(*Code, *python.Use) // in the order of evaluation
	Rebind func(name string)        // a magic, or code that was not parsed, may bind a global

	// These are set for it.
	MovesPath bool            // the code changes sys.path or its folder
	Written   map[string]bool // the modules that it writes itself
}

// Code is one parsed piece of a block. Its tree lasts only until its last use has been shown.
type Code struct {
	*python.Module
	Block *notebook.Block // nil for code that is in none, such as the preamble
	unit  unit
}

// Span returns where a node is in the block.
func (c *Code) Span(n *python.Node) diag.Span {
	return diag.Span{Start: c.unit.setting.offset + int(n.Start), End: c.unit.setting.offset + int(n.End)}
}

// Written returns what the block has between two offsets of the tree, where an elision was blanked.
func (c *Code) Written(start, end int32) string {
	if c.Block == nil {
		return ""
	}
	text := c.Block.Code.Value[c.unit.setting.offset:]
	return text[min(int(start), len(text)):min(int(end), len(text))]
}

func (c *Code) has(n *python.Node, any traits) bool {
	return c.unit.setting.is(any) || c.unit.climb(n, c.Body).is(any)
}

// Handles reports whether the code catches or shows the error of a missing module or attribute at a
// node, or else that of a call which does not fit.
func (c *Code) Handles(n *python.Node, call bool) bool {
	if call {
		return c.has(n, swallowed|mayMisfit)
	}
	return c.has(n, swallowed|optional)
}

// IsUnevaluated reports whether a node is in an annotation that stays text.
func (c *Code) IsUnevaluated(n *python.Node) bool { return c.has(n, unevaluated) }

// observe returns the unit as its observer is to see it, or nil. A magic in a function is not shown,
// since its names are not the globals that they seem.
func (u *unit) observe() *Code {
	if u.observer == nil || u.setting.scope != nil {
		return nil
	}
	return &Code{Module: u.Module, Block: u.current, unit: *u}
}

// observeAroundGaps shows what there is of code whose names are not judged, since it leaves some out.
func (s *summarizer) observeAroundGaps(code string, in setting) {
	if s.observer == nil || s.elision == "" {
		return
	}
	module, fault := python.ParseAroundGaps(code)
	if fault != nil {
		return
	}
	defer module.Release()
	if observed := (&unit{summarizer: s, Module: module, setting: in}).observe(); observed != nil {
		for i := range module.Uses {
			s.observer.Use(observed, &module.Uses[i])
		}
	}
}

// Observe shows an observer a block whose names are not checked, and reports whether it parses.
func Observe(block *notebook.Block, observer *Observer) bool {
	work := newWorkspace()
	defer work.release()
	work.observer, work.mayElide = observer, true
	return work.block(block).fault == nil
}

// Silencer returns a function that reports whether a marker or a `noqa` comment of a document turns a
// rule off at an offset of a block.
func Silencer(doc *notebook.Document) func(*notebook.Block, int, diag.Rule) bool {
	r, last := reporter{doc: doc}, new(snippet)
	return func(block *notebook.Block, offset int, rule diag.Rule) bool {
		if last.Block != block {
			last = &snippet{Block: block}
		}
		return r.silenced(occurrence{last, &event{start: int32(offset)}}, rule)
	}
}
