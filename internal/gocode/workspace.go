package gocode

import (
	"os"
	"path/filepath"

	"golang.org/x/mod/modfile"
)

// Workspace is a go.work file.
type Workspace struct {
	*modfile.WorkFile
	Dir string
}

// FindWorkspace returns the nearest go.work at or above a folder, or nil.
func FindWorkspace(dir string) *Workspace {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		path := filepath.Join(dir, "go.work")
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		content, _ := os.ReadFile(path)
		file, err := modfile.ParseWork("go.work", content, nil)
		if err != nil {
			return nil // what is wrong with it is for the go command to say
		}
		return &Workspace{file, dir}
	}
	return nil
}

// Resolve makes one of the file's paths absolute.
func (w *Workspace) Resolve(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(w.Dir, path)
}

// Uses returns the folders of its modules.
func (w *Workspace) Uses() (dirs []string) {
	for _, use := range w.Use {
		dirs = append(dirs, w.Resolve(use.Path))
	}
	return dirs
}
