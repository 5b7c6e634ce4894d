package markdown

import (
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/markdown/scan"
)

// plainShortcodes are Hugo's and Quarto's own shortcodes that give a page no id.
var plainShortcodes = []string{
	"details", "figure", "gist", "highlight", "instagram", "kbd", "meta", "pagebreak", "param", "qr", "ref", "relref",
	"twitter", "var", "video", "vimeo", "x", "youtube",
}

// takeShortcodes masks each {{< call >}}, as the generator runs them before it reads any Markdown,
// even in code. Calls of ref and relref are listed as links.
func (r *Reader) takeShortcodes() {
	text := r.Text.Value
	work := scan.Masker{Text: text}
	for at := scan.IndexFrom(text, r.Body, "{{"); at >= 0; at = scan.IndexFrom(text, at, "{{") {
		end := r.shortcodeEnd(at)
		if end < 0 {
			at++
			continue
		}
		switch name := shortcodeName(text[at:end]); {
		case name == "ref" || name == "relref":
			target := diag.Span{Start: at, End: end}
			for scan.ByteAt(text, end) == '#' && target.End < len(text) && strings.IndexByte(" \t\n)\"'<>{", text[target.End]) < 0 {
				target.End++
			}
			written := text[target.Start:target.End]
			r.Links = append(r.Links, Link{Span: target, Written: written, Target: written})
		case name == "highlight": // What it encloses is code.
			if closer := r.Closers.Find(end, "/highlight"); closer >= 0 {
				r.countHighlighted(at)
				end = max(closer, r.Closers.Find(closer, "}}")+len("}}"))
			}
		case name != "" && name[0] != '/' && (!slices.Contains(plainShortcodes, name) || strings.Contains(text[at:end], " id=")):
			r.NoteGenerated("a shortcode may add to the page")
		}
		work.Mask(at, end)
		at = end
	}
	r.Working = work.Finish()
}

// shortcodeEnd returns the end of the call at an offset, or -1. {{</* this */>}} is shown, not called.
func (r *Reader) shortcodeEnd(at int) int {
	text, closer := r.Text.Value, ">}}"
	if scan.ByteAt(text, at+2) == '%' {
		closer = "%}}"
	} else if scan.ByteAt(text, at+2) != '<' {
		return -1
	}
	end := r.Closers.Find(at+3, closer)
	if end < 0 || strings.HasPrefix(text[scan.SkipSpace(text, at+3):], "/*") {
		return -1
	}
	return end + len(closer)
}

// shortcodeName returns the name in the call that starts a text, with a slash if it is a closer.
func shortcodeName(call string) string {
	if !strings.HasPrefix(call, "{{<") && !strings.HasPrefix(call, "{{%") {
		return ""
	}
	start := scan.SkipSpace(call, len("{{<"))
	return call[start:scan.NameEnd(call, start, "/_.-")]
}
