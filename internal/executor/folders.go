package executor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"nbcheck/internal/cache"
	"nbcheck/internal/config"
	"nbcheck/internal/disk"
	"nbcheck/internal/git"
	"nbcheck/internal/notebook"
)

// ownFolders lists the folders that fill during a run, and that documents must therefore not see.
// A store that shares its folder with the user's files stays in sight.
func (e *Executor) ownFolders() []string {
	own := []string{".nbcheck"}
	if name, inside := disk.Within(e.Root, e.cache); inside {
		own = append(own, name)
	}
	store := path.Clean(e.Config.Snapshot.Folder())
	if store == config.DefaultSnapshotFolder || fs.ValidPath(store) && !holdsOtherFiles(os.DirFS(e.Abs(store))) {
		own = append(own, store)
	}
	return own
}

// cacheFolder returns "" unless runs are to be cached. It refuses a folder that a pull request or a document could write.
func (e *Executor) cacheFolder() (string, error) {
	named := e.Options.CacheDir
	if named != "" {
		named = e.Absolute(named)
	} else if !e.Options.Cached {
		return "", nil
	}
	dir, err := cache.Folder(named, e.Root)
	if err != nil {
		return "", fmt.Errorf("--cached: %w; pass --cache-dir", err)
	}
	if name, inside := disk.Within(e.Root, dir); inside {
		if tracked, _ := (git.Repo{Dir: e.Root}).Tracked(e.Context, name); len(tracked) > 0 { // it fails outside a repository
			return "", fmt.Errorf("git tracks files in the cache %s, so a commit could supply results; remove them, or choose another --cache-dir", name)
		}
	}
	return dir, nil
}

// Forget drops a document's run from the cache, once the command has found fault with it.
func (e *Executor) Forget(doc *notebook.Document) {
	if e.runner != nil {
		e.runner.Forget(doc)
	}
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
