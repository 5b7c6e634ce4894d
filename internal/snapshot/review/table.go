package review

import (
	"slices"
	"strings"

	"nbcheck/internal/compare"
	"nbcheck/internal/lazy"
)

const changedMark = "data-changed"

var tableCell = lazy.Regexp(`<t[dh][ >].*?</t[dh]>`)

// markTables marks the table cells that differ between two normalised HTML outputs, in which each
// row of a table is one line.
func markTables(before, after string, tolerance compare.Tolerance) (markedBefore, markedAfter string) {
	if !strings.Contains(before, "<td") || !strings.Contains(after, "<td") {
		return before, after
	}
	oldRows, newRows := strings.Split(before, "\n"), strings.Split(after, "\n")
	for _, gap := range compare.Align(oldRows, newRows) {
		removed, added := oldRows[gap.OldStart:gap.OldEnd], newRows[gap.NewStart:gap.NewEnd]
		unmarked := slices.Clone(removed)
		markRows(removed, added, tolerance)
		markRows(added, unmarked, tolerance)
	}
	return strings.Join(oldRows, "\n"), strings.Join(newRows, "\n")
}

// markRows marks each cell that is not the same at its place in the other rows.
func markRows(rows, others []string, tolerance compare.Tolerance) {
	for i, row := range rows {
		var theirs []string
		if i < len(others) {
			theirs = tableCell().FindAllString(others[i], -1)
		}
		column := -1
		rows[i] = tableCell().ReplaceAllStringFunc(row, func(cell string) string {
			column++
			if column < len(theirs) && compare.Text(theirs[column], cell, tolerance) {
				return cell
			}
			return cell[:len("<td")] + " " + changedMark + cell[len("<td"):]
		})
	}
}
