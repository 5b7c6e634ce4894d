package confine

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// What listing a folder may cost, however much data lies in it or below it.
const (
	mostCopiedFiles   = 200
	mostCopiedBytes   = 4 << 20
	mostEntriesToPeek = 1000
)

const (
	mostRevealedBytes = 64 << 20 // for one cell
	unlimited         = -1
)

// mirror is a writable stand-in for the project that is made as it is used. It starts as symbolic
// links to the real files, which Landlock keeps read-only. The broker has a link replaced by a folder
// of links, or by a copy, just before code would notice the difference.
//
// Confined code can change the mirror at any time, so the mirror trusts nothing that it finds there.
// Its methods take absolute paths, and do nothing for one outside it or on a nil mirror.
type mirror struct {
	project, dir string
	hidden       []string

	mu       sync.Mutex
	root     *os.Root
	listed   map[string]bool
	made     map[string]stamp
	large    map[string]bool // the project's folders that have too many entries to peek at
	revealed int64
	spoiled  bool // it differs from the project, or is too large to check
}

func newMirror(project, dir string, hidden []string) (*mirror, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	m := &mirror{project: project, dir: dir, hidden: hidden, root: root, listed: map[string]bool{}, large: map[string]bool{}, made: map[string]stamp{}}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		err = fmt.Errorf("%s is not empty", dir)
	}
	entries, unreadable := m.entries(project, unlimited)
	// git takes no link for its HEAD.
	head := filepath.Join(dir, ".git", "HEAD")
	if err = cmp.Or(err, unreadable, m.fill(".", project, entries), m.own(head, true)); err != nil {
		root.Close()
		return nil, err
	}
	m.spoiled = false
	m.record(".")
	return m, nil
}

// close makes sure that nothing more is written.
func (m *mirror) close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.root.Close()
}

// reach makes every folder on a path a real one, so that entries can be added and removed.
func (m *mirror) reach(path string) error {
	return m.at(path, unlimited, func(string) error { return nil })
}

// own makes a file writable, by copying it. Its content is left out if it is about to be replaced.
func (m *mirror) own(path string, withContent bool) error {
	return m.at(path, unlimited, func(name string) error {
		if source, info := m.source(name); info != nil && info.Mode().IsRegular() {
			m.spoiled = true
			return m.copy(name, source, withContent)
		}
		return nil
	})
}

// list makes a folder look as the real one does to a program that walks it and skips links.
func (m *mirror) list(path string) error {
	return m.at(path, unlimited, func(name string) error {
		if m.listed[name] {
			return nil
		}
		m.listed[name] = true
		entries, _ := fs.ReadDir(m.root.FS(), name) // it may be no folder
		files, bytes := 0, int64(0)
		var err error
		for _, entry := range entries {
			name := filepath.Join(name, entry.Name())
			switch source, info := m.source(name); {
			case info == nil || err != nil:
			case info.IsDir() && !strings.HasPrefix(entry.Name(), "."):
				err = m.unfold(name, source, mostEntriesToPeek)
			case info.Mode().IsRegular() && files < mostCopiedFiles && bytes+info.Size() <= mostCopiedBytes:
				files, bytes = files+1, bytes+info.Size()
				err = m.copy(name, source, true)
			}
		}
		return err
	})
}

// reveal makes a small file or folder real for a program that asks whether it is a link, as realpath
// and git do. One that has listed a link and now reads it must still find a link.
func (m *mirror) reveal(path string, readsLink bool) error {
	if m == nil || readsLink && m.hasListed(filepath.Dir(path)) {
		return nil
	}
	return m.at(path, mostEntriesToPeek, func(name string) error {
		const blockSize = 4096
		source, info := m.source(name)
		if info == nil || !info.Mode().IsRegular() || info.Size() > mostCopiedBytes || m.revealed > mostRevealedBytes {
			return nil
		}
		m.revealed += max(info.Size(), blockSize)
		return m.copy(name, source, true)
	})
}

func (m *mirror) hasListed(path string) bool {
	name, _ := Relative(m.dir, path)
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.listed[name]
}

