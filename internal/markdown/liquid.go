package markdown

import (
	"strings"

	"nbcheck/internal/markdown/scan"
)

// takeLiquidBlocks masks what {% highlight %} and {% comment %} enclose, which is not Markdown.
// Not every file of a site is rendered, so tags that seem to be shown as code are left.
func (r *Reader) takeLiquidBlocks() {
	if r.FrontMatter["render_with_liquid"] == false {
		return
	}
	text := r.Text.Value
	work := scan.Masker{Text: text}
	for at := scan.IndexFrom(text, r.Body, "{%"); at >= 0; at = scan.IndexFrom(text, at+1, "{%") {
		start := scan.SkipSpace(text, at+len("{%"))
		if scan.ByteAt(text, start) == '-' {
			start = scan.SkipSpace(text, start+1)
		}
		name := text[start:scan.NameEnd(text, start, "_")]
		if name != "highlight" && name != "comment" && name != "raw" || scan.ByteAt(text, at-1) == '`' && name != "raw" {
			continue
		}
		closer := r.Closers.Find(start, "end"+name)
		if closer < 0 {
			continue
		}
		if name == "highlight" {
			r.countHighlighted(at)
		}
		if name == "highlight" || name == "comment" && !strings.Contains(text[at:closer], "```") {
			work.Mask(at, max(closer, r.Closers.Find(closer, "%}")+len("%}")))
		}
		at = closer
	}
	r.Working = work.Finish()
}

func (r *Reader) countHighlighted(at int) {
	r.Unchecked(r.Text.Locate(at, at), "block", "code in a `highlight` tag is not read; a fence would be")
}
