package project

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// ignoreFile is the patterns of one .gitignore, with the files above it. Nil ignores nothing.
// A user's global ignore file is not read, so that every machine checks the same files.
type ignoreFile struct {
	folder   string
	patterns []ignorePattern
	parent   *ignoreFile
}

type ignorePattern struct {
	glob                          string
	prefix, suffix                string // what any match starts and ends with, for a quick refusal
	negated, anchored, onlyFolder bool
}

// inheritedIgnores returns the rules that a folder gets from its parents, up to its repository's
// root or else the project's. A folder that they ignore gets none, since the user asked for it.
func inheritedIgnores(root, folder string) *ignoreFile {
	var parents []string
	for path := folder; !exists(join(path, ".git")); {
		if path == filepath.Dir(path) {
			parents = slices.DeleteFunc(parents, func(parent string) bool {
				_, inside := within(root, parent)
				return !inside
			})
			break
		}
		path = filepath.Dir(path)
		parents = append(parents, path)
	}
	var rules *ignoreFile
	for i, parent := range slices.Backward(parents) {
		rules = rules.enter(parent, func(name string) bool { return exists(join(parent, name)) })
		below := folder
		if i > 0 {
			below = parents[i-1]
		}
		if rules.ignores(below, true) {
			return nil
		}
	}
	return rules
}

// enter returns the rules that hold within a folder, given a test of which names it has.
func (f *ignoreFile) enter(folder string, has func(name string) bool) *ignoreFile {
	if has(".git") { // a repository follows no rule from outside
		f = (*ignoreFile)(nil).with(folder, filepath.Join(commonGitFolder(folder), "info", "exclude"))
	}
	if has(".gitignore") {
		f = f.with(folder, join(folder, ".gitignore"))
	}
	return f
}

// commonGitFolder follows the files by which a submodule or a worktree names its git folder.
func commonGitFolder(checkout string) string {
	follow := func(from, pointer, otherwise string) string {
		content, err := os.ReadFile(pointer)
		if err != nil {
			return otherwise
		}
		target := strings.TrimSpace(strings.TrimPrefix(string(content), "gitdir:"))
		if filepath.IsAbs(target) {
			return target
		}
		return filepath.Join(from, target)
	}
	git := follow(checkout, join(checkout, ".git"), join(checkout, ".git"))
	return follow(git, join(git, "commondir"), git)
}

// with adds the patterns in a file. Like git, it takes one that it cannot read for empty.
func (f *ignoreFile) with(folder, path string) *ignoreFile {
	content, _ := readFile(path, maxTextSize)
	added := &ignoreFile{folder: folder, parent: f}
	for line := range strings.Lines(strings.TrimPrefix(content, "\uFEFF")) {
		if pattern, found := parseIgnorePattern(strings.TrimRight(line, "\r\n")); found {
			added.patterns = append(added.patterns, pattern)
		}
	}
	if len(added.patterns) == 0 {
		return f
	}
	return added
}

func parseIgnorePattern(line string) (p ignorePattern, found bool) {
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

// ignores reports whether git would ignore a path whose folder it does not.
func (f *ignoreFile) ignores(path string, isFolder bool) bool {
	name := filepath.Base(path)
	for ; f != nil; f = f.parent {
		relative, _ := within(f.folder, path)
		relative = filepath.ToSlash(relative)
		for i := len(f.patterns) - 1; i >= 0; i-- {
			p, subject := &f.patterns[i], name
			if p.anchored {
				subject = relative
			}
			if (isFolder || !p.onlyFolder) && strings.HasPrefix(subject, p.prefix) && strings.HasSuffix(subject, p.suffix) && doublestar.MatchUnvalidated(p.glob, subject) {
				return !p.negated
			}
		}
	}
	return false
}
