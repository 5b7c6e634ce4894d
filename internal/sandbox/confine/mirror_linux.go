package confine

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"nbcheck/internal/disk"
)

// How many entries a folder may have for a call to unfold it.
const (
	fewEntries = 1000
	unlimited  = -1
)

// mirror is a writable copy of the project that is made as it is used. It starts as stand-ins:
// symbolic links to the real files, which Landlock keeps read-only. The broker hides that they are
// links, and has one replaced by a folder of stand-ins, or by a copy, when code enters or changes it.
//
// Confined code can change the mirror at any time, so the mirror trusts nothing that it finds there.
// Its methods take absolute paths, and do nothing for one outside it or on a nil mirror.
type mirror struct {
	project, dir string
	workspaceDir string // holds dir, and the other folders in which code can make links to it
	drafts       string // where replacements are built, out of the workspace's reach
	hidden       []string

	touched atomic.Bool // its workspace has made a call that can change files

	mu      sync.Mutex
	root    *os.Root
	made    map[string]stamp
	large   map[string]bool // the project's folders that have more than a few entries
	spoiled bool            // it differs from the project, or is too large to check
}

func newMirror(project string, view *View, hidden []string) (*mirror, error) {
	m := &mirror{
		project: project, dir: view.Copy, workspaceDir: view.Dir, drafts: view.Outside(Drafts), hidden: hidden,
		large: map[string]bool{}, made: map[string]stamp{},
	}
	err := cmp.Or(os.MkdirAll(m.dir, 0o755), os.MkdirAll(m.drafts, 0o700))
	if err != nil {
		return nil, err
	}
	if left, _ := os.ReadDir(m.dir); len(left) > 0 {
		return nil, fmt.Errorf("%s is not empty", m.dir)
	}
	if m.root, err = os.OpenRoot(m.dir); err != nil {
		return nil, err
	}
	entries, err := readSource(project, unlimited)
	if err = cmp.Or(err, m.fill(m.root, ".", project, entries)); err != nil {
		m.root.Close()
		return nil, err
	}
	m.record(".")
	return m, nil
}

// close makes sure that nothing more is written.
func (m *mirror) close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.root.Close()
	_ = os.RemoveAll(m.drafts) // what is left goes with the scratch folder
}

// reach makes every folder on a path a real one, so that entries can be added and removed.
func (m *mirror) reach(path string) error {
	return m.at(path, walk{most: unlimited, follow: true}, func(place) error { return nil })
}

// reachSubfolders also makes the folders in a folder real, so that walking it does not change it.
func (m *mirror) reachSubfolders(path string) error {
	return m.at(path, walk{most: unlimited}, func(p place) (err error) {
		entries, _ := fs.ReadDir(m.root.FS(), p.name) // it may be no folder
		for _, entry := range entries {
			inner := filepath.Join(p.name, entry.Name())
			target, _ := m.root.Readlink(inner)
			if info := m.source(target); info != nil && info.IsDir() {
				err = cmp.Or(err, unlessUnreadable(m.unfold(inner, target, unlimited)))
			}
		}
		return err
	})
}

// own makes a file writable, by copying it. Its content is left out if it is about to be replaced.
func (m *mirror) own(path string, withContent bool) error {
	return m.at(path, walk{most: unlimited, follow: true}, func(p place) error {
		if p.info != nil && p.info.Mode().IsRegular() {
			m.spoiled = true
			return m.copy(p.name, p.source, withContent)
		}
		return nil
	})
}

// ownAll copies all that a folder holds, before it moves to where a stand-in would be a mere link.
func (m *mirror) ownAll(path string) error {
	return m.at(path, walk{most: unlimited}, func(p place) error {
		m.spoiled = true
		return m.ownBelow(p.name)
	})
}

func (m *mirror) ownBelow(name string) (err error) {
	entries, _ := fs.ReadDir(m.root.FS(), name) // it may be no folder
	for _, entry := range entries {
		inner := filepath.Join(name, entry.Name())
		target, _ := m.root.Readlink(inner)
		switch info := m.source(target); {
		case entry.IsDir():
			err = m.ownBelow(inner)
		case info == nil:
		case info.IsDir():
			err = cmp.Or(m.unfold(inner, target, unlimited), m.ownBelow(inner))
		case info.Mode().IsRegular():
			err = m.copy(inner, target, true)
		}
		if err = unlessUnreadable(err); err != nil {
			return err
		}
	}
	return nil
}

// likeness returns what to describe in a stand-in's place, or "" if the path is none. For a file
// that is its source. For a folder it is the draft that will replace it, since walkers check that
// the folder which they have opened has the inode which they were told.
func (m *mirror) likeness(path string, most int) (like string, err error) {
	err = m.at(path, walk{most: most}, func(p place) (err error) {
		switch {
		case p.info == nil:
		case p.info.IsDir():
			like, err = m.draftFolder(p.source)
		case !p.behind:
			like = p.source
		}
		return err
	})
	return like, err
}

// walk says how a path is followed.
type walk struct {
	most   int  // a folder with this many entries is not unfolded
	follow bool // a link at its end, unless that is a stand-in
}

// place is where a path leads in the mirror.
type place struct {
	name   string
	source string      // the project's file that it stands for
	info   fs.FileInfo // of the source; nil if there is none
	behind bool        // it is reached through the stand-in for a large folder
}

// at follows a path as the kernel will, unfolds the folders on it, and acts on the place where it ends.
func (m *mirror) at(path string, how walk, act func(place) error) error {
	if m == nil {
		return nil
	}
	rest, inside := disk.Within(m.workspaceDir, path)
	if !inside {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	const mostLinks = 40
	here := m.workspaceDir
	for followed := 0; rest != "" && followed < mostLinks; {
		next, tail, asFolder := strings.Cut(rest, "/") // a slash at the very end also asks for a folder
		here, rest = filepath.Join(here, next), tail
		target, err := os.Readlink(here)
		if err != nil {
			continue
		}
		name, inside := disk.Within(m.dir, here)
		switch info := m.source(target); {
		case inside && info != nil && !info.IsDir():
			if asFolder {
				return nil
			}
			return unlessUnreadable(act(place{name: name, source: target, info: info}))
		case inside && info != nil:
			if strings.Contains("/"+rest+"/", "/../") { // which would lead from a stand-in to the checkout
				how.most = unlimited
			}
			if err := m.unfold(name, target, how.most); errors.Is(err, errLarge) {
				source := filepath.Join(target, rest)
				return unlessUnreadable(act(place{source: source, info: m.source(source), behind: rest != ""}))
			} else if err != nil {
				return unlessUnreadable(err)
			}
		case asFolder || how.follow:
			if here = filepath.Dir(here); filepath.IsAbs(target) {
				here = "/"
			}
			if asFolder {
				target += "/" + rest
			}
			rest, followed = target, followed+1
		}
	}
	if name, inside := disk.Within(m.dir, here); inside {
		return unlessUnreadable(act(place{name: name}))
	}
	return nil
}

// unlessUnreadable leaves it to the call itself to fail on what the user cannot read.
func unlessUnreadable(err error) error {
	if errors.Is(err, fs.ErrPermission) {
		return nil
	}
	return err
}

// source describes a link's target if that makes the link a stand-in, and otherwise returns nil.
func (m *mirror) source(target string) fs.FileInfo {
	if target != filepath.Clean(target) || !Within(target, m.project) || Within(target, m.hidden...) {
		return nil
	}
	if info, err := os.Lstat(target); err == nil && info.Mode().Type() != fs.ModeSymlink {
		return info
	}
	return nil
}
