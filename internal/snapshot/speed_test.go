package snapshot

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"nbcheck/internal/config"
	"nbcheck/internal/diag"
	"nbcheck/internal/outcome"
)

// BenchmarkUnlikeOutputs does all that --compare does with two wholly different outputs of 20 MB.
func BenchmarkUnlikeOutputs(b *testing.B) {
	for _, c := range []struct{ name, mime, start, row, end string }{
		{"text", plainType, "", "%v %d row\n", ""},
		{"highlighted", htmlType, "<pre>", `<span style="color: #008080">%v</span> <span class="n">%d</span>` + "\n", "</pre>"},
		{"table", htmlType, "<table>", "<tr><td>%v</td><td>%d</td></tr>\n", "</table>"},
		{"json", jsonType, "[", `{"a": %v, "b": "%d"}, `, "0]"},
	} {
		run := func(seed uint64) *outcome.Run {
			random, text := rand.New(rand.NewPCG(seed, 0)), strings.Builder{}
			for text.Len() < 20e6 {
				fmt.Fprintf(&text, c.row, random.Float64(), random.Uint32())
			}
			value := json.RawMessage(c.start + text.String() + c.end)
			if c.mime != jsonType {
				value = quote(string(value))
			}
			run := savedRun("", cell("a"))
			run.Results[0].Outputs = []outcome.Output{{Type: outcome.DisplayData, Data: map[string]json.RawMessage{c.mime: value}}}
			return run
		}
		b.Run(c.name, func(b *testing.B) {
			builder, now := newBuilder(b, config.SnapshotRules{}), run(2)
			baseline := take(b, builder, run(1)).Page("a.ipynb")
			for b.Loop() {
				old, _ := baseline.Snapshot()
				taken := take(b, builder, now)
				taken.Page("a.ipynb")
				builder.Compare(old, taken).Changes()[0].Finding(diag.SnapshotChanged, now.Document, "")
			}
		})
	}
}
