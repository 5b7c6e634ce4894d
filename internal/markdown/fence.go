package markdown

import (
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/markdown/scan"
	"nbcheck/internal/source"
)

// CodeLine is a line of a fence, without its line end.
type CodeLine struct {
	diag.Span
	Padding int // the columns left of a tab that the container's indentation took part of
}

// NewFence makes the fence whose marks start a span. Its opening line must hold the info string.
func (r *Reader) NewFence(span diag.Span, lines []CodeLine) Fence {
	text := r.Text.Value
	openerEnd := scan.LineEnd(text, span.Start)
	fence := Fence{
		Span:   span,
		Info:   strings.TrimSpace(text[span.Start+scan.RunLength(text, span.Start) : openerEnd]),
		Prefix: r.PrefixAt(span.Start),
	}
	start := min(openerEnd+1, len(text))
	end, whole := start, true
	for _, line := range lines {
		whole = whole && line.Start == end && line.Padding == 0 && line.End < len(text)
		end = line.End + 1
	}
	if whole {
		fence.Code = r.Text.Slice(start, end)
		return fence
	}
	var code source.Builder
	for _, line := range lines {
		if line.Padding > 0 {
			code.Replace(r.Text, line.Start-1, strings.Repeat(" ", line.Padding))
		}
		code.Copy(r.Text, line.Start, min(line.End+1, len(text)))
		if line.End == len(text) {
			code.Replace(r.Text, line.End, "\n")
		}
	}
	fence.Code = code.Text()
	return fence
}

// PrefixAt returns the indentation and quote marks before an offset, in the file that holds it.
func (p *Page) PrefixAt(at int) string {
	text := p.Text
	if p.expanded {
		text, at = text.Origin(at)
	}
	return strings.Map(blankListMarker, strings.TrimPrefix(text.Value[scan.LineStart(text.Value, at):at], source.ByteOrderMark))
}

func blankListMarker(c rune) rune {
	if c == '>' || c == '\t' {
		return c
	}
	return ' '
}

// closes reports whether a line, less its indentation, ends a CommonMark fence.
func closes(line, marks string) bool {
	return strings.HasPrefix(line, marks) && scan.IsBlank(line[scan.RunLength(line, 0):])
}
