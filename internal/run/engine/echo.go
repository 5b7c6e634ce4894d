package engine

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"nbcheck/internal/outcome"
)

// longestEcho bounds a line that never ends.
const longestEcho = 64 << 10

// echo shows a block's output as it comes. It goes by whole lines, so that a secret which arrives in
// two pieces is still masked.
func (c *Collector) echo(text []byte) {
	show := c.job.ledger.rules.Show
	if show == nil {
		return
	}
	c.unshown = append(c.unshown, text...)
	for line := range strings.Lines(string(c.unshown)) {
		if !strings.HasSuffix(line, "\n") && len(line) < longestEcho {
			break
		}
		show(c.job.Doc, c.block, strings.TrimRight(line, "\r\n"))
		c.unshown = c.unshown[len(line):]
	}
}

// echoRest shows a last line that has no end.
func (c *Collector) echoRest() {
	if len(c.unshown) > 0 {
		c.echo([]byte("\n"))
	}
}

// echoDisplay shows an output that is no stream.
func (c *Collector) echoDisplay(output outcome.Output) {
	if c.job.ledger.rules.Show == nil {
		return
	}
	c.echoRest()
	c.echo([]byte(plainText(output) + "\n"))
}

// EchoCached shows the outputs of a run that has come from the cache.
func (r Rules) EchoCached(run *outcome.Run) {
	if r.Show == nil {
		return
	}
	for _, result := range run.Results {
		for _, output := range result.Outputs {
			for line := range strings.Lines(plainText(output)) {
				r.Show(run.Document, result.Block, strings.TrimRight(line, "\r\n"))
			}
		}
	}
}

// plainText gives a rich output by its plain text, or else by its types.
func plainText(output outcome.Output) (text string) {
	switch {
	case output.Type == outcome.Stream:
		return output.Text
	case output.Type == outcome.ErrorOutput:
		return output.ErrorName + ": " + output.ErrorValue
	case json.Unmarshal(output.Data["text/plain"], &text) == nil:
		return text
	}
	return "[" + strings.Join(slices.Sorted(maps.Keys(output.Data)), ", ") + "]"
}
