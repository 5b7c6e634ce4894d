package engine

import (
	"encoding/json"
	"strings"

	"nbcheck/internal/compare"
	"nbcheck/internal/diag"
	"nbcheck/internal/outcome"
	"nbcheck/internal/source"
)

// holdAgainstPage compares a block's output with the fence or table under its `output` marker.
func holdAgainstPage(result *outcome.Result) {
	expected := result.Block.Expected
	if expected == nil || result.Block.Markers.IgnoreOutput {
		return
	}
	result.Compared = true
	want, got := expected.Text.Value, shownText(result)
	if expected.Rows != nil {
		rows := printedTable(got, len(expected.Rows[0]))
		if sameTable(expected.Rows, rows) {
			return
		}
		mismatch := outcome.Mismatch{At: expected.Text.LocateLine(1), Want: plainTable(expected.Rows), Got: plainTable(rows)}
		if rectangular(rows) {
			mismatch.Fix = Rewrite(expected.Text, 0, len(want), expected.Prefix, markdownTable(rows, want))
		}
		result.Mismatches = append(result.Mismatches, mismatch)
	} else if !compare.Printed(want, got) {
		result.Mismatches = append(result.Mismatches, outcome.Mismatch{
			At: expected.Text.LocateLine(1), Want: want, Got: got,
			Fix: Rewrite(expected.Text, 0, len(want), expected.Prefix, got),
		})
	}
}

// shownText is what a reader sees under a block: its standard output, and a cell's plain results.
func shownText(result *outcome.Result) string {
	var text strings.Builder
	for _, output := range result.Outputs {
		var plain string
		if output.Name == outcome.Stdout {
			text.WriteString(output.Text)
		} else if json.Unmarshal(output.Data["text/plain"], &plain) == nil {
			text.WriteString(plain + "\n")
		}
	}
	return text.String()
}

// Rewrite returns the edit that replaces the whole lines text.Value[start:end] on disk with the
// lines of replacement, each after prefix and with the file's own line ends. If start equals end,
// they are inserted there. It returns nil where that would break the page: the text is not one
// stretch of a file, or the replacement could close its fence.
func Rewrite(text *source.Text, start, end int, prefix, replacement string) *outcome.Edit {
	file, from := text.Origin(start)
	from = strings.LastIndexByte(file.Value[:from], '\n') + 1
	to := from
	if end > start {
		lastFile, last := text.Origin(end - 1)
		if lastFile != file || last < from {
			return nil
		}
		rest, _, ended := strings.Cut(file.Value[last:], "\n")
		if to = last + len(rest); ended {
			to++
		}
	} else if start > 0 && text.Value[start-1] == '\n' {
		// The end of a text has no place of its own, so go by the line before it.
		_, last := text.Origin(start - 1)
		from = last + strings.IndexByte(file.Value[last:], '\n') + 1
		to = from
	}
	if file.Path() == "" {
		return nil
	}

	lineEnd := "\n"
	if strings.HasSuffix(file.Value[:from], "\r\n") {
		lineEnd = "\r\n"
	}
	var lines strings.Builder
	for line := range strings.Lines(replacement) {
		line = strings.TrimRight(line, " \t\r\n")
		if bare := strings.TrimSpace(line); strings.HasPrefix(bare, "```") || strings.HasPrefix(bare, "~~~") {
			return nil
		}
		lines.WriteString(strings.TrimRight(prefix+line, " \t") + lineEnd)
	}
	return &outcome.Edit{File: file, Span: diag.Span{Start: from, End: to}, Text: lines.String()}
}
