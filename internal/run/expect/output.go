// Package expect holds what a block did against what its page shows, and rewrites pages that are stale.
package expect

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"nbcheck/internal/compare"
	"nbcheck/internal/lazy"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/python"
)

// Compare compares a block's output with the fence or table under its `output` marker.
func Compare(result *outcome.Result) {
	expected := result.Block.Expected
	if expected == nil || result.Block.Test != nil && result.Block.Test.Outputs != nil || result.Block.Markers.IgnoreOutput {
		return
	}
	result.Compared = true
	want, got := expected.Text.Value, shownText(result)
	if expected.AnySpace && strings.Join(strings.Fields(want), "") == strings.Join(strings.Fields(got), "") {
		return
	}
	if expected.Rows != nil {
		rows := printedTable(got, len(expected.Rows[0]))
		if sameTable(result.Block, expected.Rows, rows) {
			return
		}
		mismatch := outcome.Mismatch{At: expected.Text.LocateLine(1), Want: plainTable(expected.Rows), Got: plainTable(rows)}
		if rectangular(rows) {
			mismatch.Fix = rewriteTable(result.Block, rows)
		}
		result.Mismatches = append(result.Mismatches, mismatch)
	} else if !Shows(result.Block, want, got) && !showsTerminal(result, want) {
		if raised := result.Error; raised != nil && strings.Contains(want, raised.Type) {
			_, frames, exception := python.SplitTraceback(want)
			got += frames + qualifier().FindString(exception) + raised.Line() + "\n"
		}
		result.Mismatches = append(result.Mismatches, outcome.Mismatch{
			At: expected.Text.LocateLine(1), Want: want, Got: got,
			Fix: Rewrite(expected.Text, 0, len(want), expected.Prefix, got),
		})
	}
}

// Shows reports whether want, on a page, is the output got, within the block's tolerance.
func Shows(block *notebook.Block, want, got string) bool {
	markers := block.Markers
	if same := compare.Printed(want, got); same || markers.Rtol == nil && markers.Atol == nil {
		return same
	}
	tolerance := compare.Tolerance{Relative: *cmp.Or(markers.Rtol, new(0.0)), Absolute: *cmp.Or(markers.Atol, new(0.0))}
	return compare.Text(strings.TrimSpace(want), strings.TrimSpace(got), tolerance)
}

// showsTerminal reports whether want is what a terminal would show: standard error too, before or
// after the rest, or the exception of a block that is meant to raise. Its frames are not compared.
func showsTerminal(result *outcome.Result, want string) bool {
	shown, stderr := shownText(result), outcome.Printed(result.Outputs, outcome.Stderr)
	raised := ""
	if result.Error != nil {
		printed, _, exception := python.SplitTraceback(want)
		raised, want = result.Error.Line(), printed+qualifier().ReplaceAllString(exception, "")
	}
	return (stderr != "" || raised != "") && slices.ContainsFunc([]string{shown, stderr + shown, shown + stderr},
		func(got string) bool { return Shows(result.Block, want, got+raised) })
}

// qualifier matches the module before an exception's name.
var qualifier = lazy.Regexp(`^(?:\w+\.)*`)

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
