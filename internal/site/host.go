package site

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// followOnHost resolves a link in a file outside any site, as GitHub and Jupyter do.
func followOnHost(files *tree, from, link string) Target {
	file := path.Join(path.Dir(from), link)
	if strings.HasPrefix(link, "/") {
		file = path.Join(files.repository(), path.Clean(link))
	}
	switch files.kind(file) {
	case regular:
		return Target{File: file}
	case folder:
		if !isAbove(files.repository(), file) {
			return Target{File: files.first(path.Join(file, "README.md"), path.Join(file, "readme.md"))}
		}
	}
	switch {
	case isAbove(files.repository(), file) && (!isDocument(file) || isHostRoute(file)):
		return Target{Doubt: "above the repository, as a link to its issues or releases is"}
	case strings.HasPrefix(link, "/") && !isMarkdown(from):
		return Target{Doubt: "a path from the root of a notebook server"}
	case strings.Contains(strings.ToUpper(from), "_TEMPLATE") && strings.Contains(from, ".git"):
		return Target{Doubt: "in a template for issues or pull requests"}
	case files.inEmptySubmodule(file):
		return Target{Doubt: "in a submodule that is not checked out"}
	}
	return files.missing(file)
}

// isHostRoute reports whether a path above the repository is one under which its host shows files.
func isHostRoute(file string) bool {
	route, _, _ := strings.Cut(strings.TrimLeft(file, "./"), "/")
	return slices.Contains([]string{"blob", "tree", "raw", "wiki", "edit", "main", "master"}, route)
}

func isDocument(file string) bool {
	return isMarkdown(file) || strings.EqualFold(path.Ext(file), ".ipynb")
}

// isAbove reports whether a path leaves top, which is the project's root or a folder above it.
func isAbove(top, file string) bool {
	parent := path.Join(top, "..")
	return file == parent || strings.HasPrefix(file, parent+"/")
}

// findRepository returns the root of the git repository that holds the project, or else the project's.
func (t *tree) findRepository() string {
	for dir := "."; ; dir = path.Join(dir, "..") {
		if _, err := os.Lstat(t.abs(path.Join(dir, ".git"))); err == nil {
			return dir
		}
		if absolute := t.abs(dir); absolute == filepath.Dir(absolute) {
			return "."
		}
	}
}

// inEmptySubmodule reports whether a missing file would stand in a submodule that has no files.
func (t *tree) inEmptySubmodule(file string) bool {
	for t.kind(file) == absent {
		file = path.Dir(file)
	}
	return t.isFolder(file) && len(t.list(file)) == 0 && t.isFile(path.Join(t.repository(), ".gitmodules"))
}
