package markdown

import (
	"strings"

	"nbcheck/internal/markdown/scan"
)

// WebLinks returns the targets of a text's links, if each is plainly `[text](https://...)`. Those
// are only counted, so most of a notebook's Markdown cells need no parse. One that stands in a
// code span is taken for a link too.
func WebLinks(text string) (targets []string, onlyThose bool) {
	if strings.Contains(text, "]:") || strings.Contains(text, "][") || mayHoldLinkTag(text) {
		return nil, false
	}
	for {
		_, rest, found := strings.Cut(text, "](")
		if !found {
			return targets, true
		}
		end := strings.IndexAny(rest, ") \t\n]")
		if end < 0 || rest[end] != ')' || !strings.HasPrefix(rest, "https://") && !strings.HasPrefix(rest, "http://") {
			return nil, false
		}
		targets, text = append(targets, rest[:end]), rest[end:]
	}
}

// mayHoldLinkTag looks for `<scheme:`, `<name@` or a tag that may have a link.
func mayHoldLinkTag(text string) bool {
	for at := scan.IndexFrom(text, 0, "<"); at >= 0; at = scan.IndexFrom(text, at+1, "<") {
		rest := text[at+1:]
		if end := strings.IndexAny(rest, "<> \n:@"); end > 0 && (rest[end] == ':' || rest[end] == '@') {
			return true
		}
	}
	return strings.Contains(text, "<") && mayHoldFacts(text)
}
