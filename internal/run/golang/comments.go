package golang

import (
	"slices"
	"strings"

	"nbcheck/internal/compare"
	"nbcheck/internal/gocode"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/expect"
	"nbcheck/internal/source"
)

// compareComments holds what a part printed against its output comments.
func compareComments(result *outcome.Result, wants []gocode.Want, printed string) {
	if result.Block.Markers.IgnoreOutput {
		return
	}
	code, got := result.Block.Code, strings.TrimSpace(printed)
	shown := "" // what the partial comments so far have shown, with anything around each
	for _, want := range wants {
		result.Compared = true
		mismatch := outcome.Mismatch{At: code.Locate(want.Span.Start, want.Span.End), Want: want.Text, Got: got}
		switch {
		case want.Unordered && (sameLines(want.Text, got) || want.Partial && hasLines(want.Text, got)):
			continue
		case want.Partial:
			if next := shown + "...\n" + want.Text + "\n"; compare.Printed(unindented(next+"..."), unindented(got)) {
				shown = next
				continue
			}
		case !want.Unordered && expect.Shows(result.Block, want.Text, got):
			continue
		default:
			mismatch.Fix = rewriteComment(code, want, got)
		}
		if got == "" && outcome.Printed(result.Outputs, outcome.Stderr) != "" {
			mismatch.Fix, mismatch.Advice = nil, "only standard output is compared, and it wrote to standard error; print to os.Stdout, or mark it `ignore-output`"
		}
		result.Mismatches = append(result.Mismatches, mismatch)
	}
}

func trimmedLines(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSpace(line))
	}
	return lines
}

func unindented(text string) string { return strings.Join(trimmedLines(text), "\n") }

func sameLines(want, got string) bool {
	return slices.Equal(slices.Sorted(slices.Values(trimmedLines(want))), slices.Sorted(slices.Values(trimmedLines(got))))
}

func hasLines(want, got string) bool {
	printed := trimmedLines(got)
	return !slices.ContainsFunc(trimmedLines(want), func(line string) bool { return !slices.Contains(printed, line) })
}

// rewriteComment returns the edit that makes a comment on lines of its own show got.
func rewriteComment(code *source.Text, want gocode.Want, got string) *outcome.Edit {
	old := code.Value[want.Span.Start:want.Span.End]
	if !strings.HasPrefix(old, "//") {
		return nil
	}
	comment := "// " + want.Heading + " " + got
	if strings.Contains(old, "\n") || strings.Contains(got, "\n") {
		comment = "// " + want.Heading + "\n// " + strings.ReplaceAll(got, "\n", "\n// ")
	}
	_, start := code.LineAt(want.Span.Start)
	return expect.Rewrite(code, want.Span.Start, want.Span.End, expect.Margin(code, start)+code.Value[start:want.Span.Start], comment)
}
