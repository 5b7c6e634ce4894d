package engine

// A page goes on after a failure, so this file decides which later blocks cannot be judged: those that
// read a name whose latest binder did not run to its end. Names are analysed only once something fails.

import (
	"fmt"
	"slices"

	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
)

// obstacle returns the result of a block that cannot run, or nil.
func (l *Ledger) obstacle(job *Job, block *notebook.Block) *outcome.Result {
	if job.stopped != nil {
		held := *job.stopped
		held.Block = block
		return &held
	}
	if !l.lacking {
		return nil
	}
	if name, cause := l.missingName(block); cause != nil {
		return l.lacks(block, name, cause)
	}
	return nil
}

// unnamedObstacle returns the result of a block that failed for want of a name which an earlier one,
// such as an `import *` that did not run to its end, may have been meant to bind. Otherwise it is nil.
func (l *Ledger) unnamedObstacle(result *outcome.Result) *outcome.Result {
	name, isNameError := result.Error.UndefinedName()
	if !l.lacking || result.Status != outcome.Failed || !isNameError {
		return nil
	}
	own := l.index[result.Block]
	for _, i := range slices.Backward(l.names().binders[binding{l.namespaces[own], AnyName}]) {
		if binder := l.run.Results[i]; i < own && binder != nil && l.withheld(binder) {
			return l.lacks(result.Block, name, binder)
		}
	}
	return nil
}

// withheld reports whether the names that a block binds are not there for later ones.
func (l *Ledger) withheld(binder *outcome.Result) bool {
	return leavesNamesUnbound(binder) || l.lost[binder.Block] != nil
}

func (l *Ledger) lacks(block *notebook.Block, name string, cause *outcome.Result) *outcome.Result {
	if !leavesNamesUnbound(cause) {
		return &outcome.Result{Block: block, Status: outcome.Blocked,
			Reason: fmt.Sprintf("it reads `%s`, which was lost when %s ended the program", name, Place(l.lost[cause.Block]))}
	}
	return HeldUp(block, "reads `"+name+"` from", cause)
}

// HeldUp returns the result of a block that needs one which did not run to its end. The verb says
// how it needs it.
func HeldUp(block *notebook.Block, verb string, cause *outcome.Result) *outcome.Result {
	held, what := &outcome.Result{Block: block, Status: outcome.Blocked}, "stopped early"
	switch {
	case cause.Block.Disabled:
		held.Status, what = outcome.Skipped, "is disabled in marimo"
	case cause.Status == outcome.Skipped:
		held.Status, held.Deselected, what = outcome.Skipped, true, "was not selected"
	case cause.Status == outcome.Unverified:
		held.Status, held.Missing, what = outcome.Unverified, cause.Missing, "is unverified"
	case cause.Status == outcome.Blocked:
		what = "was blocked"
	case cause.Status == outcome.Failed:
		what = "failed"
	case cause.Error != nil:
		what = "raised, as it is marked to"
	}
	held.Reason = fmt.Sprintf("it %s %s, which %s", verb, Place(cause.Block), what)
	return held
}

// missingName finds a name that the block reads and whose latest binder did not run to its end. Of
// several, it returns the one that was bound last.
func (l *Ledger) missingName(block *notebook.Block) (name string, cause *outcome.Result) {
	own, latest := l.index[block], -1
	for _, read := range l.names().reads[own] {
		binders := l.names().binders[binding{l.namespaces[own], read}]
		if !l.isGraph() {
			above, _ := slices.BinarySearch(binders, own)
			binders = binders[:above]
		}
		for _, i := range slices.Backward(binders) {
			binder := l.run.Results[i]
			if binder == nil || binder.Status == outcome.Skipped && !binder.Deselected {
				continue
			}
			if i > latest && l.withheld(binder) {
				name, cause, latest = read, binder, i
			}
			break
		}
	}
	return name, cause
}

func (l *Ledger) isGraph() bool { return l.run.Document.Format.Visibility == notebook.Graph }

// binding is a name in a namespace.
type binding struct {
	namespace int
	name      string
}

// names is what a document's blocks bind and read.
type names struct {
	binders map[binding][]int // the blocks that bind each name, in order
	reads   [][]string        // by block
}

func (l *Ledger) findNames() names {
	found := names{binders: map[binding][]int{}}
	for i, block := range l.run.Document.Blocks {
		binds, reads := l.uses(block)
		found.reads = append(found.reads, reads)
		for _, name := range binds {
			key := binding{l.namespaces[i], name}
			found.binders[key] = append(found.binders[key], i)
		}
	}
	return found
}

// findNamespaces numbers each block's namespace. Each language has its own, and
// a `fresh` marker starts another even on a block that does not run.
func (l *Ledger) findNamespaces() []int {
	blocks := l.run.Document.Blocks
	namespaces, current := make([]int, len(blocks)), map[string]int{}
	for i, block := range blocks {
		family := string(block.Language.Input()) + " " + block.Session
		// Sphinx's tests share nothing with other blocks. One of several groups counts with the default one.
		if doc := l.run.Document; block.Test != nil && doc.Sphinx != nil && !doc.EveryPrompt {
			group := "default"
			if groups := block.Test.Groups; len(groups) == 1 && groups[0] != "*" {
				group = groups[0]
			}
			family += " test " + group
		}
		if current[family] == 0 || block.Markers.Fresh && !l.isGraph() {
			current[family] = i + 1
		}
		namespaces[i] = current[family]
	}
	return namespaces
}

// leavesNamesUnbound is false of a block that its author skips: code that needs such a block's
// names can never run, and must fail. It is false of a wrong output too, since the code did run.
func leavesNamesUnbound(result *outcome.Result) bool {
	switch result.Status {
	case outcome.Passed:
		return false
	case outcome.Skipped:
		return result.Deselected
	default:
		return len(result.Mismatches) == 0 || result.Error != nil
	}
}
