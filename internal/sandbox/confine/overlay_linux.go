package confine

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"nbcheck/internal/disk"
)

// overlay does what the kernel's overlay file system does. Code reads the lower folder's own files,
// which Landlock keeps read-only. A file is copied to the upper folder before it is changed, and
// its lower one is then masked. So a workspace costs the same however large the project is.
//
// Confined code can change the upper folder at any time, so it is written only through an os.Root.
type overlay struct {
	root  *os.Root          // the upper folder
	lower map[string]string // by name: the file in place of the lower one, or "" for none
}

func (s *supervisor) newOverlay(view *View, m mount) (*overlay, error) {
	own, err := os.OpenRoot(view.Dir)
	if err != nil {
		return nil, err
	}
	defer own.Close()
	upper, _ := disk.Within(view.Dir, m.upper)
	if err := own.MkdirAll(upper, 0o755); err != nil {
		return nil, err
	}
	o := &overlay{lower: map[string]string{}}
	if o.root, err = own.OpenRoot(upper); err != nil {
		return nil, err
	}
	for _, path := range slices.Concat(s.Hidden, view.Hidden) {
		if name, found := strings.CutPrefix(path, m.source+"/"); found {
			o.lower["/"+name] = ""
			if _, substituted := s.Substitutes[path]; substituted {
				o.lower["/"+name] = s.mask(path)
			}
		}
	}
	return o, o.resemble(".", m.source)
}

// find fills in where a node is.
func (o *overlay) find(f *fileSystem, n *node) {
	upper, top := n.volume.upper+n.name, n.name == ""
	if top || n.parent.inUpper {
		n.kind = kindOf(upper)
	}
	n.real, n.inUpper = upper, n.kind != 0
	if !top && n.parent.lower == "" {
		return
	}
	lower, replaced := o.lower[n.name]
	if !replaced {
		lower = n.source()
	}
	if lower == "" {
		return
	}
	switch kind := f.fixed(lower).kind; {
	case kind == 0:
	case !n.inUpper || n.isFolder() && kind == unix.S_IFDIR:
		n.real, n.lower, n.kind = lower, lower, kind
	default: // a file has been renamed over it
		o.lower[n.name] = ""
	}
}

// upper is where a node is changed.
func (n *node) upper() string {
	if n.volume.overlay == nil {
		return n.real
	}
	return n.volume.upper + n.name
}

func (n *node) isMerged() bool { return n.inUpper && n.lower != "" }

// copyUp makes a node changeable at its upper path, or lets it be created there.
func (f *fileSystem) copyUp(n *node, withContent bool) error {
	o := n.volume.overlay
	switch {
	case o == nil && !n.volume.writable:
		return unix.EROFS
	case o == nil || n.inUpper:
		return nil
	case n.isFolder() && kindOf(n.upper()) != 0: // it was on the way to the call's other file too
		n.inUpper = true
		return nil
	}
	if err := f.copyUp(n.parent, true); err != nil || n.kind == 0 {
		return err
	}
	name, folder := "."+n.name, "."+n.parent.name
	info, err := o.root.Stat(folder)
	if err != nil {
		return err
	}
	defer func() { _ = o.root.Chtimes(folder, time.Time{}, info.ModTime()) }() // to code, the folder has not changed
	// Code may have made the folder read-only, which must not stop it from changing what is there.
	if info.Mode()&0o200 == 0 && o.root.Chmod(folder, info.Mode()|0o200) == nil {
		defer func() { _ = o.root.Chmod(folder, info.Mode()) }() // it has just succeeded
	}
	if err := o.copy(name, n, withContent); err != nil {
		_ = o.root.Remove(name)
		return err
	}
	n.inUpper = true
	if !n.isFolder() {
		f.replaced = append(f.replaced, *n)
		f.mask(n)
		n.real, n.direct = n.upper(), false
	}
	return nil
}

func (o *overlay) copy(name string, n *node, withContent bool) error {
	switch n.kind {
	case unix.S_IFDIR:
		return cmp.Or(o.root.Mkdir(name, 0o700), o.resemble(name, n.lower))
	case unix.S_IFLNK:
		target, err := os.Readlink(n.lower)
		return cmp.Or(err, o.root.Symlink(target, name))
	case unix.S_IFREG:
	default:
		return unix.EACCES
	}
	// No link is followed, so that this opens what has been checked.
	descriptor, err := unix.Openat2(unix.AT_FDCWD, n.lower, &unix.OpenHow{Flags: unix.O_RDONLY | unix.O_CLOEXEC | unix.O_NONBLOCK, Resolve: unix.RESOLVE_NO_SYMLINKS})
	if err != nil {
		return err
	}
	from := os.NewFile(uintptr(descriptor), n.lower)
	defer from.Close()
	to, err := o.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if withContent {
		_, err = io.Copy(to, from) // a reflink, where the file system has them
	}
	return cmp.Or(err, to.Close(), o.resemble(name, n.lower))
}

// resemble gives a copy its source's mode and time. The time keeps Python's bytecode valid.
func (o *overlay) resemble(name, source string) error {
	info, err := os.Lstat(source)
	if err != nil {
		return err
	}
	mode := info.Mode().Perm()
	if info.IsDir() {
		mode = info.Mode() | 0o700 // the checkout may be read-only
	}
	return cmp.Or(o.root.Chmod(name, mode), o.root.Chtimes(name, time.Time{}, info.ModTime()))
}

// copyUpAll leaves nothing of a node in the lower folder, so that the kernel can move it.
func (f *fileSystem) copyUpAll(n *node) error {
	if n.name == "" {
		return unix.EBUSY // a mount
	}
	if err := f.copyUp(n, true); err != nil || !n.isMerged() {
		return err
	}
	for _, entry := range f.entries(n) {
		if err := f.copyUpAll(entry); err != nil {
			return err
		}
	}
	f.replaced = append(f.replaced, *n)
	f.mask(n)
	return nil
}

// mask takes a node's lower file out of the overlay.
func (f *fileSystem) mask(n *node) {
	if f.watched[n.parent.path] && !n.isFolder() {
		f.view.note(Distorted, "the sandbox cannot show a watcher of its folder what became of "+filepath.Base(n.path)+", a file of the checkout, for want of user namespaces")
	}
	n.volume.overlay.lower[n.name], n.lower = "", ""
}

// entries returns what a folder of an overlay holds.
func (f *fileSystem) entries(folder *node) (nodes []*node) {
	names := namesIn(folder.lower)
	if folder.inUpper {
		names = append(names, namesIn(folder.upper())...)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if n := f.child(folder, name); n.kind != 0 {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// removeLower removes a node that has a lower file.
func (f *fileSystem) removeLower(n *node, asFolder bool) error {
	switch {
	case n.isFolder() && !asFolder:
		return unix.EISDIR
	case asFolder && !n.isFolder():
		return unix.ENOTDIR
	case asFolder && len(f.entries(n)) > 0:
		return unix.ENOTEMPTY
	}
	o := n.volume.overlay
	err := cmp.Or(f.copyUp(n.parent, true), unix.Access(n.parent.upper(), unix.W_OK))
	if err == nil && n.inUpper {
		err = o.root.Remove("." + n.name)
	}
	if err != nil {
		return err
	}
	f.mask(n)
	return o.root.Chtimes("."+n.parent.name, time.Time{}, time.Now())
}
