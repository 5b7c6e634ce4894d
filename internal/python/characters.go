package python

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

func isDigit(c byte) bool { return c-'0' < 10 }

func isHexDigit(c byte) bool { return isDigit(c) || c|0x20-'a' < 6 }

// IsWordByte reports whether a byte can be part of a name. Any beyond ASCII can: see checkIdentifier.
func IsWordByte(c byte) bool { return wordBytes[c] }

// wordBytes is a table, since the kinds of character in a name alternate too often for branches.
var wordBytes = func() (table [256]bool) {
	for i := range table {
		c := byte(i)
		table[i] = c|0x20-'a' < 26 || c == '_' || isDigit(c) || c >= utf8.RuneSelf
	}
	return table
}()

// WordEnd returns where the run of letters, digits and underscores at an offset ends.
func WordEnd(src string, from int) int {
	for from < len(src) && IsWordByte(src[from]) {
		from++
	}
	return from
}

// checkIdentifier holds the word at the lexer's position to XID_Start and XID_Continue: the
// characters of ID_Start and ID_Continue that are still such after NFKC.
func (l *lexer) checkIdentifier(word string) {
	for at, r := range word {
		valid := inIdentifier(r, at == 0)
		for within, part := range norm.NFKC.String(string(r)) {
			valid = valid && inIdentifier(part, at+within == 0)
		}
		if !valid {
			l.invalidCharacter(r, l.pos+at)
		}
	}
}

// joiners continue an identifier since Unicode 15.1, which is newer than Go's tables.
const joiners = "\u200C\u200D\u30FB\uFF65"

func inIdentifier(r rune, first bool) bool {
	if r == '_' || unicode.In(r, unicode.L, unicode.Nl, unicode.Other_ID_Start) {
		return !unicode.Is(unicode.Pattern_Syntax, r)
	}
	return !first && (strings.ContainsRune(joiners, r) ||
		unicode.In(r, unicode.Mn, unicode.Mc, unicode.Nd, unicode.Pc, unicode.Other_ID_Continue))
}

func (l *lexer) invalidCharacter(r rune, at int) {
	_, size := utf8.DecodeRuneInString(l.src[at:])
	if !unicode.IsPrint(r) {
		fail(at, at+size, "invalid non-printable character %U", r)
	}
	fail(at, at+size, "invalid character '%c' (%U)", r, r)
}
