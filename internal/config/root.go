package config

import (
	"os"
	"path/filepath"
)

// Root returns the root of the project that holds the paths, or the working folder if there are
// none: the nearest folder upward with nbcheck.yaml, else the git root, else the working folder.
func Root(workingFolder string, paths []string) string {
	start := commonFolder(workingFolder, paths)
	for _, sign := range []string{FileName, ".git"} {
		for folder, above := start, ""; folder != above; above, folder = folder, filepath.Dir(folder) {
			if exists(filepath.Join(folder, sign)) {
				return folder
			}
		}
	}
	// Executed code can read its project, which therefore is never home just because the user stands there.
	home, _ := os.UserHomeDir()
	if holds(workingFolder, start) && !holds(workingFolder, home) {
		return workingFolder
	}
	return start
}

// commonFolder returns the deepest folder that holds every path.
func commonFolder(workingFolder string, paths []string) string {
	common := workingFolder
	for i, path := range paths {
		if !filepath.IsAbs(path) {
			path = filepath.Join(workingFolder, path)
		}
		if i == 0 {
			if info, err := os.Stat(path); err != nil || !info.IsDir() {
				path = filepath.Dir(path)
			}
			common = filepath.Clean(path)
		}
		for !holds(common, path) && common != filepath.Dir(common) {
			common = filepath.Dir(common)
		}
	}
	return common
}

func holds(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
