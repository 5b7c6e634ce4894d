// Package scan has the steps through a text that the readers of Markdown share. Offsets are in bytes.
package scan

import (
	"strings"

	"github.com/yuin/goldmark/util"

	"nbcheck/internal/diag"
)

// TabWidth is in columns.
const TabWidth = 4

func IsSpace(c byte) bool  { return c == ' ' || c == '\t' || c == '\n' }
func IsLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }
func IsDigit(c byte) bool  { return c >= '0' && c <= '9' }

func IsPunctuation(c byte) bool { return c > ' ' && c < 0x7f && !IsLetter(c) && !IsDigit(c) }

func IsBlank(s string) bool { return SkipSpace(s, 0) == len(s) }

// ByteAt returns s[i], or 0 outside s.
func ByteAt(s string, i int) byte {
	if i < 0 || i >= len(s) {
		return 0
	}
	return s[i]
}

// SkipSpace returns the first offset from i that holds no space, tab or line end.
func SkipSpace(s string, i int) int {
	for i < len(s) && IsSpace(s[i]) {
		i++
	}
	return i
}

// SkipBlanks is SkipSpace within one line.
func SkipBlanks(s string, i int) int {
	for i < len(s) && (s[i] == ' ' || s[i] == '\t') {
		i++
	}
	return i
}

// RunLength counts the copies of s[i] that start at i.
func RunLength(s string, i int) int {
	end := i
	for end < len(s) && s[end] == s[i] {
		end++
	}
	return end - i
}

// IndexFrom is strings.Index from offset i, as an offset in s.
func IndexFrom(s string, i int, part string) int {
	if i > len(s) {
		return -1
	}
	if at := strings.Index(s[i:], part); at >= 0 {
		return i + at
	}
	return -1
}

func LineStart(s string, i int) int { return strings.LastIndexByte(s[:i], '\n') + 1 }

func LineEnd(s string, i int) int {
	if length := strings.IndexByte(s[i:], '\n'); length >= 0 {
		return i + length
	}
	return len(s)
}

// TrimSpan drops the white space at both ends of a span of s.
func TrimSpan(s string, start, end int) diag.Span {
	start = SkipSpace(s[:end], start)
	for end > start && IsSpace(s[end-1]) {
		end--
	}
	return diag.Span{Start: start, End: end}
}

// Advance returns the column that follows c when c stands at column.
func Advance(column int, c byte) int {
	if c == '\t' {
		return column + TabWidth - column%TabWidth
	}
	return column + 1
}

// Finder searches a text from left to right, and remembers where each search ended. Without it,
// many openers that lack a closer would each search to the end.
type Finder struct {
	Text string
	next map[string]diag.Span // a search from Start ended at End
}

func (f *Finder) Find(from int, part string) int {
	if last, ok := f.next[part]; ok && last.Start <= from && (last.End < 0 || last.End >= from) {
		return last.End
	}
	at := IndexFrom(f.Text, from, part)
	const worthKeeping = 256
	if at-from > worthKeeping || at < 0 && len(f.Text)-from > worthKeeping {
		if f.next == nil {
			f.next = map[string]diag.Span{}
		}
		f.next[part] = diag.Span{Start: from, End: at}
	}
	return at
}

// Place orders a span against an offset, for a binary search: 0 means that it holds the offset.
func Place(span diag.Span, at int) int {
	switch {
	case span.End <= at:
		return -1
	case span.Start > at:
		return 1
	}
	return 0
}

// NameEnd returns the end of the letters, digits and other given bytes that start at i.
func NameEnd(text string, i int, others string) int {
	for i < len(text) && (IsLetter(text[i]) || IsDigit(text[i]) || strings.IndexByte(others, text[i]) >= 0) {
		i++
	}
	return i
}

// Masked stands in the working copy for each byte of something that was already dealt with.
const Masked = '\x02'

// Masker makes a text's working copy. A text with nothing to mask is not copied.
type Masker struct {
	Text string
	work []byte
}

// Mask fills a span by doubling, which is many times faster than a byte at a time.
func (m *Masker) Mask(start, end int) {
	if m.work == nil {
		m.work = []byte(m.Text)
	}
	span := m.work[start:end]
	for done := copy(span, string(Masked)); done < len(span); {
		done += copy(span[done:], span[:done])
	}
}

// Finish returns the masked text. That shares the Masker's bytes, so no Mask may follow.
func (m *Masker) Finish() string {
	if m.work == nil {
		return m.Text
	}
	return util.BytesToReadOnlyString(m.work)
}

// FenceMarks returns the run of three or more backticks, tildes or colons that starts a line.
func FenceMarks(line string) string {
	if c := ByteAt(line, 0); c == '`' || c == '~' || c == ':' {
		if length := RunLength(line, 0); length >= 3 {
			return line[:length]
		}
	}
	return ""
}
