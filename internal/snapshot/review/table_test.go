package review

import (
	"testing"

	"nbcheck/internal/compare"
)

func TestChangedTableCellsAreMarked(t *testing.T) {
	before, after := markTables(
		"<table>\n<tr><th>a</th><td>0.3</td><td>12</td></tr>\n</table>",
		"<table>\n<tr><th>a</th><td>0.30000000000000004</td><td>13</td></tr>\n<tr><th>b</th></tr>\n</table>", compare.Tolerance{Relative: compare.LastDigits})
	if before != "<table>\n<tr><th>a</th><td>0.3</td><td data-changed>12</td></tr>\n</table>" ||
		after != "<table>\n<tr><th>a</th><td>0.30000000000000004</td><td data-changed>13</td></tr>\n<tr><th data-changed>b</th></tr>\n</table>" {
		t.Errorf("got\n%s\nand\n%s", before, after)
	}
}
