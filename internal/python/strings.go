package python

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// prefix is the letters before a string literal's quote.
type prefix uint8

const (
	rawPrefix prefix = 1 << iota
	bytesPrefix
	formatPrefix
	templatePrefix
)

func parsePrefix(word string) (prefix, bool) {
	switch strings.ToLower(word) {
	case "u":
		return 0, true
	case "r":
		return rawPrefix, true
	case "b":
		return bytesPrefix, true
	case "f":
		return formatPrefix, true
	case "t":
		return templatePrefix, true
	case "br", "rb":
		return rawPrefix | bytesPrefix, true
	case "fr", "rf":
		return rawPrefix | formatPrefix, true
	case "tr", "rt":
		return rawPrefix | templatePrefix, true
	}
	return 0, false
}

// literal is a string literal that is being read.
type literal struct {
	start, body int // of its prefix, and of its text
	quote       string
	prefix      prefix
}

func (s *literal) hasFields() bool { return s.prefix&(formatPrefix|templatePrefix) != 0 }

func (s *literal) name() string {
	switch {
	case s.prefix&formatPrefix != 0:
		return "f-string"
	case s.prefix&templatePrefix != 0:
		return "t-string"
	}
	return "string"
}

// stringLiteral reads from the opening quote. An f-string or t-string becomes a start token, the
// tokens of its fields with their braces, and tFieldsEnd.
func (l *lexer) stringLiteral(start int, prefix prefix) {
	size := 1
	if l.peek(1) == l.peek(0) && l.peek(2) == l.peek(0) {
		size = 3
	}
	s := literal{start: start, body: l.pos + size, quote: l.src[l.pos : l.pos+size], prefix: prefix}
	l.pos = s.body
	if s.hasFields() {
		l.interpolated(&s)
		return
	}
	if size == 3 {
		l.skipProse(s.quote[0])
	}
	l.text(&s)
	kind := tString
	if prefix&bytesPrefix != 0 {
		kind = tBytes
		if strings.ContainsFunc(l.src[s.body:l.pos], func(r rune) bool { return r >= utf8.RuneSelf }) {
			fail(start, l.pos, "bytes can only contain ASCII literal characters")
		}
	}
	l.pos += size
	l.tokens = append(l.tokens, token{kind: kind, start: int32(start), end: int32(l.pos)})
}

// skipProse is the fast way through a long string, as far as it has no quote and no escape.
func (l *lexer) skipProse(quote byte) {
	plain := l.src[l.pos:]
	for _, stop := range [...]byte{quote, '\\'} {
		if at := strings.IndexByte(plain, stop); at >= 0 {
			plain = plain[:at]
		}
	}
	l.pos += len(plain)
}

// stopsText marks the bytes at which literal text needs a closer look.
var stopsText = [256]bool{'"': true, '\'': true, '\\': true, '\n': true, '{': true, '}': true}

// text reads up to the closing quote or, if the literal has fields, a brace. It returns that byte.
func (l *lexer) text(s *literal) byte {
	for {
		src, pos := l.src, l.pos
		for pos < len(src) && !stopsText[src[pos]] {
			pos++
		}
		l.pos = pos
		switch c := l.peek(0); {
		case c == 0 && len(s.quote) == 3:
			fail(s.start, s.body, "unterminated triple-quoted %s literal", s.name())
		case c == 0 || c == '\n' && len(s.quote) == 1:
			fail(s.start, pos, "unterminated %s literal", s.name())
		case c == '\\':
			l.escapeSequence(s)
		case c == s.quote[0] && strings.HasPrefix(src[pos:], s.quote), (c == '{' || c == '}') && s.hasFields():
			return c
		default:
			l.pos++
		}
	}
}

func (l *lexer) escapeSequence(s *literal) {
	start, c := l.pos, l.peek(1)
	if c == 0 || (c == '{' || c == '}') && s.hasFields() {
		l.pos++
		return
	}
	l.pos += 2
	switch {
	case s.prefix&rawPrefix != 0:
	case c == 'x':
		l.hexEscape(start, 2)
	case s.prefix&bytesPrefix != 0:
	case c == 'u':
		l.hexEscape(start, 4)
	case c == 'U':
		l.hexEscape(start, 8)
	case c == 'N':
		// Whether Unicode has a character of that name is not checked.
		size := 1
		for c := l.peek(size); c == ' ' || c == '-' || IsWordByte(c); c = l.peek(size) {
			size++
		}
		if l.peek(0) != '{' || l.peek(size) != '}' || size == 1 {
			fail(start, l.pos, `malformed \N character escape; %s`, rawStringHint)
		}
		l.pos += size + 1
	}
}

const rawStringHint = "for a backslash, write two or use a raw string"

func (l *lexer) hexEscape(start, digits int) {
	end := min(l.pos+digits, len(l.src))
	value, err := strconv.ParseUint(l.src[l.pos:end], 16, 32)
	if err != nil {
		fail(start, l.pos, "truncated %s%s escape; %s", l.src[start:l.pos], strings.Repeat("X", digits), rawStringHint)
	}
	if value > unicode.MaxRune {
		fail(start, end, "illegal Unicode character")
	}
	l.pos = end
}

func (l *lexer) interpolated(s *literal) {
	l.stringDepth++
	if l.stringDepth >= maxStringNesting {
		fail(s.start, s.body, "too many nested f-strings or t-strings")
	}
	kind := tFormatStart
	if s.prefix&templatePrefix != 0 {
		kind = tTemplateStart
	}
	l.tokens = append(l.tokens, token{kind: kind, start: int32(s.start), end: int32(s.body)})
	for c := l.text(s); c != s.quote[0]; c = l.text(s) {
		switch {
		case l.peek(1) == c:
			l.pos += 2
		case c == '}':
			fail(l.pos, l.pos+1, "%s: single '}' is not allowed", s.name())
		default:
			l.field(s, 1)
		}
	}
	l.emit(tFieldsEnd, len(s.quote))
	l.stringDepth--
}

// field reads one {expression!conversion:format}, whose format may hold more fields.
func (l *lexer) field(s *literal, nesting int) {
	if nesting > maxFieldNesting {
		fail(l.pos, l.pos+1, "%s: expressions nested too deeply", s.name())
	}
	l.open(tLeftBrace)
	l.scan(l.depth)
	if l.peek(0) == ':' {
		l.emit(tFormatSpec, 1)
		for l.text(s) == '{' {
			l.field(s, nesting+1)
		}
		if l.peek(0) != '}' {
			fail(l.pos, l.pos+1, "%s: expecting '}'", s.name())
		}
	}
	l.close(tRightBrace, '{')
}
