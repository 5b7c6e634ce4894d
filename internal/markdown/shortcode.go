package markdown

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark/util"

	"nbcheck/internal/diag"
)

// plainShortcodes are Hugo's and Quarto's own shortcodes that give a page no id.
var plainShortcodes = []string{
	"details", "figure", "gist", "highlight", "instagram", "kbd", "meta", "pagebreak", "param", "qr", "ref", "relref",
	"twitter", "var", "video", "vimeo", "x", "youtube",
}

// takeShortcodes masks each {{< call >}}, as the generator runs them before it reads any Markdown,
// even in code. Calls of ref and relref are listed as links.
func (r *reader) takeShortcodes() {
	text := r.Text.Value
	var work []byte
	for at := indexFrom(text, r.Body, "{{"); at >= 0; at = indexFrom(text, at, "{{") {
		end := r.shortcodeEnd(at)
		if end < 0 {
			at++
			continue
		}
		switch name := shortcodeName(text[at:end]); {
		case name == "ref" || name == "relref":
			target := diag.Span{Start: at, End: end}
			for byteAt(text, end) == '#' && target.End < len(text) && strings.IndexByte(" \t\n)\"'<>{", text[target.End]) < 0 {
				target.End++
			}
			written := text[target.Start:target.End]
			r.Links = append(r.Links, Link{Span: target, Written: written, Target: written})
		case name == "highlight": // What it encloses is code.
			if closer := r.closers.find(end, "/highlight"); closer >= 0 {
				end = max(closer, r.closers.find(closer, "}}")+len("}}"))
			}
		case name != "" && name[0] != '/' && (!slices.Contains(plainShortcodes, name) || strings.Contains(text[at:end], " id=")):
			r.generated("a shortcode may add to the page")
		}
		if work == nil {
			work = []byte(text)
		}
		mask(work[at:end])
		at = end
	}
	if work != nil {
		r.src = util.BytesToReadOnlyString(work)
	}
}

// shortcodeEnd returns the end of the call at an offset, or -1. {{</* this */>}} is shown, not called.
func (r *reader) shortcodeEnd(at int) int {
	text, closer := r.Text.Value, ">}}"
	if byteAt(text, at+2) == '%' {
		closer = "%}}"
	} else if byteAt(text, at+2) != '<' {
		return -1
	}
	end := r.closers.find(at+3, closer)
	if end < 0 || strings.HasPrefix(text[skipSpace(text, at+3):], "/*") {
		return -1
	}
	return end + len(closer)
}

// shortcodeName returns the name in the call that starts a text, with a slash if it is a closer.
func shortcodeName(call string) string {
	if !strings.HasPrefix(call, "{{<") && !strings.HasPrefix(call, "{{%") {
		return ""
	}
	start := skipSpace(call, len("{{<"))
	return call[start:nameEnd(call, start, "/_.-")]
}
