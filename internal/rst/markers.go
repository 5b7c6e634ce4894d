package rst

import (
	"strings"

	"nbcheck/internal/lazy"
)

// This file measures the markers that open lists. Each function returns 0 for a line without one.

var bullets = [...]string{"-", "*", "+", "•", "‣", "⁃"}

// itemMarker measures a bullet or an enumerator. What looks like an enumerator is plain text if
// the next line goes on with the sentence.
func (t *textReader) itemMarker(lines []line, margin int32) int {
	text := t.textOf(lines[0])
	for _, bullet := range bullets {
		if text[0] == bullet[0] && opens(text, bullet) {
			return len(bullet)
		}
	}
	marker := enumerator(text)
	if marker > 0 && len(lines) > 1 && !lines[1].isBlank() && lines[1].indent == margin && enumerator(t.textOf(lines[1])) == 0 {
		return 0
	}
	return marker
}

// enumerator measures "1.", "a)", "(iv)" or "#.".
func enumerator(text string) int {
	word, _, _ := strings.Cut(text, " ")
	if len(word) < 2 {
		return 0
	}
	count := word[:len(word)-1]
	switch word[len(word)-1] {
	case ')':
		count = strings.TrimPrefix(count, "(")
	case '.':
	default:
		return 0
	}
	if len(count) == 1 && (count == "#" || isAlphanumeric(count[0])) {
		return len(word)
	}
	for _, digits := range [...]string{"0123456789", "ivxlcdm", "IVXLCDM"} {
		if count != "" && strings.Trim(count, digits) == "" {
			return len(word)
		}
	}
	return 0
}

// fieldMarker measures ":name:". A colon before a backquote ends a role's name instead.
func fieldMarker(text string) int {
	if len(text) < 3 || text[0] != ':' || text[1] == ':' || text[1] == ' ' {
		return 0
	}
	for at := 1; at < len(text); at++ {
		switch {
		case text[at] == '\\':
			at++
		case text[at] != ':':
		case opens(text[at:], ":") && text[at-1] != ' ':
			return at + 1
		case opens(text[at:], ":"), text[at+1] == '`':
			return 0
		}
	}
	return 0
}

const (
	optionArgument = `(?:[a-zA-Z][\w-]*|<[^<>]+>)`
	programOption  = `(?:[-+][a-zA-Z0-9](?: ?` + optionArgument + `)?|(?:--|/)[a-zA-Z0-9][\w-]*(?:[ =]` + optionArgument + `)?)`
)

var programOptions = lazy.Regexp(`^` + programOption + `(?:, ` + programOption + `)*(?:  +|$)`)

// optionMarker measures a program's options, as in "-o FILE, --output=FILE  Where to write".
func optionMarker(text string) int {
	if text[0] != '-' && text[0] != '+' && text[0] != '/' {
		return 0
	}
	return len(programOptions().FindString(text))
}

func isAlphanumeric(c byte) bool { return c-'0' < 10 || c|0x20-'a' < 26 }

func isPunctuation(c byte) bool { return c > ' ' && c <= '~' && !isAlphanumeric(c) }
