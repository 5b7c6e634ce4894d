package rst

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// This file has docutils' rules on what may surround inline markup, and on names.

func isSpace(c byte) bool { return c == ' ' || c == '\n' }

func startsWord(text string) bool {
	char, size := utf8.DecodeRuneInString(text)
	return size > 0 && !unicode.IsSpace(char)
}

// mayPrecede reports whether inline markup may start after a text.
func mayPrecede(before string) bool {
	char, _ := utf8.DecodeLastRuneInString(before)
	return bounds(char, " \n\"'(<[{-/:", unicode.Ps)
}

// mayFollow reports whether inline markup may end before a text.
func mayFollow(after string) bool {
	char, size := utf8.DecodeRuneInString(after)
	return size == 0 || bounds(char, " \n\"')>]}-/:\\.,;!?", unicode.Pe)
}

func bounds(char rune, ascii string, brackets *unicode.RangeTable) bool {
	if char < utf8.RuneSelf {
		return strings.IndexByte(ascii, byte(char)) >= 0
	}
	return unicode.IsSpace(char) || unicode.In(char, brackets, unicode.Pi, unicode.Pf, unicode.Pd, unicode.Po)
}

// isQuoted reports whether a mark between two texts stands alone in quotes or brackets, as in "*".
func isQuoted(before, after string) bool {
	for _, pair := range [...][2]string{{`"`, `"`}, {"'", "'"}, {"(", ")"}, {"<", ">"}, {"[", "]"}, {"{", "}"}, {"“", "”"}, {"‘", "’"}, {"«", "»"}} {
		if strings.HasSuffix(before, pair[0]) && strings.HasPrefix(after, pair[1]) {
			return true
		}
	}
	return false
}

func isEscaped(text string, at int) bool {
	start := at
	for start > 0 && text[start-1] == '\\' {
		start--
	}
	return (at-start)%2 == 1
}

// unescape drops each backslash, and with it any white space that it escapes.
func unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var out strings.Builder
	for at := 0; at < len(text); at++ {
		if text[at] == '\\' {
			at++
			if at == len(text) || isSpace(text[at]) {
				continue
			}
		}
		out.WriteByte(text[at])
	}
	return out.String()
}

// collapse makes each run of white space one space.
func collapse(text string) string {
	if !strings.ContainsFunc(text, unicode.IsSpace) {
		return text
	}
	return strings.Join(strings.Fields(text), " ")
}

// Normal returns the form in which the names of targets are compared.
func Normal(name string) string { return strings.ToLower(collapse(name)) }

func isWordCharacter(char rune) bool { return unicode.IsLetter(char) || unicode.IsNumber(char) }

// joiners may stand, one at a time, between the letters and digits of a simple name.
const joiners = "-._+:"

// nameEnd returns where the simple name at an offset ends.
func nameEnd(text string, start int) int {
	end := start
	for at, char := range text[start:] {
		at += start
		switch {
		case isWordCharacter(char):
			end = at + utf8.RuneLen(char)
		case at == start || at > end || !strings.ContainsRune(joiners, char):
			return end
		}
	}
	return end
}

// nameStart returns where the simple name that ends a text starts.
func nameStart(text string) int {
	start := len(text)
	for at := start; at > 0; {
		char, size := utf8.DecodeLastRuneInString(text[:at])
		switch {
		case isWordCharacter(char):
			start = at - size
		case at == len(text) || at < start || !strings.ContainsRune(joiners, char):
			return start
		}
		at -= size
	}
	return start
}

// transliterations are the commoner of the letters that docutils spells in ASCII, and NFKD does not.
var transliterations = strings.NewReplacer("ß", "sz", "æ", "ae", "œ", "oe", "ø", "o", "đ", "d", "ħ", "h", "ı", "i", "ł", "l", "ŧ", "t")

// ID returns the anchor that docutils makes of a target's name. It may be empty.
func ID(name string) string {
	ascii := strings.Map(func(char rune) rune {
		if char > unicode.MaxASCII {
			return -1
		}
		return char
	}, norm.NFKD.String(transliterations.Replace(Normal(name))))
	words := strings.FieldsFunc(ascii, func(char rune) bool { return !isAlphanumeric(byte(char)) })
	return strings.TrimLeft(strings.Join(words, "-"), "-0123456789")
}
