package rst

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Matches applies one of Sphinx's globs, in which "**" crosses folders even within a name.
func Matches(pattern, name string) bool {
	pattern = strings.ReplaceAll(strings.ReplaceAll(pattern, "{", `\{`), "}", `\}`)
	before, after, crosses := strings.Cut(pattern, "**")
	if crosses {
		pattern = before + "{*,*/**/*}" + after
	}
	return doublestar.MatchUnvalidated(pattern, name)
}

// Excludes reports whether a glob matches a path from the source folder, or a folder that holds it.
func Excludes(patterns []string, page string) bool {
	for ; page != "." && page != ".."; page = path.Dir(page) {
		if slices.ContainsFunc(patterns, func(pattern string) bool { return Matches(pattern, page) }) {
			return true
		}
	}
	return false
}
