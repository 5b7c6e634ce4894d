package project

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"nbcheck/internal/config/gitignore"
	"nbcheck/internal/disk"
	"nbcheck/internal/git"
)

// ignoreFile is the patterns of one .gitignore, with the files above it. Nil ignores nothing.
// A user's global ignore file is not read, so that every machine checks the same files.
type ignoreFile struct {
	folder   string
	patterns gitignore.Patterns
	parent   *ignoreFile
	index    *index // of the repository, if there is one
	whole    bool   // the folder itself matches, and is walked only for what git tracks in it
}

// index is the files that a repository tracks, which no pattern hides. Git is asked only once a
// pattern has matched, since starting it takes as long as a small check does.
type index struct {
	root  string
	files func() []string // sorted
}

func newIndex(root string) *index {
	return &index{root, sync.OnceValue(func() []string {
		files, _ := git.Repo{Dir: root}.Tracked(context.Background()) // without git, the patterns alone decide
		slices.Sort(files)
		return files
	})}
}

// tracks reports whether the index has a file, or any file in a folder.
func (x *index) tracks(path string, isFolder bool) bool {
	if x == nil {
		return false
	}
	name, files := disk.Rel(x.root, path), x.files()
	if isFolder {
		name += "/"
	}
	at, found := slices.BinarySearch(files, name)
	return found || isFolder && at < len(files) && strings.HasPrefix(files[at], name)
}

// Ignored reports whether git would ignore an absolute path, which need not exist, or a folder
// between it and the project's root.
func (p *Project) Ignored(path string) bool {
	if !disk.Holds(p.Root, path) || path == p.Root {
		return false
	}
	parent := p.ignoresIn(filepath.Dir(path))
	info, err := disk.Stat(path)
	switch {
	case err != nil: // what is missing may have been a file or a folder
		return parent.matches(path, false) || parent.matches(path, true)
	case info.IsDir():
		return parent.matches(path, true)
	}
	return parent.ignores(path, false)
}

// IgnoresPagesIn reports whether git ignores a family of Markdown pages in a folder, given from the root.
func (p *Project) IgnoresPagesIn(dir string) bool {
	if !filepath.IsLocal(dir) {
		return false
	}
	for f := p.ignoresIn(p.Abs(dir)); f != nil && !f.whole; f = f.parent {
		if below := disk.Rel(f.folder, p.Abs(dir)); f.patterns.HasWildcardIn(below, ".md") || f.patterns.HasWildcardIn(below, ".mdx") {
			return true
		}
	}
	return false
}

// ignoresIn returns the rules that hold within a folder of the project.
func (p *Project) ignoresIn(folder string) *ignoreFile {
	return p.ignores.Get(folder, func(folder string) *ignoreFile {
		if folder == p.Root {
			return inheritedIgnores(p.Root, folder).enter(folder, holds(folder))
		}
		return p.ignoresIn(filepath.Dir(folder)).enter(folder, holds(folder))
	})
}

// holds returns a test of which names a folder has, for one that has not been listed.
func holds(folder string) func(name string) bool {
	return func(name string) bool { return disk.Exists(join(folder, name)) }
}

// inheritedIgnores returns the rules that a folder gets from its parents, up to its repository's
// root or else the project's. A folder that they ignore gets none, since the user asked for it.
func inheritedIgnores(root, folder string) *ignoreFile {
	var parents []string
	for path := folder; !disk.Exists(join(path, ".git")); {
		if path == filepath.Dir(path) {
			parents = slices.DeleteFunc(parents, func(parent string) bool { return !disk.Holds(root, parent) })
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
		if rules.matches(below, true) {
			return nil
		}
	}
	return rules
}

// enter returns the rules that hold within a folder, given a test of which names it has.
func (f *ignoreFile) enter(folder string, has func(name string) bool) *ignoreFile {
	if has(".git") { // a repository follows no rule from outside
		f = (&ignoreFile{index: newIndex(folder)}).with(folder, filepath.Join(commonGitFolder(folder), "info", "exclude"))
	} else if f.matches(folder, true) {
		return &ignoreFile{index: f.index, whole: true}
	}
	if has(".gitignore") {
		f = f.with(folder, join(folder, ".gitignore"))
	}
	return f
}

// commonGitFolder follows the files by which a submodule or a worktree names its git folder.
func commonGitFolder(checkout string) string {
	follow := func(from, pointer, otherwise string) string {
		content, err := disk.ReadFile(pointer, maxTextSize)
		if err != nil {
			return otherwise
		}
		return disk.Resolve(from, strings.TrimSpace(strings.TrimPrefix(content, "gitdir:")))
	}
	own := follow(checkout, join(checkout, ".git"), join(checkout, ".git"))
	return follow(own, join(own, "commondir"), own)
}

// with adds the patterns in a file. Like git, it takes one that it cannot read for empty.
func (f *ignoreFile) with(folder, path string) *ignoreFile {
	content, _ := disk.ReadFile(path, maxTextSize)
	added := &ignoreFile{folder: folder, patterns: gitignore.Parse(content), parent: f}
	if f != nil {
		added.index = f.index
	}
	return added
}

// ignores reports whether git would ignore a path in the folder that f is for.
func (f *ignoreFile) ignores(path string, isFolder bool) bool {
	return f.matches(path, isFolder) && !f.index.tracks(path, isFolder)
}

// matches is ignores by the patterns alone.
func (f *ignoreFile) matches(path string, isFolder bool) bool {
	for ; f != nil; f = f.parent {
		if f.whole {
			return true
		}
		relative, _ := disk.Within(f.folder, path)
		if ignored, decided := f.patterns.Match(filepath.ToSlash(relative), isFolder); decided {
			return ignored
		}
	}
	return false
}
