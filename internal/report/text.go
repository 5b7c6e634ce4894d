package report

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"nbcheck/internal/compare"
	"nbcheck/internal/diag"
)

func (r *Report) writeText(w io.Writer, colours palette) {
	for _, entry := range fold(r.entries()) {
		writeFinding(w, colours, entry)
	}
	r.writeSummary(w, colours)
}

func (r *Report) writeSummary(w io.Writer, colours palette) {
	for _, table := range r.tables() {
		writeTable(w, colours, table)
	}
	for _, list := range r.unjudged() {
		fmt.Fprintln(w, colours.paint(bold, list.title))
		for _, line := range list.lines {
			fmt.Fprintf(w, "  %s\n", inertLine(line))
		}
		fmt.Fprintln(w)
	}
	for _, table := range r.byRule() {
		writeTable(w, colours, table)
	}
	if r.NoFiles {
		return
	}
	if s := r.Summary; s.CheckedBlocks+s.CheckedLinks > 0 {
		fmt.Fprintf(w, "Checked %s and %s.\n", diag.Count(s.CheckedBlocks, "block"), diag.Count(s.CheckedLinks, "link"))
	}
	colour := red
	if r.Summary.OK {
		colour = green
	}
	fmt.Fprintln(w, colours.paint(colour, r.headline()))
}

// writeFinding puts a bar before every line of the user's text, so that none of it starts a line.
func writeFinding(w io.Writer, colours palette, finding diag.Finding) {
	colour := yellow
	if finding.Severity == diag.Error {
		colour = red
	}
	message, more, _ := strings.Cut(Inert(finding.Message), "\n")
	label := colours.paint(colour, string(finding.Severity)+"["+string(finding.Rule)+"]")
	fmt.Fprintf(w, "%s: %s: %s\n", colours.paint(bold, position(finding.Location)), label, message)

	number := strconv.Itoa(finding.Line)
	if finding.CellLine > 0 {
		number = strconv.Itoa(finding.CellLine)
	}
	margin := strings.Repeat(" ", len(number)+2)
	bar := colours.paint(faint, margin+"|")
	writeBarred := func(text string) {
		for line := range strings.Lines(text) {
			fmt.Fprintln(w, strings.TrimRight(bar+" "+line, " \n"))
		}
	}
	writeBarred(more)
	if excerpt, caret := finding.Excerpt, finding.Caret; strings.TrimSpace(excerpt) != "" {
		fmt.Fprintf(w, "%s %s\n", colours.paint(faint, " "+number+" |"), shown(excerpt))
		start := min(max(caret.Start, 0), len(excerpt))
		end := min(max(caret.End, start), len(excerpt))
		carets := strings.Repeat("^", max(compare.Width(shown(excerpt[start:end])), 1))
		fmt.Fprintf(w, "%s %*s%s\n", bar, compare.Width(shown(excerpt[:start])), "", colours.paint(colour, carets))
	}
	writeBarred(Inert(finding.Detail))
	for _, note := range finding.Notes {
		fmt.Fprintf(w, "%s= %s: %s\n", margin, position(note.Location), inertLine(note.Message))
	}
	fmt.Fprintln(w)
}

// position writes a location as editors read it, followed by its cell.
func position(at diag.Location) string {
	place := inertLine(at.Path) + ":" + strconv.Itoa(at.Line) + ":" + strconv.Itoa(at.Column)
	if at.Cell > 0 {
		place += ": cell " + strconv.Itoa(at.Cell)
	}
	return place
}

func shown(code string) string { return strings.ReplaceAll(Inert(code), "\t", "    ") }

func writeTable(w io.Writer, colours palette, t diag.Table) {
	rows := append([][]string{t.Header}, t.Rows...)
	widths := make([]int, len(t.Header))
	isFigure := make([]bool, len(t.Header))
	for column := range widths {
		isFigure[column] = holdsFigures(t, column)
		for _, row := range rows {
			widths[column] = max(widths[column], compare.Width(inertLine(row[column])))
		}
	}
	fmt.Fprintln(w, colours.paint(bold, inertLine(t.Title)))
	if len(t.Header) == 0 {
		rows = nil
	}
	for i, row := range rows {
		line := ""
		for column, cell := range row {
			cell = inertLine(cell)
			padding := strings.Repeat(" ", widths[column]-compare.Width(cell))
			if isFigure[column] {
				line += "  " + padding + cell
			} else {
				line += "  " + cell + padding
			}
		}
		line = strings.TrimRight(line, " ")
		if i == 0 {
			line = colours.paint(faint, line)
		}
		fmt.Fprintln(w, line)
	}
	fmt.Fprintln(w)
}

// holdsFigures reports whether a column holds only numbers, which line up on the right.
func holdsFigures(t diag.Table, column int) bool {
	for _, row := range t.Rows {
		if _, err := strconv.ParseFloat(strings.TrimRight(row[column], "%s"), 64); err != nil && row[column] != "" {
			return false
		}
	}
	return true
}
