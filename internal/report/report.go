// Package report gathers what a command found, and prints it for people and for CI systems.
package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"nbcheck/internal/diag"
	"nbcheck/internal/outcome"
)

// Report is all that one command has to say. Its JSON form is what `--format json` prints, and
// what `nbcheck merge` reads.
type Report struct {
	Findings  []diag.Finding   `json:"findings"`
	Blocks    []Block          `json:"blocks,omitzero"` // nil unless the command executes
	Unchecked []diag.Unchecked `json:"unchecked"`
	Notes     []string         `json:"notes,omitempty"`
	Summary   Summary          `json:"summary"`
	Shard     *Shard           `json:"shard,omitempty"`

	// Sections holds a command's own results under their JSON keys; Tables shows them to people.
	Sections map[string]any `json:"-"`
	Tables   []Table        `json:"-"`
	Version  string         `json:"-"`
	NoFiles  bool           `json:"-"` // the command reads none, so text has no count to end with
}

// Block is how one code block ended.
type Block struct {
	Path        string         `json:"path"`
	Line        int            `json:"line"`
	Cell        int            `json:"cell,omitempty"`
	Language    string         `json:"language"`
	Status      outcome.Status `json:"status"`
	Reason      string         `json:"reason"`
	Missing     string         `json:"missing,omitempty"`
	Compared    bool           `json:"compared,omitempty"`
	Interpreted bool           `json:"interpreted,omitempty"`
	Required    bool           `json:"required,omitempty"` // unverified, and that fails the command

	Duration time.Duration `json:"-"` // left out, so that equal runs give equal reports
}

// Shard says which part of a run a report holds.
type Shard struct {
	Index     int       `json:"index"`
	Count     int       `json:"count"`
	Plan      string    `json:"plan"` // a digest of how the whole run was split
	Command   string    `json:"command"`
	Selection string    `json:"selection"` // the markers that were chosen and enabled
	Folder    string    `json:"folder"`    // where it ran, from the project's root
	Seconds   []float64 `json:"seconds"`   // by block

	MinBlocks int `json:"min_blocks,omitempty"` // for the whole run, so `merge` applies it
}

// Table is rows of text, each as long as the header.
type Table struct {
	Title  string
	Header []string
	Rows   [][]string
}

// BlockOf describes a block's result.
func BlockOf(result *outcome.Result) Block {
	at := result.Block.Location()
	return Block{
		Path: at.Path, Line: at.Line, Cell: at.Cell, Language: string(result.Block.Language),
		Status: result.Status, Reason: result.Reason, Missing: result.Missing,
		Compared: result.Compared, Interpreted: result.Interpreted, Duration: result.Duration,
	}
}

// Place writes where the block is.
func (b Block) Place() string {
	if b.Cell > 0 {
		return fmt.Sprintf("%s:%d: cell %d", b.Path, b.Line, b.Cell)
	}
	return fmt.Sprintf("%s:%d", b.Path, b.Line)
}

// AddSection records a command's own result: value goes into JSON under key, and tables into text.
func (r *Report) AddSection(key string, value any, tables ...Table) {
	if r.Sections == nil {
		r.Sections = map[string]any{}
	}
	r.Sections[key] = value
	r.Tables = append(r.Tables, tables...)
}

// Complete makes paths relative to the working folder, puts everything in order, and counts.
func (r *Report) Complete(workingFolder string) {
	r.mapPaths(func(path string) string { return Relative(workingFolder, path) })
	r.SortFindings()
	slices.SortStableFunc(r.Blocks, func(a, b Block) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line, a.Cell-b.Cell) })
	r.Unchecked = addUp(r.Unchecked)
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
	}
	for i := range r.Unchecked {
		update(&r.Unchecked[i].Path)
	}
}

// SortFindings puts the findings in order of place, and drops repeats.
func (r *Report) SortFindings() {
	slices.SortFunc(r.Findings, compareFindings)
	// A file that two pages include is reported once.
	r.Findings = slices.CompactFunc(r.Findings, func(a, b diag.Finding) bool { return compareFindings(a, b) == 0 })
}

// Relative returns an absolute path as it is printed: from the folder, with forward slashes.
func Relative(folder, path string) string {
	if relative, err := filepath.Rel(folder, path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

func compareFindings(a, b diag.Finding) int {
	if order := cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line, a.Column-b.Column, a.Cell-b.Cell); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Message, b.Message), cmp.Compare(a.Detail, b.Detail))
}

// addUp joins the counts that share a kind, a reason and a file.
func addUp(counts []diag.Unchecked) []diag.Unchecked {
	order := func(a, b diag.Unchecked) int {
		return cmp.Or(cmp.Compare(a.What, b.What), cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Path, b.Path))
	}
	slices.SortFunc(counts, order)
	totals := []diag.Unchecked{}
	for _, count := range counts {
		if last := len(totals) - 1; last >= 0 && order(totals[last], count) == 0 {
			totals[last].Count += count.Count
			totals[last].Strict = totals[last].Strict || count.Strict
		} else if count.Count > 0 {
			totals = append(totals, count)
		}
	}
	return totals
}
