package flow

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/snapshot"
)

// snapshotsSection is the key of the rows in a JSON report.
const snapshotsSection = "snapshots"

// unchanged is the state that a table leaves out.
const unchanged = "unchanged"

// Row is what a command made of one document.
type Row struct {
	Path     string `json:"path"`
	Decision string `json:"decision,omitempty"` // the gate's
	State    string `json:"state,omitempty"`
	Version  int    `json:"version,omitempty"`
	Reason   string `json:"reason,omitempty"`
}

// addRow takes the document's path from the project's root.
func (s *command) addRow(document string, row Row) {
	row.Path = s.Shown(s.Abs(document))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rows = append(s.rows, row)
}

// sectionOf makes one row of each document, in a table whose title gives the totals.
func sectionOf(given []Row) diag.Section {
	slices.SortStableFunc(given, func(a, b Row) int { return cmp.Compare(a.Path, b.Path) })
	rows := []Row{}
	for _, row := range given {
		if last := len(rows) - 1; last >= 0 && rows[last].Path == row.Path { // a decision, and what came of it
			rows[last].State, rows[last].Version = row.State, row.Version
		} else {
			rows = append(rows, row)
		}
	}

	counts, table := map[string]int{}, diag.Table{Header: []string{"document", "gate", "state", "version", "why"}}
	for _, row := range rows {
		counts[cmp.Or(row.Decision, row.State)]++
		if row.State != unchanged || row.Decision != "" {
			table.Rows = append(table.Rows, []string{row.Path, row.Decision, row.State, strings.TrimPrefix(strconv.Itoa(row.Version), "0"), row.Reason})
		}
	}
	var totals []string
	for _, state := range slices.Sorted(maps.Keys(counts)) {
		totals = append(totals, fmt.Sprintf("%d %s", counts[state], state))
	}
	table.Title = "Snapshots: " + cmp.Or(strings.Join(totals, ", "), "none")
	return diag.Section{Key: snapshotsSection, Value: rows, Tables: []diag.Table{withoutEmptyColumns(table)}}
}

func withoutEmptyColumns(table diag.Table) diag.Table {
	for column := len(table.Header) - 1; column >= 0; column-- {
		if !slices.ContainsFunc(table.Rows, func(row []string) bool { return row[column] != "" }) {
			table.Header = slices.Delete(table.Header, column, column+1)
			for i, row := range table.Rows {
				table.Rows[i] = slices.Delete(row, column, column+1)
			}
		}
	}
	return table
}

func (s *command) addToReview(t *taken, oldName string, c *snapshot.Comparison) {
	if s.options.Review {
		s.review.Add(s.Shown(t.doc.Path), oldName, t.origin, c, s.Secrets.Mask)
	}
}

// reviewPage takes the findings that count, masked.
func (s *command) reviewPage(title string, findings []diag.Finding) ([]byte, error) {
	others := slices.DeleteFunc(slices.Clone(findings), func(finding diag.Finding) bool {
		return finding.Detail != "" && (finding.Rule == diag.SnapshotChanged || finding.Rule == diag.SnapshotFlaky)
	})
	return s.review.HTML(title, others)
}
