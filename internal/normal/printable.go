package normal

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// printable spells out the bytes that an HTML file cannot hold.
func printable(text string) string {
	return spell(text, func(r rune) bool { return r < ' ' && r != '\n' && r != '\t' })
}

// SpellInvalid spells out the bytes that are not UTF-8, which JSON cannot hold.
func SpellInvalid(text string) string { return spell(text, func(rune) bool { return false }) }

func spell(text string, isControl func(rune) bool) string {
	clean := utf8.ValidString(text)
	for i := 0; clean && i < len(text); i++ {
		clean = text[i] >= ' ' || !isControl(rune(text[i]))
	}
	if clean {
		return text
	}
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if isControl(r) || r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&out, `\x%02x`, text[0])
		} else {
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}
