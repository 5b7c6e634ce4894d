// Package gitignore matches paths against the patterns of one file in git's ignore syntax.
package gitignore

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Patterns is the patterns of one file, in order.
type Patterns []pattern

type pattern struct {
	glob                          string
	prefix, suffix                string // what any match starts and ends with, for a quick refusal
	negated, anchored, onlyFolder bool
}

// Parse reads a pattern from each line of text.
func Parse(text string) Patterns {
	var patterns Patterns
	for line := range strings.Lines(strings.TrimPrefix(text, "\uFEFF")) {
		if p, found := parsePattern(strings.TrimRight(line, "\r\n")); found {
			patterns = append(patterns, p)
		}
	}
	return patterns
}

// Match returns what the last pattern that matches a slash-separated path says, if any does. It
// does not look at the folders above the path.
func (patterns Patterns) Match(path string, isFolder bool) (ignored, decided bool) {
	name := path[strings.LastIndexByte(path, '/')+1:]
	for i := len(patterns) - 1; i >= 0; i-- {
		p, subject := &patterns[i], name
		if p.anchored {
			subject = path
		}
		if (isFolder || !p.onlyFolder) && strings.HasPrefix(subject, p.prefix) && strings.HasSuffix(subject, p.suffix) &&
			doublestar.MatchUnvalidated(p.glob, subject) {
			return !p.negated, true
		}
	}
	return false, false
}

// HasWildcardIn reports whether a pattern such as dir/api-*.md ignores a family of files with some ending, in one folder.
func (patterns Patterns) HasWildcardIn(dir, ending string) bool {
	return slices.ContainsFunc(patterns, func(p pattern) bool {
		return !p.negated && path.Dir(p.glob) == dir && p.prefix != p.glob && strings.HasSuffix(p.suffix, ending)
	})
}

func parsePattern(line string) (p pattern, found bool) {
	glob := strings.TrimRight(line, " ")
	if glob == "" || glob[0] == '#' {
		return p, false
	}
	if escapes := len(glob) - len(strings.TrimRight(glob, `\`)); escapes%2 == 1 && glob != line {
		glob += " "
	}
	glob, p.negated = strings.CutPrefix(glob, "!")
	glob, p.onlyFolder = strings.CutSuffix(glob, "/")
	p.anchored = strings.Contains(glob, "/")
	glob = strings.TrimPrefix(glob, "/")

	const special = `*?[]\`
	p.prefix, p.suffix = glob, glob
	if first := strings.IndexAny(glob, special); first >= 0 {
		p.prefix, p.suffix = glob[:first], strings.TrimPrefix(glob[strings.LastIndexAny(glob, special)+1:], "/")
	}
	p.glob = asDoublestar(glob)
	return p, true
}

var characterClasses = [...][2]string{
	{"[:alpha:]", "a-zA-Z"}, {"[:digit:]", "0-9"}, {"[:alnum:]", "a-zA-Z0-9"}, {"[:upper:]", "A-Z"},
	{"[:lower:]", "a-z"}, {"[:xdigit:]", "0-9a-fA-F"}, {"[:space:]", " \t\r\n"}, {"[:blank:]", " \t"},
}

// asDoublestar spells one of git's globs for the library, where their rules differ.
func asDoublestar(glob string) string {
	if strings.HasSuffix(glob, "/**") { // everything inside, and not the folder itself
		glob += "/*"
	}
	for _, class := range characterClasses {
		glob = strings.ReplaceAll(glob, class[0], class[1])
	}
	for _, brace := range [...]string{"{", "}"} {
		glob = strings.ReplaceAll(strings.ReplaceAll(glob, `\`+brace, brace), brace, `\`+brace)
	}
	return glob
}
