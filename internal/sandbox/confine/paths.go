package confine

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"nbcheck/internal/disk"
)

// Within reports whether a clean path is one of the folders, or lies in one.
func Within(path string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return folder != "" && disk.Holds(folder, path) })
}

// RemoveTree removes a folder even if code has left read-only ones in it, as Go's module cache does.
func RemoveTree(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	parent, err := os.OpenRoot(filepath.Dir(dir))
	if err != nil {
		return err
	}
	defer parent.Close()
	_ = fs.WalkDir(parent.FS(), filepath.Base(dir), func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = parent.Chmod(name, 0o700) // RemoveAll reports what is left
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// EmptyFolder removes all that is in a folder.
func EmptyFolder(dir string) error {
	if err := os.Chmod(dir, 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		err = errors.Join(err, RemoveTree(filepath.Join(dir, entry.Name())))
	}
	return err
}

// CloseAll closes files to which nothing has been written.
func CloseAll(files []*os.File) {
	for _, file := range files {
		file.Close()
	}
}
