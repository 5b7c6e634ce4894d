package confine

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"nbcheck/internal/disk"
)

// openSource follows no link, so that what it opens is what the mirror has checked.
func openSource(path string) (*os.File, error) {
	descriptor, err := unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_RDONLY | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
	if err != nil {
		return nil, unix.EACCES
	}
	return os.NewFile(uintptr(descriptor), path), nil
}

// readSource reads at most a number of a folder's entries, or all.
func readSource(source string, most int) ([]fs.DirEntry, error) {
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

var errLarge = errors.New("the folder has too many entries")

// unfold replaces a stand-in by a folder of them, unless that would have the most entries or more.
func (m *mirror) unfold(name, source string, most int) error {
	if m.large[source] && most != unlimited {
		return errLarge
	}
	entries, err := readSource(source, most)
	if err != nil {
		return err
	}
	if len(entries) == most {
		m.large[source] = true
		return errLarge
	}
	return m.replace(name, source, func(draft string) error {
		if _, err := m.draftFolder(source); err != nil {
			return err
		}
		folder, err := os.OpenRoot(draft)
		if err != nil {
			return err
		}
		defer folder.Close()
		return cmp.Or(m.fill(folder, ".", source, entries), resemble(draft, source))
	})
}

// fill makes a stand-in for each of a source's entries, in the folder with a name.
func (m *mirror) fill(root *os.Root, name, source string, entries []fs.DirEntry) (err error) {
	for _, entry := range entries {
		path, inner := filepath.Join(source, entry.Name()), filepath.Join(name, entry.Name())
		switch {
		case slices.Contains(m.hidden, path):
		case entry.Type() == fs.ModeSymlink:
			err = root.Symlink(m.relinked(path), inner)
		case slices.ContainsFunc(m.hidden, func(secret string) bool { return Within(secret, path) }):
			// Behind a link, a hidden file would exist and be unreadable, which breaks git and dotenv.
			below, _ := readSource(path, unlimited)
			var info fs.FileInfo
			if info, err = os.Lstat(path); err == nil {
				err = cmp.Or(root.Mkdir(inner, info.Mode().Perm()|0o700), m.fill(root, inner, path, below))
			}
		default:
			err = root.Symlink(path, inner)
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
	if name, inside := disk.Within(m.project, target); inside {
		return filepath.Join(m.dir, name)
	}
	if absolute := filepath.Join(filepath.Dir(link), target); !filepath.IsAbs(target) && !Within(absolute, m.project) {
		return absolute
	}
	return target
}

// copy replaces a stand-in by a copy, which is a reflink where the file system has them.
func (m *mirror) copy(name, source string, withContent bool) error {
	from, err := openSource(source)
	if err != nil {
		return unlessUnreadable(err)
	}
	defer from.Close()
	return m.replace(name, source, func(draft string) error {
		to, err := os.Create(draft)
		if err != nil {
			return err
		}
		if withContent {
			_, err = io.Copy(to, from)
		}
		return cmp.Or(err, to.Close(), resemble(draft, source))
	})
}

func (m *mirror) draftOf(source string) string {
	return filepath.Join(m.drafts, fmt.Sprintf("%.16x", sha256.Sum256([]byte(source))))
}

// draftFolder returns the folder that is to replace a source's stand-in. It is empty until then.
func (m *mirror) draftFolder(source string) (string, error) {
	draft := m.draftOf(source)
	if err := os.Mkdir(draft, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	return draft, resemble(draft, source)
}

// resemble gives a draft its source's mode and time. The time keeps Python's bytecode valid, and
// tells a copy from a file that code has written.
func resemble(draft, source string) error {
	info, err := os.Lstat(source)
	if err != nil {
		return err
	}
	mode := info.Mode().Perm()
	if info.IsDir() {
		mode |= 0o700 // the mirror goes on working in it
	}
	return cmp.Or(os.Chmod(draft, mode), os.Chtimes(draft, time.Time{}, info.ModTime()))
}

// replace swaps a stand-in for what build makes, in one step, since a thread may be reading it.
func (m *mirror) replace(name, source string, build func(draft string) error) error {
	parent, err := m.root.OpenFile(filepath.Dir(name), os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return err
	}
	defer parent.Close()
	// Code may have made the folder read-only, which must not stop it from using what is there.
	if info, err := parent.Stat(); err == nil && info.Mode()&0o200 == 0 && parent.Chmod(info.Mode()|0o200) == nil {
		defer func() { _ = parent.Chmod(info.Mode()) }() // it has just succeeded
	}
	m.spoiled = m.spoiled || !m.intact(name)
	defer m.record(name)
	draft := m.draftOf(source)
	if err = build(draft); err == nil {
		err = unix.Renameat2(unix.AT_FDCWD, draft, int(parent.Fd()), filepath.Base(name), unix.RENAME_EXCHANGE)
	}
	return errors.Join(err, m.clear(draft))
}

// clear removes what a swap has left at a draft's path, which the workspace may have chosen. If it
// cannot, the mirror closes, so that no later draft is built on that.
func (m *mirror) clear(draft string) error {
	err := RemoveTree(draft)
	if err != nil {
		m.root.Close()
	}
	return err
}
