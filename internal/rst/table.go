package rst

import (
	"slices"
	"strings"
)

// A table's cell is no run of the page's lines, so it becomes a text of its own.

// row is a table's line, by column.
type row struct {
	line
	offsets []int32 // where each column starts, unless each byte is one
}

func (t *textReader) rowOf(l line, margin int32) row {
	if l.isBlank() {
		return row{line: l}
	}
	l.start -= l.indent - margin
	text := t.textOf(l)
	if widthOf(text) == len(text) {
		return row{line: l}
	}
	offsets := make([]int32, 0, len(text))
	for at, char := range text {
		for range columnsOf(char) {
			offsets = append(offsets, l.start+int32(at))
		}
	}
	return row{l, offsets}
}

func (r row) offset(column int) int32 {
	switch {
	case r.offsets == nil:
		return int32(min(int(r.start)+column, int(r.end)))
	case column < len(r.offsets):
		return r.offsets[column]
	}
	return r.end
}

// cell reads what some rows have from one column up to another.
func (t *textReader) cell(rows []row, left, right int) {
	// Most cells hold plain words, and nothing to note.
	if !slices.ContainsFunc(rows, func(r row) bool {
		text := t.src[r.offset(left):r.offset(right)]
		return strings.ContainsAny(text, "`_:>") || strings.Contains(text, "..")
	}) {
		return
	}
	parts := make([]part, len(rows))
	for i, r := range rows {
		parts[i] = part{r.offset(left), r.offset(right)}
	}
	text := joinParts(t.text, parts)
	lines := splitLines(text.Value)
	(&textReader{Reader: t.Reader, text: text, src: text.Value}).container(indented(lines, -1))
}

func isGridBorder(text string) bool {
	return len(text) > 4 && strings.HasPrefix(text, "+-") && strings.HasSuffix(text, "-+") && strings.Trim(text, "+-") == ""
}

// grid is a table that is drawn with "+", "-" and "|".
type grid struct {
	src  string
	rows []row
}

// has reports whether one of some marks stands at a row and a column.
func (g grid) has(marks string, y, x int) bool {
	if y >= len(g.rows) {
		return false
	}
	at := g.rows[y].offset(x)
	return at < g.rows[y].end && strings.IndexByte(marks, g.src[at]) >= 0
}

func (t *textReader) gridTable(lines []line, margin int32) int {
	g := grid{src: t.src}
	for _, l := range lines {
		if l.isBlank() || l.indent > margin || t.src[l.start] != '+' && t.src[l.start] != '|' {
			break
		}
		g.rows = append(g.rows, t.rowOf(l, margin))
	}
	t.unplaced = 0
	// Cells are found from their top left corners, which are the corners of the cells before them.
	corners := map[int][]int{0: {0}}
	for top := range g.rows {
		slices.Sort(corners[top])
		covered := 0
		for _, left := range corners[top] {
			for left >= covered {
				bottom, right, found := g.cellAt(top, left)
				covered = max(right, left+1)
				if found {
					t.cell(g.rows[top+1:bottom], left+1, right)
					corners[bottom], left = append(corners[bottom], left), right
				}
			}
		}
		delete(corners, top)
	}
	return len(g.rows)
}

// cellAt returns the bottom right corner of the cell that has a top left one.
func (g grid) cellAt(top, left int) (bottom, right int, found bool) {
	if !g.has("-=", top, left+1) {
		return 0, 0, false
	}
	bottom = top + 1
	for g.has("|", bottom, left) || g.has("+", bottom, left) && !g.has("-=", bottom, left+1) {
		bottom++
	}
	if !g.has("+", bottom, left) {
		return 0, 0, false
	}
	for right = left + 1; g.has("-=+", top, right); right++ {
		y := top + 1
		for g.has("+", top, right) && y < bottom && g.has("|+", y, right) {
			y++
		}
		if y == bottom && g.has("+", top, right) && g.has("+", bottom, right) {
			return bottom, right, true
		}
	}
	return 0, right, false
}

func isSimpleTop(text string) bool {
	return text[0] == '=' && strings.Trim(text, "= ") == "" && strings.Contains(text, " ")
}

// maxColumns bounds the work on a simple table, whose short lines are read once for each column.
// Its last column takes the rest of each line.
const maxColumns = 64

// columnStarts returns where each run of "=" or "-" starts.
func columnStarts(border string) []int {
	var starts []int
	for at := range len(border) {
		if border[at] != ' ' && (at == 0 || border[at-1] == ' ') && len(starts) < maxColumns {
			starts = append(starts, at)
		}
	}
	return starts
}

// simpleTable reads a table whose columns are marked by runs of "=". A row goes on while its first
// column is blank, and a line of "-" below it gives it columns of its own.
func (t *textReader) simpleTable(lines []line, margin int32) int {
	columns := columnStarts(t.textOf(lines[0]))
	t.unplaced = 0
	var rows []row
	flush := func(starts []int) {
		for i, left := range starts {
			right := len(t.src)
			if i+1 < len(starts) {
				right = starts[i+1]
			}
			t.cell(rows, left, right)
		}
		rows = rows[:0]
	}
	count := t.simpleTableLength(lines, margin)
	for _, l := range lines[1:count] {
		if t.isRule(l, margin, "=") || t.isRule(l, margin, "-") {
			flush(columnStarts(t.textOf(l)))
			continue
		}
		if !l.isBlank() && int(l.indent-margin) < columns[1] {
			flush(columns)
		}
		rows = append(rows, t.rowOf(l, margin))
	}
	return count
}

func (t *textReader) isRule(l line, margin int32, mark string) bool {
	return !l.isBlank() && l.indent == margin && t.src[l.start] == mark[0] && strings.Trim(t.textOf(l), mark+" ") == ""
}

// simpleTableLength counts the lines up to the third border, or one above a blank line. A table
// without a bottom is its top alone.
func (t *textReader) simpleTableLength(lines []line, margin int32) int {
	count := 1
	for i := 1; i < len(lines); i++ {
		if !t.isRule(lines[i], margin, "=") {
			continue
		}
		if count > 1 || i+1 == len(lines) || lines[i+1].isBlank() {
			return i + 1
		}
		count = i + 1
	}
	return count
}
