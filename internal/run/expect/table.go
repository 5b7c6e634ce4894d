package expect

import (
	"encoding/csv"
	"slices"
	"strings"

	"nbcheck/internal/lazy"
	"nbcheck/internal/notebook"
)

// Patterns for reading a table that code printed.
var (
	columnBar  = lazy.Regexp(`\\\||[|│┃┆║]`)
	ruleLine   = lazy.Regexp(`^[\s|:+=\x{2500}-\x{257F}-]*(---|===|:-|-:|[\x{2500}-\x{257F}]{3})[\s|:+=\x{2500}-\x{257F}-]*$`)
	wideGap    = lazy.Regexp(`\s{2,}`)
	cellMarkup = lazy.Regexp("^(?:\\*\\*(.*)\\*\\*|`(.*)`|\\*(.*)\\*)$")
)

// printedTable splits what code printed into rows and cells. It takes the first layout that gives
// the page's number of columns, or else the first that gives a table at all.
func printedTable(printed string, columns int) [][]string {
	var lines, barred []string
	for line := range strings.Lines(printed) {
		if strings.TrimSpace(line) == "" || ruleLine().MatchString(line) {
			continue
		}
		lines = append(lines, strings.TrimRight(line, "\r\n"))
		if columnBar().MatchString(line) {
			barred = append(barred, line)
		}
	}
	layouts := [][][]string{
		splitRows(barred, splitAtBars),
		delimited(lines, '\t'),
		delimited(lines, ','),
		splitRows(lines, func(line string) []string { return wideGap().Split(strings.TrimSpace(line), -1) }),
		splitRows(lines, strings.Fields),
	}
	if len(barred) < len(lines) {
		// The lines without a bar may be a caption, or the bars may be data.
		layouts[0], layouts[2] = layouts[2], layouts[0]
	}
	for _, rows := range layouts {
		// pandas leaves the header of its index blank.
		if len(rows) > 1 && len(rows[0]) == len(rows[1])-1 && strings.HasPrefix(lines[0], " ") {
			rows[0] = slices.Insert(rows[0], 0, "")
		}
	}
	for _, fits := range []func(int) bool{func(n int) bool { return n == columns }, func(n int) bool { return n > 1 }} {
		for _, rows := range layouts {
			if rectangular(rows) && fits(len(rows[0])) {
				return rows
			}
		}
	}
	return layouts[len(layouts)-1]
}

func splitRows(lines []string, split func(string) []string) [][]string {
	rows := make([][]string, len(lines))
	for i, line := range lines {
		rows[i] = split(line)
	}
	return rows
}

func splitAtBars(line string) []string {
	const separator = "\x00"
	line = columnBar().ReplaceAllStringFunc(strings.TrimSpace(line), func(bar string) string {
		if bar == `\|` {
			return "|"
		}
		return separator
	})
	return strings.Split(strings.TrimSuffix(strings.TrimPrefix(line, separator), separator), separator)
}

func delimited(lines []string, comma rune) [][]string {
	reader := csv.NewReader(strings.NewReader(strings.Join(lines, "\n")))
	reader.Comma = comma
	rows, _ := reader.ReadAll() // nil for text in another layout
	return rows
}

func rectangular(rows [][]string) bool {
	return len(rows) > 0 && !slices.ContainsFunc(rows, func(row []string) bool { return len(row) != len(rows[0]) })
}

func sameTable(block *notebook.Block, want, got [][]string) bool {
	return slices.EqualFunc(want, got, func(want, got []string) bool {
		return slices.EqualFunc(want, got, func(want, got string) bool { return sameCell(block, want, got) })
	})
}

// sameCell lets the page put a cell in bold, italics or code.
func sameCell(block *notebook.Block, want, got string) bool {
	want, got = strings.TrimSpace(want), strings.TrimSpace(got)
	return want == got || Shows(block, withoutMarkup(want), got)
}

func withoutMarkup(cell string) string { return cellMarkup().ReplaceAllString(cell, "$1$2$3") }

// plainTable writes rows without padding, so that a diff shows only the cells that changed.
func plainTable(rows [][]string) string {
	var text strings.Builder
	for _, row := range rows {
		for _, cell := range row {
			text.WriteString("| " + strings.TrimSpace(cell) + " ")
		}
		text.WriteString("|\n")
	}
	return text.String()
}
