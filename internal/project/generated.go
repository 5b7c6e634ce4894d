package project

import (
	"path/filepath"
	"slices"
	"strings"
)

// This file knows what in a project its authors did not write.

// isGenerated reports whether a folder's name and place show that a tool made it.
func (p *Project) isGenerated(folder string) bool {
	switch name := filepath.Base(folder); name {
	case ".git", ".hg", ".svn", ".jj", ".nbcheck",
		".venv", "venv", ".tox", ".nox", ".pixi", ".eggs", ".direnv", "site-packages", "__pypackages__", "node_modules",
		".ipynb_checkpoints", ".virtual_documents", ".jupyter_cache", "__marimo__", "__pycache__",
		".mypy_cache", ".pytest_cache", ".ruff_cache",
		"_build", "_site", "_book", "_freeze", ".quarto", ".docusaurus", ".next":
		return true
	case "build", "dist":
		// Elsewhere, such a folder may be the docs on building.
		return filepath.Dir(folder) == p.Root || hasSibling(folder, "pyproject.toml", "setup.py", "package.json", "conf.py", "make.bat")
	case "vendor":
		return hasSibling(folder, "go.mod")
	default:
		return strings.HasSuffix(name, ".egg-info") || folder == p.store || p.Sites.IsOutput(folder)
	}
}

func hasSibling(path string, names ...string) bool {
	return slices.ContainsFunc(names, holds(filepath.Dir(path)))
}

// generatedFolderMarks are held by a virtual environment, a conda environment and a cache.
var generatedFolderMarks = []string{"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"}

// isEditorLitter knows Emacs's locks, Jupyter's half-saved copies and macOS's resource forks.
func isEditorLitter(name string) bool {
	return strings.HasPrefix(name, ".#") || strings.HasPrefix(name, ".~") || strings.HasPrefix(name, "._")
}
