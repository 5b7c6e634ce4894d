package disk

import (
	"path/filepath"
	"strings"
)

// Within returns the way from a folder to a path, if that is the folder or lies below it. Both must be clean.
func Within(folder, path string) (rest string, inside bool) {
	const separator = string(filepath.Separator)
	if path == folder {
		return ".", true
	}
	rest, inside = strings.CutPrefix(path, strings.TrimSuffix(folder, separator))
	return strings.TrimPrefix(rest, separator), inside && strings.HasPrefix(rest, separator)
}

// Rel returns the way from a folder to a path, with forward slashes; the path itself if there is none.
func Rel(folder, path string) string {
	if rest, inside := Within(folder, path); inside {
		return filepath.ToSlash(rest)
	}
	if relative, err := filepath.Rel(folder, path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

// Holds reports whether a path is a folder or lies below it. Both must be clean.
func Holds(folder, path string) bool {
	_, inside := Within(folder, path)
	return inside
}

// Resolve returns the clean path that a name stands for in a folder: its own, if it is absolute.
func Resolve(folder, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(folder, name)
}
