package names

import "nbcheck/internal/notebook"

// Uses returns the global names that a block binds, and those that it needs from earlier blocks,
// even if only in a function that it defines. Of a block that does not parse, it guesses.
// bindsUnnamed says that it may also bind names that its text does not show, as `import *` does.
func Uses(block *notebook.Block) (binds, reads []string, bindsUnnamed bool) {
	s := newWorkspace()
	defer s.release()
	events := s.block(block).events
	bound, sure, seen := map[string]bool{}, map[string]bool{}, map[string]bool{}
	need := func(name string) {
		if !sure[name] && !seen[name] {
			seen[name], reads = true, append(reads, name)
		}
	}
	for _, e := range events {
		switch e.kind {
		case read:
			if !e.is(deferred | unevaluated) {
				need(e.name)
			}
		case bind, update, maybeBind:
			if !bound[e.name] {
				bound[e.name], binds = true, append(binds, e.name)
			}
			sure[e.name] = sure[e.name] || e.kind == bind && !e.is(deferred|conditional)
		case catch:
			sure[e.name] = true
		case starImport, runFile, runModule, maybeBindAny:
			bindsUnnamed = true
		}
	}
	for _, e := range events {
		if e.kind == read && e.is(deferred) && !e.is(unevaluated) {
			need(e.name)
		}
	}
	return binds, reads, bindsUnnamed
}
