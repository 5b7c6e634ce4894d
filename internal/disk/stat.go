package disk

import (
	"os"
	"path/filepath"
)

// IsFile reports whether a path leads to a regular file.
func IsFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// RealPath returns a path with every symbolic link in it resolved.
func RealPath(path string) (string, error) { return filepath.EvalSymlinks(path) }
