// Package report gathers what a command found, and prints it for people and for CI systems.
package report

import (
	"cmp"
	"slices"

	"nbcheck/internal/diag"
	"nbcheck/internal/disk"
	"nbcheck/internal/outcome"
)

// Report is all that one command has to say. Its findings must have their severity. Its JSON form is
// what `--format json` prints, and what `nbcheck merge` reads.
type Report struct {
	diag.Verdict
	Blocks  []outcome.Block // nil unless the command executes
	Summary Summary
	Shard   *outcome.Shard

	ShowUnchecked bool // each place is listed, and not only each file
	Version       string
	NoFiles       bool // the command reads none, so text has no count to end with
}

func (r *Report) tables() (tables []diag.Table) {
	for _, section := range r.Sections {
		tables = append(tables, section.Tables...)
	}
	return tables
}

// Complete makes paths relative to the working folder, puts everything in order, and counts.
func (r *Report) Complete(workingFolder string) {
	r.mapPaths(func(path string) string { return disk.Rel(workingFolder, path) })
	r.Findings = append([]diag.Finding{}, diag.Sorted(r.Findings)...) // JSON must have a list
	slices.SortStableFunc(r.Blocks, func(a, b outcome.Block) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line, a.Cell-b.Cell, cmp.Compare(a.Document, b.Document))
	})
	r.Unchecked = addUp(r.Unchecked, r.ShowUnchecked)
	slices.Sort(r.Notes)
	r.Notes = slices.Compact(r.Notes)
	if r.Shard != nil {
		r.Shard.Seconds = make([]float64, len(r.Blocks))
		for i, block := range r.Blocks {
			r.Shard.Seconds[i] = block.Duration.Seconds()
		}
	}
	r.count()
}

func (r *Report) mapPaths(change func(string) string) {
	update := func(path *string) {
		if *path != "" {
			*path = change(*path)
		}
	}
	for i, finding := range r.Findings {
		update(&r.Findings[i].Path)
		for j := range finding.Notes {
			update(&finding.Notes[j].Path)
		}
	}
	for i := range r.Blocks {
		update(&r.Blocks[i].Path)
		update(&r.Blocks[i].Document)
	}
	for i := range r.Unchecked {
		update(&r.Unchecked[i].Path)
	}
}

// addUp joins the counts that share a kind, a reason and a file and, with byLine, a line.
func addUp(counts []diag.Unchecked, byLine bool) []diag.Unchecked {
	slices.SortFunc(counts, func(a, b diag.Unchecked) int {
		return cmp.Or(cmp.Compare(a.What, b.What), cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Path, b.Path), a.Line-b.Line)
	})
	joins := func(a, b diag.Unchecked) bool {
		return a.What == b.What && a.Reason == b.Reason && a.Path == b.Path && (!byLine || a.Line == b.Line)
	}
	totals := []diag.Unchecked{}
	for _, count := range counts {
		last := len(totals) - 1
		switch {
		case last >= 0 && joins(totals[last], count):
			totals[last].Count += count.Count
			totals[last].Strict = totals[last].Strict || count.Strict
		case count.Count > 0:
			totals = append(totals, count)
		}
	}
	return totals
}
