package notebook

import (
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/source"
)

// readMarkdownCalls adds to Prose the string of each mo.md("...") in a marimo cell.
func (r *reader) readMarkdownCalls(code *source.Text) {
	if !strings.Contains(code.Value, ".md(") {
		return
	}
	for found := range literals(code.Value, Python) {
		before := code.Value[:found.Start-len(stringPrefix(code.Value, found.Start))]
		before = before[:trimmed(before, whole(before)).End]
		after := skipSpace(strings.TrimPrefix(code.Value[found.End:], ","))
		// A string that is joined to others or formatted is not what the reader sees.
		if !found.comment && (strings.HasSuffix(before, "mo.md(") || strings.HasSuffix(before, "marimo.md(")) && strings.HasPrefix(after, ")") {
			r.Prose = append(r.Prose, cleanDoc(stringContent(code, found.Span)))
		}
	}
}

// cleanDoc removes the indentation that the lines after the first share, as marimo does.
func cleanDoc(text *source.Text) *source.Text {
	rest := diag.Span{Start: nextLine(text.Value, 0), End: len(text.Value)}
	if isBlank(text.Value[:rest.Start]) {
		return dedentAll(text, rest)
	}
	body := dedentAll(text, rest)
	var b source.Builder
	b.Copy(text, indentOf(text.Value), rest.Start)
	b.Copy(body, 0, len(body.Value))
	return b.Text()
}

// stringContent returns what the Python string in a span says. Numeric escapes and an f-string's
// fields stay as they are written.
func stringContent(code *source.Text, span diag.Span) *source.Text {
	quote := openingQuote(code.Value, span.Start)
	start := span.Start + len(quote)
	text := code.Slice(start, start+len(strings.TrimSuffix(code.Value[start:span.End], quote)))
	if strings.ContainsAny(stringPrefix(code.Value, span.Start), "rR") || !strings.Contains(text.Value, `\`) {
		return text
	}
	var b source.Builder
	copied := 0
	for at := 0; at+1 < len(text.Value); at++ {
		if i := strings.IndexByte("\\'\"nt\n", text.Value[at+1]); i >= 0 && text.Value[at] == '\\' {
			b.Copy(text, copied, at)
			b.Replace(text, at, [...]string{`\`, `'`, `"`, "\n", "\t", ""}[i])
			at++
			copied = at + 1
		}
	}
	b.Copy(text, copied, len(text.Value))
	return b.Text()
}
