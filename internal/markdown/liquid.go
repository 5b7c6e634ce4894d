package markdown

import (
	"github.com/yuin/goldmark/util"

	"nbcheck/internal/markdown/scan"
)

// takeLiquidBlocks masks what {% highlight %} and {% comment %} enclose, which is not Markdown.
func (r *Reader) takeLiquidBlocks() {
	text := r.Text.Value
	var work []byte
	for at := scan.IndexFrom(text, r.Body, "{%"); at >= 0; at = scan.IndexFrom(text, at+1, "{%") {
		start := scan.SkipSpace(text, at+len("{%"))
		if scan.ByteAt(text, start) == '-' {
			start = scan.SkipSpace(text, start+1)
		}
		name := text[start:scan.NameEnd(text, start, "_")]
		if name != "highlight" && name != "comment" && name != "raw" {
			continue
		}
		closer := r.Closers.Find(start, "end"+name)
		if closer < 0 {
			continue
		}
		if name == "highlight" {
			r.countHighlighted(at)
		}
		if name != "raw" { // which shows the tags in it
			if work == nil {
				work = []byte(text)
			}
			scan.Mask(work[at:max(closer, r.Closers.Find(closer, "%}")+len("%}"))])
		}
		at = closer
	}
	if work != nil {
		r.Working = util.BytesToReadOnlyString(work)
	}
}

func (r *Reader) countHighlighted(at int) {
	r.Unchecked(r.Text.Locate(at, at), "block", "code in a `highlight` tag is not read; a fence would be")
}
