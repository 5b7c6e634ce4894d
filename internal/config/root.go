package config

import (
	"os"
	"path/filepath"

	"nbcheck/internal/disk"
)

// Root returns the root of the project that holds the paths, or the working folder if there are
// none: the nearest folder upward with nbcheck.yaml, else the git root, else the working folder.
func Root(workingFolder string, paths []string) string {
	start := commonFolder(workingFolder, paths)
	for _, sign := range []string{FileName, ".git"} {
		for folder, above := start, ""; folder != above; above, folder = folder, filepath.Dir(folder) {
			if disk.Exists(filepath.Join(folder, sign)) {
				return folder
			}
		}
	}
	// Executed code can read its project, which therefore is never home just because the user stands there.
	home, _ := os.UserHomeDir()
	if disk.Holds(workingFolder, start) && !disk.Holds(workingFolder, filepath.Clean(home)) {
		return workingFolder
	}
	return start
}

// commonFolder returns the deepest folder that holds every path.
func commonFolder(workingFolder string, paths []string) string {
	common := workingFolder
	for i, path := range paths {
		path = disk.Resolve(workingFolder, path)
		if i == 0 {
			common = path
			if !disk.IsFolder(path) {
				common = filepath.Dir(path)
			}
		}
		for !disk.Holds(common, path) && common != filepath.Dir(common) {
			common = filepath.Dir(common)
		}
	}
	return common
}
