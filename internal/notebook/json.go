package notebook

import (
	"iter"
	"math/bits"
	"strings"

	"nbcheck/internal/diag"
)

// A notebook is mostly outputs, which a check never reads. So this JSON scanner validates the file
// in one pass, eight bytes at a time inside strings, copies nothing that it skips, and gives the
// offsets that source maps need. The small values that it finds are decoded by libraries.

// maxJSONDepth is past what Python's own JSON reader, and so Jupyter, can open by default.
const maxJSONDepth = 1000

// jsonScanner walks a JSON text. After the first fault it stands at the end, so that loops stop.
type jsonScanner struct {
	text  string
	at    int
	depth int

	expected string // what should have stood at faultAt; empty while there is no fault
	faultAt  int
	tooDeep  bool
}

func (s *jsonScanner) fail(expected string) {
	if s.expected == "" {
		s.expected, s.faultAt = expected, s.at
	}
	s.at = len(s.text)
}

// peek skips white space and returns the next byte, or 0 at the end.
func (s *jsonScanner) peek() byte {
	text := s.text
	for at := s.at; at < len(text); at++ {
		if c := text[at]; c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			s.at = at
			return c
		}
	}
	s.at = len(text)
	return 0
}

func (s *jsonScanner) take(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.at++
	return true
}

// enter steps into the list or object at hand, and reports whether it has a first item.
func (s *jsonScanner) enter(closer byte) bool {
	if s.depth == maxJSONDepth {
		s.tooDeep = true
		s.fail("less nesting")
	}
	s.at = min(s.at+1, len(s.text))
	if s.take(closer) {
		return false
	}
	s.depth++
	return true
}

// more steps past the end of an item, and reports whether another follows.
func (s *jsonScanner) more(closer byte) bool {
	if s.take(',') {
		return true
	}
	if !s.take(closer) {
		s.fail("`,` or `" + string(closer) + "`")
	}
	s.depth--
	return false
}

// key reads a member's name and its colon.
func (s *jsonScanner) key() string {
	if s.peek() != '"' {
		s.fail("a key in double quotes")
		return ""
	}
	start := s.at
	s.skipString()
	end := s.at
	if !s.take(':') {
		s.fail("`:`")
		return ""
	}
	return s.text[start+1 : end-1]
}

// members yields each key of the object at hand. The loop's body must read or skip its value.
func (s *jsonScanner) members() iter.Seq[string] {
	return func(yield func(string) bool) {
		for more := s.enter('}'); more && yield(s.key()); more = s.more('}') {
		}
	}
}

// items yields once for each item of the list at hand. The loop's body must read or skip it.
func (s *jsonScanner) items() func(func() bool) {
	return func(yield func() bool) {
		for more := s.enter(']'); more && yield(); more = s.more(']') {
		}
	}
}

// span skips the value at hand, and returns where it stood.
func (s *jsonScanner) span() diag.Span {
	s.peek()
	start := s.at
	s.skip()
	return diag.Span{Start: start, End: s.at}
}

// raw skips the value at hand, and returns it as written.
func (s *jsonScanner) raw() string {
	span := s.span()
	return s.text[span.Start:span.End]
}

func (s *jsonScanner) skip() {
	switch s.peek() {
	case '"':
		s.skipString()
	case '{':
		for more := s.enter('}'); more; more = s.more('}') {
			s.key()
			s.skip()
		}
	case '[':
		for more := s.enter(']'); more; more = s.more(']') {
			s.skip()
		}
	default:
		s.skipScalar()
	}
}

func (s *jsonScanner) skipScalar() {
	// Python writes and reads NaN and Infinity, so they occur in real notebooks.
	for _, word := range [...]string{"null", "true", "false", "NaN", "Infinity", "-Infinity"} {
		if strings.HasPrefix(s.text[s.at:], word) {
			s.at += len(word)
			return
		}
		if rest := s.text[s.at:]; strings.HasPrefix(word, rest) {
			s.at = len(s.text) // cut short
		}
	}
	s.accept("-")
	if !s.accept("0") {
		s.skipDigits("a value")
	}
	if s.accept(".") {
		s.skipDigits("a digit")
	}
	if s.accept("eE") {
		s.accept("+-")
		s.skipDigits("a digit")
	}
}

func (s *jsonScanner) accept(oneOf string) bool {
	found := s.at < len(s.text) && strings.IndexByte(oneOf, s.text[s.at]) >= 0
	if found {
		s.at++
	}
	return found
}

func (s *jsonScanner) skipDigits(expected string) {
	start := s.at
	for s.at < len(s.text) && s.text[s.at]-'0' <= 9 {
		s.at++
	}
	if s.at == start {
		s.fail(expected)
	}
}

func (s *jsonScanner) skipString() {
	for s.at++; ; {
		s.at = endOfPlainRun(s.text, s.at)
		switch {
		case s.at == len(s.text) || s.text[s.at] < ' ':
			s.fail("a closing quote")
			return
		case s.text[s.at] == '"':
			s.at++
			return
		}
		s.at++
		if s.accept(`n"\/bfrt`) {
			continue
		}
		const hex = "0123456789abcdefABCDEF"
		if !s.accept("u") || !s.accept(hex) || !s.accept(hex) || !s.accept(hex) || !s.accept(hex) { //nolint:staticcheck // each call advances
			s.fail(`an escape such as \\ or \n`)
			return
		}
	}
}

// endOfPlainRun returns the offset of the next quote, backslash or control character.
func endOfPlainRun(text string, at int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; at+8 <= len(text); at += 8 {
		b := text[at : at+8]
		word := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
			uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
		// Flipping bit 1 puts the quote just above the control characters, so one subtraction
		// borrows for both. The first byte that borrows is a true match.
		if found := (((word ^ ones*2) - ones*0x21) | ((word ^ ones*'\\') - ones)) &^ word & highs; found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	for at < len(text) && text[at] >= ' ' && text[at] != '"' && text[at] != '\\' {
		at++
	}
	return at
}
