package links

import "strings"

// nextWord returns what could be the rest of a URL that ends its line: the next line's first word,
// after the marks of a comment or a quotation.
func nextWord(after string) (word string, ok bool) {
	rest, ok := strings.CutPrefix(strings.TrimLeft(after, " \t\r"), "\n")
	if !ok {
		return "", false
	}
	line, _, _ := strings.Cut(strings.TrimLeft(rest, " \t"), "\n")
	if marks, text, spaced := strings.Cut(line, " "); spaced && strings.Trim(marks, "#/*>;!%:") == "" {
		line = strings.TrimLeft(text, " \t")
	}
	word = line[:urlLength(line)]
	return word, strings.Trim(word, "#/*.-") != ""
}

// maxAdjacent bounds how many string literals are joined into one URL.
const maxAdjacent = 8

// adjacentString returns the rest of a URL whose string literal goes on in the next line's. The
// program joins those, so the URL is whole where it is used.
func adjacentString(after string) (more string, continued bool) {
	for range maxAdjacent {
		rest := strings.TrimLeft(after, "\"'")
		if quotes := len(after) - len(rest); quotes != 1 && !strings.HasPrefix(after, "\\") {
			break
		}
		inString := rest == after // a backslash continues the line within one literal
		rest, ends := strings.CutPrefix(strings.TrimLeft(rest, " \t\r+\\"), "\n")
		if !inString {
			rest = strings.TrimPrefix(strings.TrimLeft(rest, " \t+"), "f")
			ends = ends && strings.HasPrefix(rest, after[:1])
			rest = strings.TrimPrefix(rest, after[:1])
		}
		if !ends || urlLength(rest) == 0 {
			break
		}
		more, after = more+rest[:urlLength(rest)], rest[urlLength(rest):]
	}
	return more, more != ""
}
