package markdown

import (
	"strings"

	"nbcheck/internal/diag"
)

const tabWidth = 4

func isSpace(c byte) bool  { return c == ' ' || c == '\t' || c == '\n' }
func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return c >= '0' && c <= '9' }

func isPunctuation(c byte) bool { return c > ' ' && c < 0x7f && !isLetter(c) && !isDigit(c) }

func isBlank(s string) bool { return skipSpace(s, 0) == len(s) }

// byteAt returns s[i], or 0 outside s.
func byteAt(s string, i int) byte {
	if i < 0 || i >= len(s) {
		return 0
	}
	return s[i]
}

// skipSpace returns the first offset from i that holds no space, tab or line end.
func skipSpace(s string, i int) int {
	for i < len(s) && isSpace(s[i]) {
		i++
	}
	return i
}

// skipBlanks is skipSpace within one line.
func skipBlanks(s string, i int) int {
	for i < len(s) && (s[i] == ' ' || s[i] == '\t') {
		i++
	}
	return i
}

// runLength counts the copies of s[i] that start at i.
func runLength(s string, i int) int {
	end := i
	for end < len(s) && s[end] == s[i] {
		end++
	}
	return end - i
}

// indexFrom is strings.Index from offset i, as an offset in s.
func indexFrom(s string, i int, part string) int {
	if i > len(s) {
		return -1
	}
	if at := strings.Index(s[i:], part); at >= 0 {
		return i + at
	}
	return -1
}

func lineStart(s string, i int) int { return strings.LastIndexByte(s[:i], '\n') + 1 }

func lineEnd(s string, i int) int {
	if length := strings.IndexByte(s[i:], '\n'); length >= 0 {
		return i + length
	}
	return len(s)
}

// trimSpan drops the white space at both ends of a span of s.
func trimSpan(s string, start, end int) diag.Span {
	start = skipSpace(s[:end], start)
	for end > start && isSpace(s[end-1]) {
		end--
	}
	return diag.Span{Start: start, End: end}
}

// advance returns the column that follows c when c stands at column.
func advance(column int, c byte) int {
	if c == '\t' {
		return column + tabWidth - column%tabWidth
	}
	return column + 1
}

// finder searches a text from left to right, and remembers where each search ended. Without it,
// many openers that lack a closer would each search to the end.
type finder struct {
	text string
	next map[string]diag.Span // a search from Start ended at End
}

func (f *finder) find(from int, part string) int {
	if last, ok := f.next[part]; ok && last.Start <= from && (last.End < 0 || last.End >= from) {
		return last.End
	}
	at := indexFrom(f.text, from, part)
	const worthKeeping = 256
	if at-from > worthKeeping || at < 0 && len(f.text)-from > worthKeeping {
		if f.next == nil {
			f.next = map[string]diag.Span{}
		}
		f.next[part] = diag.Span{Start: from, End: at}
	}
	return at
}

// place orders a span against an offset, for a binary search: 0 means that it holds the offset.
func place(span diag.Span, at int) int {
	switch {
	case span.End <= at:
		return -1
	case span.Start > at:
		return 1
	}
	return 0
}
