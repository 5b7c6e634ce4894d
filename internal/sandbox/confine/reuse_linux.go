package confine

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// Making and destroying namespaces takes longer than a small document does. So they serve another
// workspace if the last one can be shown to have left nothing in them:
//
//   - No process is left, and no packet has crossed the loopback interface, so no port lingers.
//   - Nothing was written in an overlay, whose upper folder must not be changed while it is mounted.
//   - The other folders hold what they began with, once what was added has been removed.
//
// The first process then makes a new IPC namespace, and starts the process ids again. Code can change
// nothing else there, since it cannot mount or configure the network. On any doubt they are destroyed.

// lastPID is the setting from which the writer's own PID namespace counts on.
const lastPID = "/proc/sys/kernel/ns_last_pid"

var errChanged = errors.New("it has been changed")

// pristine is how namespaces were before any code ran.
type pristine struct {
	traffic []byte
	folders []pristineFolder
}

type pristineFolder struct {
	path      string
	removable bool // what was added may be removed
	files     map[string]fileState
}

// fileState is what code could change about a file, but for a folder's entries and times.
type fileState struct {
	inode        uint64
	mode         uint32
	owner, group uint32
	attributes   string // their names
	changed      unix.Timespec
}

// renewalScript ends the script of a first process. It renews the namespaces for each byte that it is sent.
func renewalScript(steps *script, orders, counter *os.File) {
	start := len(*steps)
	steps.add("read", unix.SYS_READ, orders, []byte{0}, 1)
	steps.add("unshare", unix.SYS_UNSHARE, unix.CLONE_NEWIPC)
	steps.add("pwrite", unix.SYS_PWRITE64, counter, "1", 1, 0, 0)
	steps.add("write", unix.SYS_WRITE, orders, []byte{0}, 1)
	steps.add("going back", goTo, start)
}

// describe returns nil if it cannot.
func (n *namespaces) describe(view *View) *pristine {
	p := &pristine{traffic: n.traffic(), folders: []pristineFolder{
		{path: procPath(n.first.pid, "root/dev/pts")},
		{path: procPath(n.first.pid, "root/dev/shm"), removable: true},
	}}
	for _, part := range Folders() {
		isUpper := part == Written || part == Layers || part == Home && view.Home != ""
		p.folders = append(p.folders, pristineFolder{path: view.Outside(part), removable: !isUpper})
	}
	for i, folder := range p.folders {
		files := map[string]fileState{}
		err := filepath.WalkDir(folder.path, func(path string, _ fs.DirEntry, err error) error {
			files[path] = stateOf(path)
			return err
		})
		if err != nil || p.traffic == nil {
			return nil
		}
		p.folders[i].files = files
	}
	return p
}

func (n *namespaces) traffic() []byte {
	counts, _ := os.ReadFile(procPath(n.first.pid, "net/dev")) // without them, nothing is reused
	return counts
}

// stateOf returns the zero value for a file that is missing.
func stateOf(path string) fileState {
	info := lstat(path)
	state := fileState{inode: info.Ino, mode: info.Mode, owner: info.Uid, group: info.Gid}
	if info.Mode&unix.S_IFMT != unix.S_IFDIR {
		state.changed = info.Ctim
		return state
	}
	names := make([]byte, 256)
	size, err := unix.Llistxattr(path, names)
	state.attributes = fmt.Sprint(string(names[:max(size, 0)]), err)
	return state
}

// renew reports whether the namespaces are as good as new.
func (n *namespaces) renew() bool {
	// Process ids rise, as the listing does, so a process cannot slip past it by forking.
	if n.pristine == nil || !slices.Equal(numberedEntries(procPath(n.first.pid, "root/proc")), []int{1}) || !bytes.Equal(n.traffic(), n.pristine.traffic) {
		return false
	}
	for _, folder := range n.pristine.folders {
		if folder.restore() != nil {
			return false
		}
	}
	_, _ = n.orders.Write([]byte{0}) // if that fails, so does the read
	_, err := n.orders.Read([]byte{0})
	return err == nil
}

func (f *pristineFolder) restore() error {
	found := 0
	err := filepath.WalkDir(f.path, func(path string, entry fs.DirEntry, err error) error {
		switch state, known := f.files[path]; {
		case err != nil:
			return err
		case known && state == stateOf(path):
			found++
			return nil
		case known || !f.removable:
			return errChanged
		}
		if err := RemoveTree(path); err != nil || !entry.IsDir() {
			return err
		}
		return fs.SkipDir
	})
	if err == nil && found < len(f.files) {
		return errChanged
	}
	return err
}
