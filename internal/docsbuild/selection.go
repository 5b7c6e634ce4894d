package docsbuild

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/disk"
	"nbcheck/internal/site/settings"
)

// This file has the effects that choose which documents a build takes.

// matched says which of a setting's patterns takes the document, if one does.
func (s setting) matched(matches matcher) string {
	patterns, _ := s.texts()
	for _, pattern := range patterns {
		if matches(pattern, s.Dir, s.path) {
			return s.has(pattern)
		}
	}
	return ""
}

// mayMatch reports whether a pattern that is computed, or only sometimes there, may take the document.
func (s setting) mayMatch(matches matcher) bool {
	items, _ := s.value.([]any)
	_, complete := s.texts()
	return !complete || slices.ContainsFunc(items, func(item any) bool {
		pattern, sometimes := item.(Perhaps)
		return sometimes && matches(string(pattern), s.Dir, s.path)
	})
}

// excludes keeps the documents that patterns match from running.
func excludes(matches matcher) effect {
	return func(p *Plan, s setting) {
		p.excluded = cmp.Or(p.excluded, s.matched(matches))
		if p.excluded == "" && s.mayMatch(matches) {
			unverifiable(p, s)
		}
	}
}

// omits keeps them out of the build.
func omits(matches matcher) effect {
	return func(p *Plan, s setting) {
		p.Omitted = cmp.Or(p.Omitted, s.matched(matches))
		if p.Omitted == "" && s.mayMatch(matches) {
			unfollowed(p, s)
		}
	}
}

// buildsOnly keeps all others out.
func buildsOnly(matches matcher) effect {
	return func(p *Plan, s setting) {
		if patterns, _ := s.texts(); len(patterns) > 0 && s.matched(matches) == "" {
			p.Omitted = cmp.Or(p.Omitted, fmt.Sprintf("`%s` in %s leaves it out", s.key, s.Name))
		}
	}
}

// renders reads Quarto's list, in which "!" excludes. Quarto runs no .ipynb file unless it is told to, so
// a list that merely lacks one says nothing about running it.
func renders(p *Plan, s setting) {
	omits(func(pattern, dir, path string) bool {
		rest, negated := strings.CutPrefix(pattern, "!")
		return negated && matchesAtAnyDepth(rest, dir, path)
	})(p, s)
	if !strings.EqualFold(filepath.Ext(s.path), ".ipynb") {
		buildsOnly(matchesForQuarto)(p, s)
	}
}

// buildsListed keeps out all that a table of contents does not name, at any depth.
func buildsListed(matches matcher) effect {
	return func(p *Plan, s setting) {
		var entries []any
		for _, entry := range settings.AllTexts(s.value) {
			entries = append(entries, entry)
		}
		s.value = entries
		buildsOnly(matches)(p, s)
	}
}

// rendersChapters is for Quarto's books, with the same exception as renders. Their 404 page needs no entry.
func rendersChapters(p *Plan, s setting) {
	if _, listed := lookUp(s.value, "chapters"); listed && !strings.EqualFold(filepath.Ext(s.path), ".ipynb") {
		s.value = []any{s.value, "404.*"}
		buildsListed(matchesFromFolder)(p, s)
	}
}

// bindsChapters is for bookdown's list, to which `rmd_subdir` adds whole folders.
func bindsChapters(p *Plan, s setting) {
	if s.Values["rmd_subdir"] == nil {
		buildsListed(matchesFromFolder)(p, s)
	}
}

// runsScripts follows mkdocs-jupyter, to which even a script without cells is a notebook.
func runsScripts(p *Plan, s setting) {
	if s.is("true") {
		s.value = map[string]any{".py": true}
		converts(p, s)
	}
}

// converts notes a file that a function of the project's choice makes a notebook.
func converts(p *Plan, s setting) {
	formats, _ := s.value.(map[string]any)
	for suffix := range formats {
		if strings.HasSuffix(s.path, suffix) && s.path != filepath.Join(s.Dir, "conf.py") {
			p.converted = fmt.Sprintf("nbcheck does not follow `%s` in %s, which makes it a notebook", s.key, s.Name)
		}
	}
}

// buildsContents is for mystmd, to which `exclude` means nothing once there is a table of contents.
func buildsContents(p *Plan, s setting) {
	p.Omitted = ""
	buildsListed(isInContents)(p, s)
}

// testsFolder follows nbdev_test, which passes over hidden and private notebooks, and lets the rest
// import the project.
func testsFolder(p *Plan, s setting) {
	relative := disk.Rel(filepath.Join(s.Dir, s.text()), s.path)
	switch {
	case strings.Contains("/"+relative, "/_") || strings.Contains("/"+relative, "/."):
		p.excluded = "nbdev passes over names that start with `_` or `.`"
	case disk.Exists(filepath.Join(filepath.Dir(s.path), ".notest")):
		p.excluded = "nbdev passes over a folder that has a `.notest` file"
	case strings.EqualFold(fmt.Sprint(s.Values["recursive"]), "false") && strings.Contains(relative, "/"):
		p.excluded = "`recursive: false` in " + s.Name
	}
	p.ImportsFrom, _ = filepath.Rel(filepath.Dir(s.path), s.Dir) // both are absolute
	p.Variables = append(p.Variables, "IN_TEST=1")
	p.SkippedCode = []Skip{{"nbdev_export(", "nbdev does not run the cell that exports"}}
}

func leavesOut(p *Plan, s setting) {
	if s.is("true") {
		p.Omitted = cmp.Or(p.Omitted, "`exclude_docs`, `draft_docs` or a plugin keeps it out of the site")
	}
}