// at unfolds the folders on a path that have fewer than the most entries, and then acts on its name in the mirror.
func (m *mirror) at(path string, most int, act func(name string) error) error {
	if m == nil {
		return nil
	}
	rest, inside := Relative(m.dir, path)
	if !inside {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	name := "."
	for followed := 0; rest != ""; {
		var next string
		next, rest, _ = strings.Cut(rest, "/")
		name = filepath.Join(name, next)
		target, err := m.root.Readlink(name)
		if err != nil {
			continue
		}
		const mostLinks = 40
		if led := filepath.Join(filepath.Dir(name), target, rest); !filepath.IsAbs(target) && filepath.IsLocal(led) && followed < mostLinks {
			name, rest, followed = ".", led, followed+1 // a link that the project or its code made
		} else if source, info := m.source(name); info != nil && info.IsDir() {
			if err := m.unfold(name, source, most); err != nil {
				return unlessUnreadable(err)
			}
		}
	}
	return unlessUnreadable(act(name))
}

// unlessUnreadable leaves it to the call itself to fail on what the user cannot read.
func unlessUnreadable(err error) error {
	if errors.Is(err, fs.ErrPermission) {
		return nil
	}
	return err
}

// source returns the file of the project that a name still links to. Otherwise its info is nil.
func (m *mirror) source(name string) (string, fs.FileInfo) {
	target, err := m.root.Readlink(name)
	if err != nil || target != filepath.Clean(target) || !Within(target, m.project) || Within(target, m.hidden...) {
		return "", nil
	}
	info, _ := os.Lstat(target)
	return target, info
}

// openSource follows no link, so that what it opens is what source has checked.
func openSource(path string) (*os.File, error) {
	descriptor, err := unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_RDONLY | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
	if err != nil {
		return nil, unix.EACCES
	}
	return os.NewFile(uintptr(descriptor), path), nil
}

// entries reads at most a number of a folder's entries, or all.
func (m *mirror) entries(source string, most int) ([]fs.DirEntry, error) {
	folder, err := openSource(source)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	entries, err := folder.ReadDir(most)
	if err == io.EOF {
		err = nil
	}
	return entries, err
}

// unfold replaces a link by a folder of links, unless that would have the most entries or more.
func (m *mirror) unfold(name, source string, most int) error {
	if m.large[source] && most != unlimited {
		return nil
	}
	entries, err := m.entries(source, most)
	if m.large[source] = len(entries) == most; err != nil || m.large[source] {
		return unlessUnreadable(err)
	}
	return m.replace(name, func(folder int) error {
		return cmp.Or(unix.Mkdirat(folder, draft, 0o755), m.fill(filepath.Join(filepath.Dir(name), draft), source, entries))
	})
}

func (m *mirror) fill(name, source string, entries []fs.DirEntry) error {
	folder, err := m.root.OpenRoot(name)
	if err != nil {
		return err
	}
	defer folder.Close()
	for _, entry := range entries {
		path := filepath.Join(source, entry.Name())
		switch {
		case slices.Contains(m.hidden, path):
		case entry.Type() == fs.ModeSymlink:
			err = folder.Symlink(m.relinked(path), entry.Name())
		case slices.ContainsFunc(m.hidden, func(secret string) bool { return Within(secret, path) }):
			// Behind a link, a hidden file would exist and be unreadable, which breaks git and dotenv.
			inner, _ := m.entries(path, unlimited)
			err = cmp.Or(folder.Mkdir(entry.Name(), 0o755), m.fill(filepath.Join(name, entry.Name()), path, inner))
		default:
			err = folder.Symlink(path, entry.Name())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// relinked returns a target for one of the project's own links that means the same in the mirror.
func (m *mirror) relinked(link string) string {
	target, _ := os.Readlink(link) // without one, making the link fails
	if absolute := filepath.Join(filepath.Dir(link), target); !filepath.IsAbs(target) && !Within(absolute, m.project) {
		return absolute
	}
	return target
}

// copy replaces a link by a copy, which is a reflink where the file system has them.
func (m *mirror) copy(name, source string, withContent bool) error {
	from, err := openSource(source)
	if err != nil {
		return unlessUnreadable(err)
	}
	defer from.Close()
	info, err := from.Stat()
	if err != nil {
		return err
	}
	return m.replace(name, func(folder int) error {
		descriptor, err := unix.Openat(folder, draft, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, uint32(info.Mode().Perm()))
		if err != nil {
			return err
		}
		to := os.NewFile(uintptr(descriptor), draft)
		if withContent {
			_, err = io.Copy(to, from)
		}
		// The time keeps Python's bytecode valid, and tells a copy from a file that code has written.
		modified := unix.NsecToTimespec(info.ModTime().UnixNano())
		return cmp.Or(err, to.Close(), unix.UtimesNanoAt(folder, draft, []unix.Timespec{modified, modified}, unix.AT_SYMLINK_NOFOLLOW))
	})
}

// draft is the name under which a link's replacement is built.
const draft = ".nbcheck-draft"

// replace swaps a link for what build makes beside it, in one step, since a thread may be reading it.
func (m *mirror) replace(name string, build func(folder int) error) error {
	parent, err := m.root.OpenFile(filepath.Dir(name), os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return err
	}
	defer parent.Close()
	folder := int(parent.Fd())
	m.spoiled = m.spoiled || !m.intact(name)
	defer m.record(name)
	if err = build(folder); err == nil {
		err = unix.Renameat2(folder, draft, folder, filepath.Base(name), unix.RENAME_EXCHANGE)
	}
	if err != nil {
		return errors.Join(err, m.root.RemoveAll(filepath.Join(filepath.Dir(name), draft)))
	}
	return unix.Unlinkat(folder, draft, 0)
}
