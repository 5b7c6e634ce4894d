package golang

import (
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/mod/modfile"

	"nbcheck/internal/names/gocode"
)

// workspace is a go.work file.
type workspace struct {
	*modfile.WorkFile
	dir string
}

// findWorkspace returns the nearest go.work at or above a folder, or nil.
func findWorkspace(dir string) *workspace {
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
		return &workspace{file, dir}
	}
	return nil
}

func (w *workspace) resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(w.dir, path)
}

// joinWorkspace returns the lines of a go.work that join the current folder to a module, and to the
// other modules of that one's own workspace.
func joinWorkspace(module *gocode.Module) string {
	lines, work := "use .\n", findWorkspace(module.Dir)
	if work == nil {
		return lines + fmt.Sprintf("use %q\n", module.Dir)
	}
	for _, use := range work.Use {
		lines += fmt.Sprintf("use %q\n", work.resolve(use.Path))
	}
	for _, replace := range work.Replace {
		if replace.New.Version == "" {
			replace.New.Path = work.resolve(replace.New.Path)
		}
		lines += fmt.Sprintf("replace %s %s => %q %s\n", replace.Old.Path, replace.Old.Version, replace.New.Path, replace.New.Version)
	}
	return lines
}
