package cache

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// The bounds of a cache. What was used longest ago goes first.
const (
	mostBytes    = 1 << 30
	mostVariants = 4 // entries of one unit, for branches and interpreters that take turns

	tempPrefix     = ".tmp-"
	abandonedAfter = 24 * time.Hour
)

type storedEntry struct {
	path string
	size int64
	used time.Time
}

func touch(path string) {
	_ = os.Chtimes(path, time.Time{}, time.Now()) // at worst, the entry goes too early
}

// entriesIn lists a folder's files, the last used first. Another command may be removing some.
func entriesIn(folder string) (entries []storedEntry) {
	files, _ := os.ReadDir(folder)
	for _, file := range files {
		if info, err := file.Info(); err == nil {
			entries = append(entries, storedEntry{filepath.Join(folder, file.Name()), info.Size(), info.ModTime()})
		}
	}
	slices.SortFunc(entries, byLastUse)
	return entries
}

func byLastUse(a, b storedEntry) int { return b.used.Compare(a.used) }

// trim keeps a cache within its bounds. What it cannot remove is left for the next command.
func trim(dir string, limit int64) {
	var kept []storedEntry
	for _, top := range entriesIn(dir) {
		if strings.HasPrefix(filepath.Base(top.path), tempPrefix) {
			if time.Since(top.used) > abandonedAfter {
				_ = os.RemoveAll(top.path)
			}
			continue
		}
		for i, e := range entriesIn(top.path) {
			if i < mostVariants {
				kept = append(kept, e)
			} else {
				_ = os.Remove(e.path)
			}
		}
	}
	slices.SortFunc(kept, byLastUse)
	for _, e := range kept {
		if e.size <= limit {
			limit -= e.size
			continue
		}
		_ = os.Remove(e.path)
		_ = os.Remove(filepath.Dir(e.path)) // if it is empty
	}
}
