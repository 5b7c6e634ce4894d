package executor

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"

	"nbcheck/internal/config"
	"nbcheck/internal/notebook"
)

// ownFolders lists the folders that fill during a run, and that documents must therefore not see.
// A store that shares its folder with the user's files stays in sight.
func (e *Executor) ownFolders() []string {
	store := path.Clean(e.Config.Snapshot.Folder())
	if store != config.DefaultSnapshotFolder && (!fs.ValidPath(store) || holdsOtherFiles(os.DirFS(e.Abs(store)))) {
		return []string{".nbcheck"}
	}
	return []string{".nbcheck", store}
}

func holdsOtherFiles(store fs.FS) bool {
	return errors.Is(fs.WalkDir(store, ".", func(name string, entry fs.DirEntry, err error) error {
		isOwn := strings.HasPrefix(name, ".") || strings.HasPrefix(name, "objects/") || notebook.FormatOf(strings.TrimSuffix(name, path.Ext(name))).HasReader()
		if err == nil && !entry.IsDir() && !isOwn {
			return fs.ErrExist
		}
		return err
	}), fs.ErrExist)
}
