// Package report gathers what a command found, and prints it for people and for CI systems.
package report

import (
	"cmp"
	"slices"

	"nbcheck/internal/diag"
	"nbcheck/internal/disk"
	"nbcheck/internal/outcome"
)

// Report is all that one command has to say. Its JSON form is what `--format json` prints, and
// what `nbcheck merge` reads.
type Report struct {
	Findings  []diag.Finding   `json:"findings"`
	Blocks    []outcome.Block  `json:"blocks,omitzero"` // nil unless the command executes
	Unchecked []diag.Unchecked `json:"unchecked"`
	Notes     []string         `json:"notes,omitempty"`
	Summary   Summary          `json:"summary"`
	Shard     *outcome.Shard   `json:"shard,omitempty"`

	Sections      []diag.Section `json:"-"`
	ShowUnchecked bool           `json:"-"` // each place is listed, and not only each file
	Version       string         `json:"-"`
	NoFiles       bool           `json:"-"` // the command reads none, so text has no count to end with
}

// Add puts a verdict in the report. Its findings must have their severity.
func (r *Report) Add(verdict diag.Verdict) {
	r.Findings = append(r.Findings, verdict.Findings...)
	r.Unchecked = append(r.Unchecked, verdict.Unchecked...)
	r.Notes = append(r.Notes, verdict.Notes...)
	r.Sections = append(r.Sections, verdict.Sections...)
	r.Summary.Files += verdict.Checked.Files
	r.Summary.CheckedBlocks += verdict.Checked.Blocks
	r.Summary.CheckedLinks += verdict.Checked.Links
	r.Summary.Accepted += verdict.Accepted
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
	r.Findings = diag.Sorted(r.Findings)
	slices.SortStableFunc(r.Blocks, func(a, b outcome.Block) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line, a.Cell-b.Cell, cmp.Compare(a.Document, b.Document))
	})
	r.Unchecked = addUp(r.Unchecked, r.ShowUnchecked)
	slices.Sort(r.Notes)
	r.Notes = slices.Compact(r.Notes)
	if r.Findings == nil {
		r.Findings = []diag.Finding{}
	}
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
