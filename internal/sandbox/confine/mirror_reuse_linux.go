package confine

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"nbcheck/internal/disk"
)

// Checking an entry of a mirror costs a small part of making it, so a mirror in which a workspace has only
// added files is rid of those, and serves the next workspace in the same folder.

// stamp changes whenever a file is written, replaced, moved or given another mode or time.
type stamp struct {
	inode             uint64
	mode              fs.FileMode
	changed, modified syscall.Timespec
}

func stampOf(info fs.FileInfo) stamp {
	stat := info.Sys().(*syscall.Stat_t)
	if info.IsDir() { // whose entries are checked one by one
		return stamp{inode: stat.Ino, mode: info.Mode()}
	}
	return stamp{stat.Ino, info.Mode(), stat.Ctim, stat.Mtim}
}

var errSpoiled = errors.New("the mirror cannot be reused")

// record notes what the mirror has made at a name and below it.
func (m *mirror) record(name string) {
	m.spoiled = m.spoiled || m.walk(name, func(name string, found stamp) error {
		if m.made[name] = found; len(m.made) >= fewEntries {
			return errSpoiled // one workspace's use of a large folder must not slow down the rest
		}
		return nil
	}) != nil
}

func (m *mirror) intact(name string) bool {
	info, err := os.Lstat(filepath.Join(m.dir, name))
	return err == nil && stampOf(info) == m.made[name]
}

func (m *mirror) walk(name string, visit func(name string, found stamp) error) error {
	return filepath.Walk(filepath.Join(m.dir, name), func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		name, _ := disk.Within(m.dir, path)
		return visit(name, stampOf(info))
	})
}

// touch notes a call that can change files, whatever its path: the caller can alter that after the
// broker has read it.
func (m *mirror) touch() {
	if m != nil {
		m.touched.Store(true)
	}
}

// restore removes what a workspace has added, and reports whether all the rest is as the mirror made it.
func (m *mirror) restore() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.touched.Swap(false) {
		return !m.spoiled
	}
	seen := 0
	return !m.spoiled && m.walk(".", func(name string, found stamp) error {
		switch made, known := m.made[name]; {
		case !known && found.mode.IsDir():
			return cmp.Or(m.root.RemoveAll(name), fs.SkipDir)
		case !known:
			return m.root.Remove(name)
		case made != found:
			return errSpoiled
		}
		seen++
		return nil
	}) == nil && seen == len(m.made)
}

// openMirror gives a workspace its copy of the project.
func (s *supervisor) openMirror(c *workspace) (err error) {
	if spare, found := s.landlock.mirrors.LoadAndDelete(c.Copy); found {
		c.mirror = spare.(*mirror)
	} else if c.mirror, err = newMirror(s.Project, c.View, s.Hidden); err != nil {
		return err
	}
	c.onClose(func() {
		if c.Reused && c.mirror.restore() {
			s.landlock.mirrors.Store(c.Copy, c.mirror)
			return
		}
		c.mirror.close()
		if c.Reused {
			_ = EmptyFolder(c.Copy) // newMirror refuses a folder with something left in it
		}
	})
	return nil
}
