package site

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/disk"
)

// FollowOnHost resolves a link in a file outside any site, as GitHub and Jupyter do.
func (t *Tree) FollowOnHost(from, link string) Target {
	file := path.Join(path.Dir(from), link)
	if strings.HasPrefix(link, "/") {
		file = path.Join(t.repository(), path.Clean(link))
	}
	switch t.kind(file) {
	case regular:
		return Target{File: file}
	case folder:
		if !isAbove(t.repository(), file) {
			return Target{File: t.First(path.Join(file, "README.md"), path.Join(file, "readme.md"))}
		}
	}
	switch {
	case isAbove(t.repository(), file) && (!IsDocument(file) || isHostRoute(file)), strings.HasPrefix(link, "/../"):
		return Target{Unchecked: "above the repository, as a link to its issues or releases is"}
	case strings.HasPrefix(link, "/") && !IsMarkdown(from):
		return Target{Unchecked: "a path from the root of a notebook server"}
	}
	return t.Missing(file)
}

// isHostRoute reports whether a path above the repository is one under which its host shows files, or a tag's.
func isHostRoute(file string) bool {
	route, _, _ := strings.Cut(strings.TrimLeft(file, "./"), "/")
	return slices.Contains([]string{"blob", "tree", "raw", "wiki", "edit", "main", "master"}, route) || versionName().MatchString(route)
}

// isAbove reports whether a path leaves top, which is the project's root or a folder above it.
func isAbove(top, file string) bool { return Holds(path.Join(top, ".."), file) }

// findRepository returns the root of the git repository that holds the project, or else the project's.
func (t *Tree) findRepository() string {
	for dir := "."; ; dir = path.Join(dir, "..") {
		if disk.Exists(t.Abs(path.Join(dir, ".git"))) {
			return dir
		}
		if absolute := t.Abs(dir); absolute == filepath.Dir(absolute) {
			return "."
		}
	}
}

// NotCheckedOut is why a file that InEmptySubmodule knows is unchecked.
const NotCheckedOut = "in a submodule that is not checked out"

// InEmptySubmodule reports whether a missing file would stand in a submodule that has no files, or is a link into one.
func (t *Tree) InEmptySubmodule(file string) bool {
	if !t.IsFile(path.Join(t.repository(), ".gitmodules")) {
		return false
	}
	for range MaxRedirects {
		target, err := disk.Readlink(t.Abs(file))
		if err != nil {
			break
		}
		file = t.Rel(disk.Resolve(filepath.Dir(t.Abs(file)), target))
	}
	for t.kind(file) == absent {
		file = path.Dir(file)
	}
	return t.IsFolder(file) && len(t.list(file)) == 0
}
