package markdown

import (
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/markdown/scan"
)

// StartsTable reports whether two lines are a table's header and the rule under it.
func (r *Reader) StartsTable(header, rule diag.Span) bool {
	text := r.Working[rule.Start:rule.End]
	if strings.Trim(text, "|:- \t") != "" || !strings.Contains(text, "|") || !strings.Contains(text, "-") {
		return false
	}
	return len(r.cells(header)) == len(r.cells(rule))
}

// ReadTable takes a header, its rule and the rows. Cells past the header's count are not shown.
func (r *Reader) ReadTable(lines []diag.Span) {
	table := Table{Span: diag.Span{Start: lines[0].Start, End: lines[len(lines)-1].End}}
	columns := len(r.cells(lines[0]))
	for i, line := range lines {
		if i == 1 {
			continue
		}
		cells := r.cells(line)
		row := make([]string, min(len(cells), columns))
		for j := range row {
			row[j] = strings.ReplaceAll(r.Text.Value[cells[j].Start:cells[j].End], `\|`, "|")
			if mayHoldMarkup(row[j]) {
				r.AddProse(InTableCell, cells[j])
			}
		}
		table.Rows = append(table.Rows, row)
	}
	r.Tables = append(r.Tables, table)
}

// cells splits a row at its pipes. Python-Markdown, unlike GitHub, passes over those in code.
func (r *Reader) cells(row diag.Span) []diag.Span {
	text := r.Working[:row.End]
	code := codeSpans{text: text}
	var cells []diag.Span
	start := row.Start
	if scan.ByteAt(text, start) == '|' {
		start++
	}
	for i := start; i < len(text); i++ {
		switch {
		case text[i] == '\\':
			i++
		case text[i] == '`' && r.syntax.python:
			length := scan.RunLength(text, i)
			i = max(i, code.closer(i+length, length)) + length - 1
		case text[i] == '|':
			cells = append(cells, scan.TrimSpan(text, start, i))
			start = i + 1
		}
	}
	if start < len(text) {
		cells = append(cells, scan.TrimSpan(text, start, len(text)))
	}
	return cells
}
