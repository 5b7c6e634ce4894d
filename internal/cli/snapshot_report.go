package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/report"
	"nbcheck/internal/snapshot"
)

// snapshotsSection is the key of the rows in a JSON report.
const snapshotsSection = "snapshots"

// unchanged is the state that a table leaves out.
const unchanged = "unchanged"

// snapshotRow is what a command made of one document.
type snapshotRow struct {
	Path     string `json:"path"`
	Decision string `json:"decision,omitempty"` // the gate's
	State    string `json:"state,omitempty"`
	Version  int    `json:"version,omitempty"`
	Reason   string `json:"reason,omitempty"`
}

// addRow takes the document's path from the project's root.
func (s *snapshots) addRow(document string, row snapshotRow) {
	row.Path = s.shown(s.project.Abs(document))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rows = append(s.rows, row)
}

// addSnapshotRows puts the rows in the report, one a document, and returns their totals as a line.
func (x *invocation) addSnapshotRows(given []snapshotRow) (summary string) {
	slices.SortStableFunc(given, func(a, b snapshotRow) int { return cmp.Compare(a.Path, b.Path) })
	rows := []snapshotRow{}
	for _, row := range given {
		if last := len(rows) - 1; last >= 0 && rows[last].Path == row.Path { // a decision, and what came of it
			rows[last].State, rows[last].Version = row.State, row.Version
		} else {
			rows = append(rows, row)
		}
	}

	counts, table := map[string]int{}, report.Table{Header: []string{"document", "gate", "state", "version", "why"}}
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
	x.report.AddSection(snapshotsSection, rows, withoutEmptyColumns(table))
	return table.Title
}

func withoutEmptyColumns(table report.Table) report.Table {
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

func (s *snapshots) addToReview(t *taken, oldName string, c *snapshot.Comparison) {
	if s.flags.reportPath != "" {
		s.review.Add(s.shown(t.doc.Path), oldName, t.origin, c, s.secret.Mask)
	}
}

// writeReview follows the report, whose findings have their severity and are masked by then.
func (s *snapshots) writeReview(summary string) error {
	if s.flags.reportPath == "" {
		return nil
	}
	others := slices.DeleteFunc(slices.Clone(s.report.Findings), func(finding diag.Finding) bool {
		return finding.Detail != "" && (finding.Rule == diag.SnapshotChanged || finding.Rule == diag.SnapshotFlaky)
	})
	page, err := s.review.HTML(summary, others)
	if err == nil {
		err = writeOutput(s.flags.reportPath, page)
	}
	if err != nil {
		return fmt.Errorf("--report: %w", err)
	}
	return nil
}
