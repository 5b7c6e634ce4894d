package page

import (
	"slices"
	"strings"
)

// request asks py/nbcheck_page.py to run a block.
type request struct {
	Page     string  `json:"page"`
	Fresh    bool    `json:"fresh"`
	Block    *int    `json:"block"` // nil for the preamble
	Pieces   []piece `json:"pieces"`
	Record   bool    `json:"record"`
	Tolerant bool    `json:"tolerant"` // an exception does not stop the later pieces
}

// piece is what is compiled at once: a block, or one example of a transcript.
type piece struct {
	Code     string `json:"code"`
	File     string `json:"file"`
	Lines    []int  `json:"lines"`    // the block's line for each of its own, where they differ
	Prompted bool   `json:"prompted"` // it prints its value, as at the interpreter's prompt
	Raises   string `json:"raises"`   // the exception that the page shows for it
	Shown    []int  `json:"shown"`    // the lines of expressions whose values are recorded
}

// report is what one piece did.
type report struct {
	Writes []write
	Cut    bool // it printed more than is recorded
}

// What is recorded besides standard output and error.
const (
	valueStream  = "value"  // of a shown expression
	textStream   = "text"   // that value, as print would show it
	raisedStream = "raised" // the last lines of an example's traceback
)

func (r report) raised() string { return printed(r.Writes, raisedStream) }

type write struct {
	Stream string
	Stack  [][2]int // the block and line of each of the page's frames, innermost first
	Direct bool     // the innermost of them made the write itself
	Text   string
}

// printed joins what was written to some streams.
func printed(writes []write, streams ...string) string {
	var text strings.Builder
	for _, w := range writes {
		if slices.Contains(streams, w.Stream) {
			text.WriteString(w.Text)
		}
	}
	return text.String()
}
