package snapshot

import (
	"strings"
	"testing"
)

func TestFlakyAdviceFitsWhatDiffered(t *testing.T) {
	for want, texts := range map[string][2]string{
		"`timestamps`":   {"at 2024-01-02 03:04:05", "at 2024-01-02 03:04:06"},
		"`durations`":    {"took 1.2 s", "took 980 ms"},
		"rtol=":          {"0.123456789", "0.123456788"},
		"another order":  {"{'a', 'b'}", "{'b', 'a'}"},
		"`python.seed`":  {"[ 0.5 -1.25]", "[-0.125  3.0 ]"},
		"random choices": {"sencha", "oolong"},
	} {
		cell := &Entry{Outputs: []Output{{Type: "stdout"}}}
		pair := Pair{New: cell, Differences: []Difference{{New: &cell.Outputs[0], TextChanged: true, oldText: texts[0], newText: texts[1]}}}
		if got := pair.FlakyAdvice(); !strings.Contains(got, want) {
			t.Errorf("%q: got %q, want %s", texts, got, want)
		}
	}
}
