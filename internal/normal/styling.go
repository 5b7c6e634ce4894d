package normal

import (
	"html"
	"strings"

	"nbcheck/internal/compare"
	"nbcheck/internal/lazy"
)

// A highlighter such as rich's cuts a path, a repr or a secret into pieces of different colours, in
// which no rule would find it. So a line that a rule is about to rewrite loses its colours first.

var colourCode = lazy.Regexp(`\x1b\[[\d;]*m`)

// ThroughStyles applies a rule to a text, and also to what the text shows once it is drawn.
func ThroughStyles(text string, rule func(string) string) string {
	return rule(withoutSpans(withoutColours(text, rule), rule))
}

// withoutColours strips a terminal's colour codes.
func withoutColours(text string, rule func(string) string) string {
	return unstyle(text, "\x1b[", rule, compare.StripEscapes, func(line string) string { return colourCode().ReplaceAllString(line, "") })
}

// withoutSpans strips the spans in HTML's preformatted text.
func withoutSpans(markup string, rule func(string) string) string {
	if !strings.Contains(markup, "span>") {
		return markup
	}
	shown := func(text string) string { return html.UnescapeString(unwrapSpans(text)) }
	pieces := strings.SplitAfter(markup, "</pre>")
	for i, piece := range pieces {
		if start := strings.Index(piece, "<pre"); start >= 0 {
			pieces[i] = piece[:start] + unstyle(piece[start:], "</span>", rule, shown, unwrapSpans)
		}
	}
	return strings.Join(pieces, "")
}

// unstyle strips each line that has the cue of styling, if the rule changes what it shows.
func unstyle(text, cue string, rule, shown, strip func(string) string) string {
	if !strings.Contains(text, cue) {
		return text
	}
	plain := shown(text)
	ruled := rule(plain)
	if ruled == plain {
		return text
	}
	// The rule sees all lines at once, since a secret may be wrapped over several.
	lost := map[string]int{}
	for line := range strings.Lines(plain) {
		lost[line]++
	}
	for line := range strings.Lines(ruled) {
		lost[line]--
	}
	return mapLines(text, cue, func(line string) string {
		if plain := shown(line); lost[plain] > 0 || rule(plain) != plain {
			return strip(line)
		}
		return line
	})
}

// unwrapSpans replaces each span that holds only text by that text.
func unwrapSpans(markup string) string {
	var out strings.Builder
	out.Grow(len(markup))
	for {
		before, rest, closed := strings.Cut(markup, "</span>")
		if !closed {
			out.WriteString(markup)
			return out.String()
		}
		start := max(strings.LastIndexByte(before, '<'), 0)
		if _, text, whole := strings.Cut(before[start:], ">"); whole && strings.HasPrefix(before[start:], "<span") {
			out.WriteString(before[:start])
			out.WriteString(text)
		} else {
			out.WriteString(markup[:len(markup)-len(rest)])
		}
		markup = rest
	}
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
