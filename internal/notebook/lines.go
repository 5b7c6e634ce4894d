package notebook

import (
	"iter"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/markdown/scan"
	"nbcheck/internal/source"
)

// findLine returns the offset of the first line at or after from that starts with prefix, or
// len(text) if there is none.
func findLine(text string, from int, prefix string) int {
	for from < len(text) {
		next := strings.Index(text[from:], prefix)
		if next < 0 {
			break
		}
		from += next
		if from == 0 || text[from-1] == '\n' || text[:from] == source.ByteOrderMark {
			return from
		}
		from = nextLine(text, from)
	}
	return len(text)
}

// nextLine returns where the line after the one that holds offset starts, or len(text).
func nextLine(text string, offset int) int { return min(scan.LineEnd(text, offset)+1, len(text)) }

// lines yields each line of a span of text, with its line end, and the offset at which it starts.
func lines(text string, span diag.Span) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		text := text[:span.End]
		for start := span.Start; start < len(text); {
			end := nextLine(text, start)
			if !yield(start, text[start:end]) {
				return
			}
			start = end
		}
	}
}

func whole(text string) diag.Span { return diag.Span{End: len(text)} }

// indentOf counts the spaces and tabs that start a line.
func indentOf(line string) int { return scan.SkipBlanks(line, 0) }

// dedent returns a span of text with up to width spaces or tabs taken off the start of each line.
// Most code has no finding, so the map back to text is built only if one asks for it.
// It also reports whether every line that is not blank had that many.
func dedent(text *source.Text, span diag.Span, width int) (_ *source.Text, even bool) {
	if width == 0 {
		return text.Slice(span.Start, span.End), true
	}
	even = true
	var value strings.Builder
	value.Grow(span.End - span.Start)
	for rest := text.Value[span.Start:span.End]; rest != ""; {
		indent := indentOf(rest[:min(width, len(rest))])
		rest = rest[indent:]
		even = even && (indent == width || rest == "" || rest[0] == '\n')
		end := nextLine(rest, 0)
		value.WriteString(rest[:end])
		rest = rest[end:]
	}
	return source.Deferred(value.String(), func(b *source.Builder) {
		copyLines(b, text, span, func(line string) int { return min(indentOf(line), width) })
	}), even
}

// copyLines copies the lines of a span, each less as many bytes at its start as margin says.
func copyLines(b *source.Builder, text *source.Text, span diag.Span, margin func(line string) int) *source.Builder {
	b.Copy(text, span.Start, span.Start)
	for at, line := range lines(text.Value, span) {
		b.Copy(text, at+margin(line), at+len(line))
	}
	return b
}

// written returns a text that is in no file, located where another starts, and then any texts that are.
func written(at *source.Text, value string, rest ...*source.Text) *source.Text {
	var b source.Builder
	b.Replace(at, 0, value)
	for _, text := range rest {
		b.Copy(text, 0, len(text.Value))
	}
	return b.Text()
}

// dedentAll removes the indentation that the lines of a span share, as textwrap.dedent does.
func dedentAll(text *source.Text, span diag.Span) *source.Text {
	width := span.End - span.Start
	for _, line := range lines(text.Value, span) {
		if !isBlank(line) {
			width = min(width, indentOf(line))
		}
		if width == 0 {
			break
		}
	}
	dedented, _ := dedent(text, span, width)
	return dedented
}

// dedentPython is dedent, but like marimo it leaves whole a string with a line that is indented less.
func dedentPython(text *source.Text, span diag.Span, width int) *source.Text {
	if dedented, even := dedent(text, span, width); even {
		return dedented
	}
	var b source.Builder
	copied := span.Start
	copyDedented := func(end int) {
		part, _ := dedent(text, diag.Span{Start: copied, End: end}, width)
		b.Copy(part, 0, len(part.Value))
	}
	code := text.Value[:span.End]
	for found := range literals(code[span.Start:], Python) {
		start, end := span.Start+found.Start, span.Start+found.End
		if !strings.Contains(code[start:end], "\n") {
			continue
		}
		inside := diag.Span{Start: nextLine(code, start), End: nextLine(code, end-1)}
		if _, even := dedent(text, inside, width); !even && inside.Start >= copied {
			copyDedented(inside.Start)
			b.Copy(text, inside.Start, inside.End)
			copied = inside.End
		}
	}
	copyDedented(span.End)
	return b.Text()
}

// trimmed narrows a span of text to leave out blank lines at its start and white space at its end.
func trimmed(text string, span diag.Span) diag.Span {
	for span.End > span.Start && scan.IsSpace(text[span.End-1]) {
		span.End--
	}
	for at := span.Start; at < span.End && scan.IsSpace(text[at]); at++ {
		if text[at] == '\n' {
			span.Start = at + 1
		}
	}
	return span
}

func skipSpace(text string) string { return text[scan.SkipSpace(text, 0):] }
