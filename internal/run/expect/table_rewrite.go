package expect

import (
	"slices"
	"strings"
	"unicode/utf8"

	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
)

// rewriteTable returns the edit that makes a block's table show rows. One that keeps its shape has
// only its stale cells changed.
func rewriteTable(block *notebook.Block, rows [][]string) *outcome.Edit {
	old := block.Expected
	if edit := rewriteCells(block, rows); edit != nil {
		return edit
	}
	return Rewrite(old.Text, 0, len(old.Text.Value), old.Prefix, markdownTable(rows, old.Text.Value))
}

func rewriteCells(block *notebook.Block, rows [][]string) *outcome.Edit {
	old := block.Expected
	edit := onDisk(old.Text, 0, len(old.Text.Value))
	if edit == nil || len(rows) != len(old.Rows) || len(rows[0]) != len(old.Rows[0]) {
		return nil
	}
	var lines []string
	for at := edit.Span.Start; at < edit.Span.End; at += len(lines[len(lines)-1]) {
		lines = append(lines, edit.File.Value[at:nextLine(edit.File.Value, at)])
	}
	if len(lines) != len(rows)+1 {
		return nil
	}
	for i, row := range rows {
		line := &lines[i+min(i, 1)] // the header's rule is no row
		// Each cell stands between two bars. A table that leaves out the outer ones is written anew.
		bars := slices.DeleteFunc(columnBar().FindAllStringIndex(*line, -1), func(bar []int) bool { return (*line)[bar[0]] != '|' })
		if len(bars) != len(row)+1 || len(old.Rows[i]) != len(row) {
			return nil
		}
		for column, cell := range slices.Backward(row) {
			if start, end := bars[column][1], bars[column+1][0]; !sameCell(block, old.Rows[i][column], cell) {
				*line = (*line)[:start] + replaceCell((*line)[start:end], escapeCell(cell)) + (*line)[end:]
			}
		}
	}
	edit.Text = strings.Join(lines, "")
	return edit
}

// replaceCell keeps a cell's markup, and its width if it was padded to one.
func replaceCell(padded, value string) string {
	old := strings.TrimSpace(padded)
	if old == "" {
		return " " + value + " "
	}
	if mark := old[:(len(old)-len(withoutMarkup(old)))/2]; value != "" {
		value = mark + value + mark
	}
	left, right, _ := strings.Cut(padded, old)
	resized := func(padding string) string {
		return strings.Repeat(" ", max(len(padding)+utf8.RuneCountInString(old)-utf8.RuneCountInString(value), 1))
	}
	if len(right) > 1 {
		right = resized(right)
	} else if len(left) > 1 {
		left = resized(left)
	}
	return left + value + right
}

func escapeCell(cell string) string { return strings.ReplaceAll(strings.TrimSpace(cell), "|", `\|`) }

// markdownTable writes rows as a pipe table, aligned as the old one was.
func markdownTable(rows [][]string, old string) string {
	const shortestRule = 3
	cells := make([][]string, len(rows))
	widths := slices.Repeat([]int{shortestRule}, len(rows[0]))
	for i, row := range rows {
		for column, cell := range row {
			cell = escapeCell(cell)
			cells[i] = append(cells[i], cell)
			widths[column] = max(widths[column], utf8.RuneCountInString(cell))
		}
	}

	_, afterHeader, _ := strings.Cut(old, "\n")
	oldRule, _, _ := strings.Cut(afterHeader, "\n")
	oldRules := splitAtBars(oldRule)
	rules := make([]string, len(widths))
	for column, width := range widths {
		rules[column] = strings.Repeat("-", width)
		if was := strings.TrimSpace(oldRules[min(column, len(oldRules)-1)]); len(oldRules) == len(widths) && was != "" {
			rules[column] = was[:1] + rules[column][2:] + was[len(was)-1:]
		}
	}

	var text strings.Builder
	for _, row := range slices.Insert(cells, 1, rules) {
		for column, cell := range row {
			text.WriteString("| " + cell + strings.Repeat(" ", widths[column]-utf8.RuneCountInString(cell)+1))
		}
		text.WriteString("|\n")
	}
	return text.String()
}
