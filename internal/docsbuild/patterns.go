package docsbuild

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"nbcheck/internal/config"
	"nbcheck/internal/disk"
	"nbcheck/internal/rst"
)

// A matcher applies one tool's kind of pattern, from a folder, to a file. Both are absolute.
type matcher func(pattern, dir, file string) bool

// matchesFromRight is Python's PurePath.match: a pattern is held against the end of the path, and
// its ** is no more than *.
func matchesFromRight(pattern, _, file string) bool {
	pattern = strings.NewReplacer("{", `\{`, "}", `\}`, "**", "*").Replace(path.Clean(pattern))
	if !path.IsAbs(pattern) {
		pattern = "**/" + pattern
	}
	return doublestar.MatchUnvalidated(pattern, filepath.ToSlash(file))
}

func matchesForSphinx(pattern, dir, file string) bool {
	return rst.Excludes([]string{pattern}, disk.Rel(dir, file))
}

func matchesFromFolder(pattern, dir, file string) bool {
	return config.Matches([]string{pattern}, disk.Rel(dir, file))
}

// matchesForQuarto takes a plain path from the project's folder, and a glob at any depth.
func matchesForQuarto(pattern, dir, file string) bool {
	if strings.ContainsAny(pattern, "*?[{") {
		return matchesAtAnyDepth(pattern, dir, file)
	}
	return matchesFromFolder(pattern, dir, file)
}

func matchesAtAnyDepth(pattern, dir, file string) bool {
	if !strings.HasPrefix(pattern, "/") && !strings.HasPrefix(pattern, "./") {
		pattern = "**/" + pattern
	}
	return matchesFromFolder(pattern, dir, file)
}

// isInContents reads an entry of Jupyter Book's _toc.yml, which may lack the extension.
func isInContents(entry, dir, file string) bool {
	return matchesFromFolder(entry, dir, file) || matchesFromFolder(entry, dir, strings.TrimSuffix(file, filepath.Ext(file)))
}
