package compare

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// terminalLines is how many changed lines of each side a finding shows.
const terminalLines = 20

// Diff shows how got differs from want: `-` and `+` lines, with carets under the words that changed.
func Diff(want, got string) string { return DiffWithin(want, got, Tolerance{}) }

// DiffWithin is Diff, leaving out lines that differ only by numbers within the tolerance.
func DiffWithin(want, got string, tolerance Tolerance) string {
	var out strings.Builder
	for _, line := range Lines(want, got, tolerance, terminalLines) {
		switch {
		case line.Kind != Omitted:
			writeLine(&out, line)
		case line.Count > 0:
			fmt.Fprintf(&out, "  … changed lines not shown: %d\n", line.Count)
		default:
			out.WriteString("  …\n")
		}
	}
	if out.Len() == 0 && want != got {
		return "  (only the final line break differs)"
	}
	return strings.TrimSuffix(out.String(), "\n")
}

func writeLine(out *strings.Builder, line Line) {
	var text, carets strings.Builder
	partly := false
	for _, piece := range line.Pieces {
		text.WriteString(piece.Text)
		mark := "^"
		if !piece.Changed {
			mark, partly = " ", partly || strings.TrimSpace(piece.Text) != ""
		}
		for _, r := range piece.Text {
			if r == '\t' && !piece.Changed {
				carets.WriteByte('\t')
			} else {
				carets.WriteString(strings.Repeat(mark, Width(string(r))))
			}
		}
	}
	signs := map[Kind]string{Kept: " ", Removed: "-", Added: "+"}
	fmt.Fprintln(out, signs[line.Kind], text.String())
	if marks := strings.TrimRight(carets.String(), " \t"); partly && marks != "" {
		fmt.Fprintf(out, "  %s\n", marks)
	}
}

// Width counts the columns that text takes in a terminal.
func Width(text string) int {
	columns := 0
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			columns += 2
		case r <= unicode.MaxASCII || !unicode.In(r, unicode.Mn, unicode.Cf):
			columns++
		}
	}
	return columns
}
