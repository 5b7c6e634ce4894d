package project

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/config/gitignore"
	"nbcheck/internal/disk"
)

// ignoreFile is the patterns of one .gitignore, with the files above it. Nil ignores nothing.
// A user's global ignore file is not read, so that every machine checks the same files.
type ignoreFile struct {
	folder   string
	patterns gitignore.Patterns
	parent   *ignoreFile
}

// Ignored reports whether git would ignore an absolute path, which need not exist, or a folder
// between it and the project's root.
func (p *Project) Ignored(path string) bool {
	if _, inside := disk.Within(p.Root, path); !inside || path == p.Root {
		return false
	}
	parent := p.ignoresIn(filepath.Dir(path))
	if parent.ignored {
		return true
	}
	info, err := os.Stat(path)
	// What is missing may have been a file or a folder.
	return parent.rules.ignores(path, err == nil && info.IsDir()) || err != nil && parent.rules.ignores(path, true)
}

// folderIgnores is what git makes of a folder: the rules within it, or that it is ignored whole.
type folderIgnores struct {
	rules   *ignoreFile
	ignored bool
}

func (p *Project) ignoresIn(folder string) folderIgnores {
	if known, found := p.ignores.Load(folder); found {
		return known.(folderIgnores)
	}
	var state folderIgnores
	if folder == p.Root {
		state.rules = inheritedIgnores(p.Root, folder)
	} else {
		state = p.ignoresIn(filepath.Dir(folder))
		state.ignored = state.ignored || state.rules.ignores(folder, true)
	}
	state.rules = state.rules.enter(folder, holds(folder))
	p.ignores.Store(folder, state)
	return state
}

// holds returns a test of which names a folder has, for one that has not been listed.
func holds(folder string) func(name string) bool {
	return func(name string) bool { return exists(join(folder, name)) }
}

// inheritedIgnores returns the rules that a folder gets from its parents, up to its repository's
// root or else the project's. A folder that they ignore gets none, since the user asked for it.
func inheritedIgnores(root, folder string) *ignoreFile {
	var parents []string
	for path := folder; !exists(join(path, ".git")); {
		if path == filepath.Dir(path) {
			parents = slices.DeleteFunc(parents, func(parent string) bool {
				_, inside := disk.Within(root, parent)
				return !inside
			})
			break
		}
		path = filepath.Dir(path)
		parents = append(parents, path)
	}
	var rules *ignoreFile
	for i, parent := range slices.Backward(parents) {
		rules = rules.enter(parent, holds(parent))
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
	content, _ := disk.ReadFile(path, maxTextSize)
	if patterns := gitignore.Parse(content); len(patterns) > 0 {
		return &ignoreFile{folder, patterns, f}
	}
	return f
}

// ignores reports whether git would ignore a path whose folder it does not.
func (f *ignoreFile) ignores(path string, isFolder bool) bool {
	for ; f != nil; f = f.parent {
		relative, _ := disk.Within(f.folder, path)
		if ignored, decided := f.patterns.Match(filepath.ToSlash(relative), isFolder); decided {
			return ignored
		}
	}
	return false
}
