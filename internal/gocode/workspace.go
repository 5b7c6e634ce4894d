package gocode

import (
	"path/filepath"

	"golang.org/x/mod/modfile"

	"nbcheck/internal/disk"
)

// Workspace is a go.work file.
type Workspace struct {
	*modfile.WorkFile
	Dir string
}

// FindWorkspace returns the nearest go.work at or above a folder, or nil.
func FindWorkspace(dir string) *Workspace {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		content, err := disk.ReadFile(filepath.Join(dir, "go.work"), maxFileSize)
		if err != nil {
			continue
		}
		file, err := modfile.ParseWork("go.work", []byte(content), nil)
		if err != nil {
			return nil // what is wrong with it is for the go command to say
		}
		return &Workspace{file, dir}
	}
	return nil
}

// Uses returns the folders of its modules.
func (w *Workspace) Uses() (dirs []string) {
	for _, use := range w.Use {
		dirs = append(dirs, disk.Resolve(w.Dir, use.Path))
	}
	return dirs
}
