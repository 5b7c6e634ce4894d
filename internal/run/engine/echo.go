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

// echoDisplay shows a rich output by its plain text, or else by its types.
func (c *Collector) echoDisplay(output outcome.Output) {
	if c.job.ledger.rules.Show == nil {
		return
	}
	text := output.ErrorName + ": " + output.ErrorValue
	if output.Type != outcome.ErrorOutput && json.Unmarshal(output.Data["text/plain"], &text) != nil {
		text = "[" + strings.Join(slices.Sorted(maps.Keys(output.Data)), ", ") + "]"
	}
	c.echoRest()
	c.echo([]byte(text + "\n"))
}
