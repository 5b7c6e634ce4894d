package links

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// This file tells where a URL ends in plain text.

// urlLength measures the URL that starts a text. A closing bracket ends it, unless it opened one.
func urlLength(text string) int {
	depth := 0
	for i, c := range text {
		switch {
		case c == '(':
			depth++
		case c == ')' && depth > 0:
			depth--
		case c < utf8.RuneSelf && (c <= ' ' || strings.ContainsRune(")[]{}<>\"'`\\|^", c)):
			return i
		case c >= utf8.RuneSelf && !unicode.IsLetter(c) && !unicode.IsNumber(c) && !unicode.IsMark(c):
			return i
		}
	}
	return len(text)
}

// trimPunctuation drops what belongs to the sentence or the emphasis around a URL. A final
// underscore is the URL's own, as in #__init__, unless one opened before it.
func trimPunctuation(before, address string) string {
	address = strings.TrimRight(address, ".,;:!?*~(")
	if strings.HasSuffix(before, "_") {
		address = strings.TrimRight(address, "_.")
	}
	for _, entity := range [...]string{"&quot", "&gt", "&lt", "&#"} {
		address, _, _ = strings.Cut(address, entity)
	}
	return address
}

// isTemplate reports whether a program or the reader is meant to fill in part of a URL.
func isTemplate(raw, after string) bool {
	if strings.HasPrefix(after, "{") || strings.HasPrefix(after, "…") {
		return true
	}
	for _, sign := range [...]string{"$", "%s", "%(", "/*", "/:", "/..."} {
		if strings.Contains(raw, sign) && !strings.HasSuffix(raw, "/**") && !strings.HasSuffix(raw, "/:") {
			return true
		}
	}
	if !strings.ContainsAny(raw[len(raw)-1:], "/#-_=.") {
		return false
	}
	// What is cut short there goes on with a <placeholder>, or with `" + name`.
	isPlaceholder := strings.HasPrefix(after, "[") || strings.HasPrefix(after, "<") && !strings.HasPrefix(after, "</") && !strings.HasPrefix(after, "<br")
	rest := strings.TrimLeft(after, "\"'")
	return isPlaceholder || rest != after && strings.HasPrefix(strings.TrimLeft(rest, " \t\r\n"), "+")
}
