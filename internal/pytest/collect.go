package pytest

// This file says which files pytest would take doctests from, as far as its settings tell.

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"nbcheck/internal/disk"
)

// TestPaths returns where a bare `pytest` starts, if that runs any doctests.
func (c *Config) TestPaths() (paths []string) {
	if !c.Has("--doctest-modules") && !c.Plus() && c.values("--doctest-glob") == nil {
		return nil
	}
	for _, entry := range c.Words("testpaths") {
		paths = append(paths, disk.Glob(filepath.Join(c.Root, entry))...)
	}
	if paths == nil {
		return []string{c.Root}
	}
	return paths
}

// Deselects reports whether addopts leaves out tests by their names.
func (c *Config) Deselects() bool { return c.values("--deselect") != nil || c.values("-k") != nil }

// CollectsModule reports whether a bare `pytest` runs the docstrings of a Python file.
func (c *Config) CollectsModule(path string) bool {
	return (c.Has("--doctest-modules") || c.Plus()) && c.inTestPaths(path) && !c.Ignores(path)
}

func (c *Config) inTestPaths(path string) bool {
	paths := c.Words("testpaths")
	return paths == nil || slices.ContainsFunc(paths, func(entry string) bool { return c.anyAbove(path, filepath.Join(c.Root, entry)) })
}

// CollectsText reports whether pytest runs every prompt of a page or a text file, if it is given some paths.
func (c *Config) CollectsText(path string, given map[string]bool) bool {
	globs := c.values("--doctest-glob")
	if globs == nil && c.File != "" && c.inTestPaths(path) {
		globs = []string{"test*.txt"}
	}
	if c.Has("--doctest-rst") || c.Lines("doctest_rst") != nil {
		globs = append(globs, "*."+c.textFormat())
	}
	named := func(entry string) bool { return matches(filepath.Join(c.Root, entry), path) }
	if extension := filepath.Ext(path); (extension == ".rst" || extension == ".txt") && slices.ContainsFunc(c.Words("testpaths"), named) {
		return true
	}
	return slices.ContainsFunc(globs, func(glob string) bool { return matches(glob, path) }) && !c.ignores(path, given)
}

// Ignores reports whether pytest leaves a file out unless it is named. Importing setup.py, __main__.py
// or Sphinx's conf.py would run a program.
func (c *Config) Ignores(path string) bool { return c.ignores(path, nil) }

func (c *Config) ignores(path string, given map[string]bool) bool {
	patterns := slices.Concat(c.Words("norecursedirs"), c.Words("doctest_norecursedirs"), []string{"setup.py", "__main__.py", "conf.py"})
	for _, entry := range slices.Concat(c.values("--ignore"), c.values("--ignore-glob")) {
		patterns = append(patterns, filepath.Join(c.Root, entry))
	}
	for each := range c.above(path) {
		if given[each] || each == c.Root {
			break
		}
		if slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, each) }) {
			return true
		}
	}
	return false
}

// PlusHides reports whether doctestplus passes over a page, even a named one, as generated or partial.
func (c *Config) PlusHides(path string) bool {
	return c.Plus() && slices.ContainsFunc([]string{"_*", "docs/_*", "docs/*/_*", "docs/api/*", "docs/*/api/*"},
		func(pattern string) bool { return matches(pattern, disk.Rel(filepath.Dir(c.Root), path)) })
}

// Requires returns what doctestplus's doctest_subpackage_requires asks for a file.
func (c *Config) Requires(path string) (requirements []string) {
	for _, line := range c.Lines("doctest_subpackage_requires") {
		if pattern, needed, _ := strings.Cut(line, "="); c.anyAbove(path, strings.TrimSpace(pattern)) {
			requirements = append(requirements, strings.Split(needed, ";")...)
		}
	}
	return requirements
}

// Conftests returns the conftest.py files that pytest loads for a file, outermost first.
func (c *Config) Conftests(path string) (files []string) {
	for folder := range c.above(filepath.Dir(path)) {
		if file := filepath.Join(folder, "conftest.py"); disk.IsFile(file) {
			files = slices.Insert(files, 0, file)
		}
	}
	return files
}

// above yields a path, and each folder above it up to the root.
func (c *Config) above(path string) func(func(string) bool) {
	return func(yield func(string) bool) {
		for yield(path) && len(path) > len(c.Root) {
			path = filepath.Dir(path)
		}
	}
}

// anyAbove reports whether a pattern matches a file, or a folder between it and the root.
func (c *Config) anyAbove(path, pattern string) bool {
	for each := range c.above(path) {
		if (each != c.Root || filepath.IsAbs(pattern)) && matches(pattern, each) {
			return true
		}
	}
	return false
}

var compiled disk.Memo[*regexp.Regexp]

// matches is pytest's fnmatch_ex: a pattern without a slash is for the file's name, one with a slash is
// for the end of its path, and a star crosses slashes.
func matches(pattern, path string) bool {
	pattern, path = filepath.ToSlash(pattern), filepath.ToSlash(path)
	if !strings.Contains(pattern, "/") {
		path = filepath.Base(path)
	}
	expression := compiled.Get(pattern, func(pattern string) *regexp.Regexp {
		wildcards := strings.NewReplacer(`\*`, ".*", `\?`, ".", `\[!`, "[^", `\[`, "[", `\]`, "]", `\\`, `\\`)
		expression, _ := regexp.Compile("(?:^|/)" + wildcards.Replace(regexp.QuoteMeta(pattern)) + "$") // nil for an open bracket
		return expression
	})
	return expression != nil && expression.MatchString(path)
}
