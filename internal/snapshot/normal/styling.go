package normal

import (
	"html"
	"strings"

	"nbcheck/internal/compare"
)

var (
	colourCode = lazyPattern(`\x1b\[[\d;]*m`)
	styledText = lazyPattern(`<span\b[^<>]*>([^<]*)</span>`)
)

// A highlighter such as rich's cuts a path, a repr or a secret into pieces of different colours, in
// which no rule would find it. So a line that a rule is about to rewrite loses its colours first.

// withoutColours does that for a terminal's colour codes.
func withoutColours(text string, rule func(string) string) string {
	return mapLines(text, "\x1b[", func(line string) string {
		if plain := compare.StripEscapes(line); rule(plain) == plain {
			return line
		}
		return colourCode().ReplaceAllString(line, "")
	})
}

// withoutSpans does it for the spans in HTML's preformatted text.
func withoutSpans(markup string, rule func(string) string) string {
	if !strings.Contains(markup, "span>") {
		return markup
	}
	pieces := strings.SplitAfter(markup, "</pre>")
	for i, piece := range pieces {
		if start := strings.Index(piece, "<pre"); start >= 0 {
			pieces[i] = piece[:start] + mapLines(piece[start:], "</span>", func(line string) string {
				joined := styledText().ReplaceAllString(line, "$1")
				if plain := html.UnescapeString(joined); rule(plain) == plain {
					return line
				}
				return joined
			})
		}
	}
	return strings.Join(pieces, "")
}

// mapLines rewrites the lines that hold a cue.
func mapLines(text, cue string, rewrite func(line string) string) string {
	if !strings.Contains(text, cue) {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	for line := range strings.Lines(text) {
		if strings.Contains(line, cue) {
			line = rewrite(line)
		}
		out.WriteString(line)
	}
	return out.String()
}
