package confine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// An overlay copies a file when it is first changed. The copy is another file, so whatever knew the
// first one loses track of it: a memory map, a watcher, an inode's number, a working folder. And the
// kernel's overlay cannot rename a folder that it has not made. None of that befalls what is copied
// before code knows it. So the files that a document names are copied at the start, and under Landlock
// so are those that it opens, examines or watches, as far as an allowance goes.

// allowance bounds what a workspace copies without need, to about 20 ms of work.
type allowance struct {
	files int
	bytes int64
}

var earlyAllowance = allowance{files: 256, bytes: 16 << 20}

// covers takes a file, or all that is in a folder, off the allowance, and reports whether it sufficed.
func (a *allowance) covers(path string) bool {
	info := lstat(path)
	a.files, a.bytes = a.files-1, a.bytes-info.Size
	if a.files < 0 || a.bytes < 0 {
		return false
	}
	if info.Mode&unix.S_IFMT != unix.S_IFDIR {
		return info.Nlink == 1 // a copy would part it from its other names
	}
	folder, err := os.Open(path)
	if err != nil {
		return false
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(a.files + 1)
	for _, name := range names {
		if !a.covers(path + "/" + name) {
			return false
		}
	}
	return true
}

// copyNamed starts at the project, since the way there may have no mount points yet.
func (f *fileSystem) copyNamed(paths []string) {
	for _, path := range paths {
		n := f.child(&node{path: filepath.Dir(f.project)}, filepath.Base(f.project))
		for name := range strings.SplitSeq(strings.TrimPrefix(path, f.project+"/"), "/") {
			n = f.child(n, name)
		}
		f.copyEarly(n)
	}
	f.replaced = nil // no process has known them
}

// copyEarly copies a file or a whole folder of the project. What it leaves is copied when it is changed.
func (f *fileSystem) copyEarly(n *node) {
	left := f.allowance
	if n.lower == "" || n.name == "" || n.volume.source != f.project || f.watched[n.parent.path] || f.opened[n.lower] || !left.covers(n.lower) {
		return
	}
	f.allowance = left
	if f.copyUpAll(n) == nil && n.isFolder() && f.mounted {
		_ = unix.Lsetxattr(n.upper(), "user.overlay.opaque", []byte("y"), 0) // without it, only a rename fails
	}
}

// copyAtFirstSight passes over modules, of which Python's imports look at thousands.
func (f *fileSystem) copyAtFirstSight(n *node) {
	if n.kind == unix.S_IFREG && !slices.Contains([]string{".py", ".pyc", ".so"}, filepath.Ext(n.path)) {
		f.copyEarly(n)
	}
}
