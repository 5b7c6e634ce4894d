package confine

import (
	"cmp"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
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
func (c *call) copyUp(n *node, withContent bool) error {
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
	if err := c.copyUp(n.parent, true); err != nil || n.kind == 0 {
		return err
	}
	// Code may have made the folder read-only, which must not stop it from changing what is there.
	name, folder := "."+n.name, "."+n.parent.name
	if info, err := o.root.Stat(folder); err == nil && info.Mode()&0o200 == 0 && o.root.Chmod(folder, info.Mode()|0o200) == nil {
		defer func() { _ = o.root.Chmod(folder, info.Mode()) }() // it has just succeeded
	}
	if err := o.copy(name, n, withContent); err != nil {
		_ = o.root.Remove(name)
		return err
	}
	n.inUpper = true
	if !n.isFolder() {
		c.replaceDescriptors(n)
		o.lower[n.name], n.lower, n.real, n.direct = "", "", n.upper(), false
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
		mode |= 0o700 // the checkout may be read-only
	}
	return cmp.Or(o.root.Chmod(name, mode), o.root.Chtimes(name, time.Time{}, info.ModTime()))
}

// copyUpAll leaves nothing of a node in the lower folder, so that the kernel can move it.
func (c *call) copyUpAll(n *node) error {
	if n.name == "" {
		return unix.EBUSY // a mount
	}
	c.inputs.add(n, Read)
	if err := c.copyUp(n, true); err != nil || !n.isMerged() {
		return err
	}
	c.inputs.add(n, Listed)
	for _, entry := range c.files().entries(n) {
		if err := c.copyUpAll(entry); err != nil {
			return err
		}
	}
	n.volume.overlay.lower[n.name], n.lower = "", ""
	return nil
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
func (c *call) removeLower(n *node, asFolder bool) error {
	switch {
	case n.isFolder() && !asFolder:
		return unix.EISDIR
	case asFolder && !n.isFolder():
		return unix.ENOTDIR
	case asFolder && len(c.files().entries(n)) > 0:
		return unix.ENOTEMPTY
	}
	o := n.volume.overlay
	err := cmp.Or(c.copyUp(n.parent, true), unix.Access(n.parent.upper(), unix.W_OK))
	if err == nil && n.inUpper {
		err = o.root.Remove("." + n.name)
	}
	if err != nil {
		return err
	}
	o.lower[n.name] = ""
	return o.root.Chtimes("."+n.parent.name, time.Time{}, time.Now())
}

// replaceDescriptors has the processes that are reading a lower file go on in its copy, so that
// they see what is written. Each does so before its next system call.
func (c *call) replaceDescriptors(n *node) {
	f, own := c.files(), c.task.workspace
	if !f.opened[n.lower] {
		return
	}
	for _, pid := range numberedEntries("/proc") {
		if c.workspaceOf(pid) != own || !slices.Contains(slices.Collect(maps.Values(openFiles(pid))), n.lower) {
			continue
		}
		if c.threads[pid] == nil {
			own.note(Distorted, "it changed "+filepath.Base(n.path)+" while the process of another block was reading it, which the sandbox cannot show to that one here")
			continue
		}
		if f.copies[n.lower] == nil {
			copied, err := n.volume.overlay.root.OpenFile("."+n.name, unix.O_PATH, 0)
			if err != nil {
				return // code has removed it already
			}
			f.copies[n.lower], f.closers = copied, append(f.closers, copied)
		}
		for _, thread := range c.interrupt(pid, c.thread) {
			thread.stale = true
		}
	}
}

// openFiles returns the real paths of a process's descriptors.
func openFiles(pid int) map[int]string {
	files := map[int]string{}
	for _, descriptor := range numberedEntries(procPath(pid, "fd")) {
		files[descriptor], _ = os.Readlink(descriptorLink(pid, descriptor)) // it may have been closed
	}
	return files
}

func (c *call) reopenCopied() {
	f, id := c.files(), c.thread.id
	f.mu.Lock()
	defer f.mu.Unlock()
	c.thread.stale = false
	for descriptor, real := range openFiles(id) {
		copied := f.copies[real]
		if copied == nil {
			continue
		}
		path, _ := os.Readlink(ownLink(int(copied.Fd())))
		flags, _ := strconv.ParseUint(descriptorInfo(id, descriptor, "flags"), 8, 64)
		position, _ := strconv.ParseUint(descriptorInfo(id, descriptor, "pos"), 10, 64)
		opened, err := c.inject(unix.SYS_OPENAT, 0, c.seal([]byte(path)), flags|unix.O_CLOEXEC|unix.O_NONBLOCK)
		if err != nil {
			continue // the copy has been removed, and with it any change
		}
		_, _ = c.inject(unix.SYS_LSEEK, uint64(opened), position, unix.SEEK_SET) // none of these can fail
		if lock := descriptorInfo(id, descriptor, "lock"); strings.Contains(lock, "FLOCK") {
			kind := uint64(unix.LOCK_SH)
			if strings.Contains(lock, "WRITE") {
				kind = unix.LOCK_EX
			}
			_, _ = c.inject(unix.SYS_FLOCK, uint64(opened), kind|unix.LOCK_NB) // unless another process came first
		}
		_, _ = c.inject(unix.SYS_DUP3, uint64(opened), uint64(descriptor), flags&unix.O_CLOEXEC)
		_, _ = c.inject(unix.SYS_CLOSE, uint64(opened))
	}
}

func ownLink(descriptor int) string { return "/proc/self/fd/" + strconv.Itoa(descriptor) }
