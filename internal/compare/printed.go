// Package compare says whether two texts or images are the same, and shows how they differ.
package compare

import (
	"strings"
	"unicode"
)

const wildcard = "..."

// Printed reports whether got is the output that a page shows as want. Line ends, colours, redraws,
// white space at the end of a line and blank lines at either end are free. `...` stands for any text,
// and on a line of its own for any number of lines, including none.
func Printed(want, got string) bool {
	want, got = tidy(Terminal(want)), tidy(Terminal(got))
	if !strings.Contains(want, wildcard) {
		return want == got
	}
	parts := strings.Split("\n"+want+"\n", wildcard)
	rest, ok := strings.CutPrefix("\n"+got+"\n", parts[0])
	if !ok {
		return false
	}
	for i := 1; i < len(parts); i++ {
		part := parts[i]
		if strings.HasSuffix(parts[i-1], "\n") && strings.HasPrefix(part, "\n") && strings.HasPrefix(rest, part[1:]) &&
			(i < len(parts)-1 || rest == part[1:]) {
			rest = rest[len(part)-1:] // the wildcard's line stands for no line at all
			continue
		}
		if i == len(parts)-1 {
			return strings.HasSuffix(rest, part)
		}
		_, rest, ok = strings.Cut(rest, part)
		if !ok {
			return false
		}
	}
	return true
}

// tidy removes the white space that a reader of a page cannot see.
func tidy(text string) string {
	var out strings.Builder
	out.Grow(len(text) + 1)
	for line := range strings.Lines(text) {
		out.WriteString(strings.TrimRightFunc(line, unicode.IsSpace))
		out.WriteByte('\n')
	}
	return strings.Trim(out.String(), "\n")
}
