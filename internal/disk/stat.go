package disk

import (
	"io/fs"
	"os"
	"path/filepath"
)

// Stat describes what a path leads to.
func Stat(path string) (fs.FileInfo, error) { return os.Stat(path) }

// Lstat is Stat, but describes a symbolic link itself.
func Lstat(path string) (fs.FileInfo, error) { return os.Lstat(path) }

// Readlink returns the target of a symbolic link, as it is written.
func Readlink(path string) (string, error) { return os.Readlink(path) }

// Exists reports whether anything stands at a path, even a broken link.
func Exists(path string) bool {
	_, err := Lstat(path)
	return err == nil
}

// IsFile reports whether a path leads to a regular file.
func IsFile(path string) bool {
	info, err := Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// IsFolder reports whether a path leads to a folder.
func IsFolder(path string) bool {
	info, err := Stat(path)
	return err == nil && info.IsDir()
}

// RealPath returns a path with every symbolic link in it resolved.
func RealPath(path string) (string, error) { return filepath.EvalSymlinks(path) }

// Glob returns the paths that match a pattern. A malformed one matches none.
func Glob(pattern string) []string {
	paths, _ := filepath.Glob(pattern)
	return paths
}

// SameFile reports whether two paths lead to one file.
func SameFile(a, b string) bool {
	first, _ := os.Stat(a) // os.SameFile is false of nil
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}
