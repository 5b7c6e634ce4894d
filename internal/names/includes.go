package names

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

// expand puts what each star import and %run binds after it.
func (ic *importChecker) expand(events []event) []event {
	var expanded []event
	for i, e := range events {
		if expanded != nil {
			expanded = append(expanded, e)
		}
		switch e.kind {
		case changePath:
			ic.moved = true
		case writeFile:
			firstTime(&ic.written, moduleName(e.detail))
		case setAttribute:
			firstTime(&ic.patched, cmp.Or(e.detail, e.name))
		case starImport, runFile, runModule:
			if expanded == nil {
				expanded = slices.Clone(events[:i+1])
			}
			expanded = ic.appendIncluded(expanded, e)
		}
	}
	if expanded == nil {
		return events
	}
	return expanded
}

func moduleName(path string) string { return strings.TrimSuffix(filepath.Base(path), ".py") }

func (ic *importChecker) appendIncluded(events []event, e event) []event {
	given := ic.sources.included(ic.folder, e, map[string]bool{})
	if given.open || ic.written[moduleName(e.detail)] || ic.isGraph() {
		reason := "after a %run whose names cannot all be found in the project"
		if e.kind == starImport {
			reason = "after an `import *` whose names cannot all be found in the project"
		}
		events = append(events, event{kind: maybeBindAny, detail: reason})
	}
	if !ic.isGraph() {
		for name := range given.names {
			events = append(events, event{kind: bind, start: e.start, end: e.end, name: name})
		}
	}
	return events
}
