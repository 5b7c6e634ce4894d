package coverage

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"nbcheck/internal/diag"
)

// recording is what has come in for a document that is still running.
type recording struct {
	Document
	statements map[int]map[int]bool // by block and line: whether it ran
	stale      []string
	unmeasured []string // why, for each subprocess
	died       bool
	displaced  bool // coverage.py's trace function was replaced
	err        error
}

// absorb adds what one process measured.
func (rec *recording) absorb(content []byte) {
	var process struct {
		Files             map[string][][2]int
		Branch, Displaced bool
		Precision         int
		Stale             []string
		Unmeasured        string
		Statements        []struct {
			Block, Line int
			Ran         bool
		}
	}
	if err := json.Unmarshal(content, &process); err != nil {
		rec.Fault = fmt.Sprintf("the measurements are damaged: %v", err)
		return
	}
	rec.Branch, rec.stale = rec.Branch || process.Branch, append(rec.stale, process.Stale...)
	rec.displaced, rec.Precision = rec.displaced || process.Displaced, max(rec.Precision, process.Precision)
	if process.Unmeasured != "" {
		rec.unmeasured = append(rec.unmeasured, process.Unmeasured)
	}
	for file, arcs := range process.Files {
		arcs = append(arcs, rec.Python[file]...)
		slices.SortFunc(arcs, func(a, b [2]int) int { return slices.Compare(a[:], b[:]) })
		if filepath.IsLocal(file) && len(arcs) > 0 {
			rec.Python[file] = slices.Compact(arcs)
		}
	}
	for _, s := range process.Statements {
		if rec.statements[s.Block] == nil {
			rec.statements[s.Block] = map[int]bool{}
		}
		rec.statements[s.Block][s.Line] = rec.statements[s.Block][s.Line] || s.Ran
	}
}

// unchecked lists what the measurements of the document at an absolute path lack.
func (rec *recording) unchecked(document, root string) (all []diag.Unchecked) {
	add := func(what, reason, path string, strict bool) {
		all = append(all, diag.Unchecked{What: what, Reason: reason, Count: 1, Path: path, Strict: strict})
	}
	if rec.died {
		add("document", "its process ended before its lines were saved", document, true)
	}
	if rec.displaced {
		add("document", "its code called sys.settrace, which ended the measuring", document, true)
	}
	if rec.Fault == "" {
		for _, reason := range rec.unmeasured {
			add("Python program", reason, document, false)
		}
	}
	slices.Sort(rec.stale)
	for _, file := range slices.Compact(rec.stale) {
		add("run", "the installed copy differs from the project's; install it again", filepath.Join(root, file), true)
	}
	return all
}
