package python

import "strings"

// maxIntegerDigits is CPython's default for sys.set_int_max_str_digits.
const maxIntegerDigits = 4300

func (l *lexer) number() {
	start, name := l.pos, "decimal"
	switch base := l.peek(1) | 0x20; {
	case l.peek(0) == '0' && base == 'x':
		name = "hexadecimal"
		l.prefixedDigits(name, isHexDigit)
	case l.peek(0) == '0' && base == 'o':
		name = "octal"
		l.prefixedDigits(name, func(c byte) bool { return c-'0' < 8 })
	case l.peek(0) == '0' && base == 'b':
		name = "binary"
		l.prefixedDigits(name, func(c byte) bool { return c-'0' < 2 })
	default:
		l.decimal()
	}
	if IsWordByte(l.peek(0)) && l.peek(0) < 0x80 && !mayTouchNumber(l.src[l.pos:WordEnd(l.src, l.pos)]) {
		fail(start, l.pos+1, "invalid %s literal", name)
	}
	l.tokens = append(l.tokens, token{kind: tNumber, start: int32(start), end: int32(l.pos)})
}

// mayTouchNumber reports whether a word needs no space after a number, as in `1if x else 2`.
func mayTouchNumber(word string) bool {
	switch wordKind(word) {
	case tAnd, tElse, tFor, tIf, tIn, tIs, tNot, tOr:
		return true
	}
	return false
}

func (l *lexer) prefixedDigits(name string, valid func(byte) bool) {
	start := l.pos
	l.pos += 2
	l.digits(valid)
	if l.pos == start+2 {
		fail(start, l.pos, "invalid %s literal", name)
	}
}

// digits reads digits, each of which may have one underscore before it.
func (l *lexer) digits(valid func(byte) bool) {
	for valid(l.peek(0)) || l.peek(0) == '_' && valid(l.peek(1)) {
		l.pos++
	}
}

func (l *lexer) decimal() {
	start := l.pos
	l.digits(isDigit)
	whole := l.src[start:l.pos]
	if l.peek(0) == '.' {
		l.pos++
		if isDigit(l.peek(0)) {
			l.digits(isDigit)
		}
	}
	if next := l.peek(1); l.peek(0)|0x20 == 'e' && (isDigit(next) || (next == '+' || next == '-') && isDigit(l.peek(2))) {
		l.pos += 2
		l.digits(isDigit)
	}
	if l.peek(0)|0x20 == 'j' {
		l.pos++
	}
	switch {
	case l.pos > start+len(whole):
	case whole[0] == '0':
		if strings.Trim(whole, "0_") != "" {
			fail(start, l.pos, "leading zeros in decimal integer literals are not permitted; use an 0o prefix for octal integers")
		}
	case len(whole) > maxIntegerDigits && len(whole)-strings.Count(whole, "_") > maxIntegerDigits:
		fail(start, l.pos, "exceeds the limit (%d digits) for integer string conversion; use hexadecimal", maxIntegerDigits)
	}
}
