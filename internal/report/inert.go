package report

import (
	"bytes"
	"fmt"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"nbcheck/internal/lazy"
)

// A report quotes code and outputs, and a terminal or a CI runner obeys some of what it is shown. So all
// of the user's text goes through this file, which makes it inert: it is shown, and does nothing.

var colourCodes = lazy.Regexp(`\x1b\[[0-9;]*m`)

// CI runners obey these anywhere in a line of their log.
var logCommands = sync.OnceValue(func() *strings.Replacer { return strings.NewReplacer("##[", `##\[`, "##vso[", `##vso\[`) })

// Inert makes users' text safe to print to a terminal or a CI log. Colour codes go; other control
// characters, but for line feeds and tabs, are spelt out.
func Inert(text string) string {
	if strings.Contains(text, "##") {
		text = logCommands().Replace(text)
	}
	if !strings.ContainsFunc(text, isActive) {
		return text
	}
	var inert strings.Builder
	for _, r := range colourCodes().ReplaceAllString(strings.ReplaceAll(text, "\r\n", "\n"), "") {
		switch {
		case !isActive(r) || r == unicode.ReplacementChar:
			inert.WriteRune(r)
		case r <= unicode.MaxLatin1:
			fmt.Fprintf(&inert, `\x%02x`, r)
		default:
			fmt.Fprintf(&inert, `\u%04x`, r)
		}
	}
	// Removing a colour code can join the halves of a command.
	return logCommands().Replace(inert.String())
}

// inertLine is Inert for text that must stay on one line, and may start it.
func inertLine(text string) string {
	text = strings.ReplaceAll(Inert(text), "\n", `\n`)
	if strings.HasPrefix(strings.TrimSpace(text), "::") {
		text = strings.Replace(text, "::", `\::`, 1)
	}
	return text
}

// inertJSON escapes what encoding/json leaves active, and changes no value.
func inertJSON(text []byte) (escaped []byte) {
	for _, command := range []string{"##", "##vso"} {
		text = bytes.ReplaceAll(text, []byte(command+"["), []byte(command+`\u005b`))
	}
	for at := bytes.IndexFunc(text, isActive); at >= 0; at = bytes.IndexFunc(text, isActive) {
		r, size := utf8.DecodeRune(text[at:])
		escaped, text = fmt.Appendf(escaped, `%s\u%04x`, text[:at], r), text[at+size:]
	}
	return append(escaped, text...)
}

func isActive(r rune) bool {
	if r <= unicode.MaxLatin1 {
		return unicode.IsControl(r) && r != '\n' && r != '\t'
	}
	return r == unicode.ReplacementChar || r == '\u2028' || r == '\u2029' || unicode.Is(unicode.Bidi_Control, r)
}
