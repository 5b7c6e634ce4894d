package confine

import (
	"cmp"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// none stands for an argument that a system call does not have.
const none = -1

// pathCall says what a system call does to a file, and which of its arguments are which.
type pathCall struct {
	action       action
	path, to     pathArg
	flags, value int
}

// pathArg is the positions of a folder's descriptor and of a path that starts there.
type pathArg struct{ folder, name int }

type action int

const (
	opens action = iota
	enters
	lists
	examines // without following a link
	readsLink
	creates
	removes
	renames
	links
	truncates
	setsMode
	setsTimes
)

func pathCalls() map[uintptr]pathCall {
	calls := ownPathCalls()
	first, second := pathArg{0, 1}, pathArg{2, 3}
	calls[unix.SYS_OPENAT] = pathCall{action: opens, path: first, flags: 2, value: 3}
	calls[unix.SYS_CHDIR] = pathCall{action: enters, path: pathArg{none, 0}}
	calls[unix.SYS_STATX] = pathCall{action: examines, path: first, flags: 2, value: 4}
	calls[unix.SYS_GETDENTS64] = pathCall{action: lists, path: pathArg{0, none}, value: 1}
	calls[unix.SYS_READLINKAT] = pathCall{action: readsLink, path: first}
	calls[unix.SYS_MKDIRAT] = pathCall{action: creates, path: first}
	calls[unix.SYS_MKNODAT] = pathCall{action: creates, path: first}
	calls[unix.SYS_SYMLINKAT] = pathCall{action: creates, path: pathArg{1, 2}}
	calls[unix.SYS_UNLINKAT] = pathCall{action: removes, path: first}
	calls[unix.SYS_RENAMEAT] = pathCall{action: renames, path: first, to: second}
	calls[unix.SYS_RENAMEAT2] = calls[unix.SYS_RENAMEAT]
	calls[unix.SYS_LINKAT] = pathCall{action: links, path: first, to: second}
	calls[unix.SYS_TRUNCATE] = pathCall{action: truncates, path: pathArg{none, 0}, flags: none, value: 1}
	calls[unix.SYS_FCHMOD] = pathCall{action: setsMode, path: pathArg{0, none}, flags: none, value: 1}
	calls[unix.SYS_FCHMODAT] = pathCall{action: setsMode, path: first, flags: none, value: 2}
	calls[unix.SYS_FCHMODAT2] = pathCall{action: setsMode, path: first, flags: 3, value: 2}
	calls[unix.SYS_UTIMENSAT] = pathCall{action: setsTimes, path: first, flags: 3, value: 2}
	return calls
}

// onPath readies the workspace's copy of the project for a call, and carries out the calls that Landlock
// would wrongly allow or deny.
func (t *trapped) onPath(call pathCall) (int, error) {
	if call.action == lists {
		return t.list(call)
	}
	m, path := t.workspace.mirror, t.path(call.path)
	if t.writes(call) {
		m.touch()
	}
	if result, err := t.onSharedMemory(call, filepath.Clean(path)); err != errProceed {
		return result, err
	}
	if m != nil && t.writes(call) {
		t.recordStray(call, path)
	}
	var err error
	switch call.action {
	case opens:
		return t.open(call, path)
	case examines:
		return 0, t.examine(call, path)
	case readsLink:
		return 0, t.readLink(path)
	case creates:
		err = m.reach(folderOf(path))
	case enters, removes:
		err = m.reach(path)
	case renames:
		err = m.beforeRename(path, t.path(call.to))
	case links:
		err = m.beforeLink(path, t.path(call.to))
	case truncates, setsMode, setsTimes:
		if err = m.own(path, true); err == nil {
			return 0, t.setMetadata(call)
		}
	}
	return 0, orProceed(err)
}

// folderOf is filepath.Dir without the cleaning.
func folderOf(path string) string {
	folder, _ := filepath.Split(strings.TrimRight(path, "/"))
	return folder
}

func (m *mirror) beforeRename(from, to string) error {
	if err := cmp.Or(m.own(from, true), m.reach(to)); err != nil || m == nil || Within(resolved(folderOf(to)), m.dir) {
		return err
	}
	return m.ownAll(from)
}

// beforeLink refuses to link a read-only stand-in, such as one of git's objects. A copy has another
// inode than lstat has told, for which `git clone` stops; refused, it copies the file itself.
func (m *mirror) beforeLink(from, to string) error {
	like, _ := m.likeness(from, unlimited) // own reports a failure
	if info, err := os.Lstat(like); err == nil && info.Mode()&0o222 == 0 {
		return unix.EXDEV
	}
	return cmp.Or(m.own(from, true), m.reach(to))
}

// recordStray notes a write that a private /tmp or an overlay on the project would have taken.
func (t *trapped) recordStray(call pathCall, path string) {
	record := func(path string, creates bool) {
		if path = filepath.Clean(path); Within(path, t.workspace.mirror.project) && !strings.Contains(path, "__pycache__") ||
			creates && slices.Contains([]string{"/tmp", "/var/tmp", "/dev/shm"}, filepath.Dir(path)) {
			t.workspace.record(path, Strayed, StrayedTo(path))
		}
	}
	record(path, call.action == creates || call.action == opens && t.openFlags(call)&unix.O_CREAT != 0)
	if call.action == renames || call.action == links {
		record(t.path(call.to), true)
	}
}

func orProceed(err error) error {
	if err == nil {
		return errProceed
	}
	return err
}

func (t *trapped) written(arg pathArg) (folder int, name string) {
	if folder = unix.AT_FDCWD; arg.folder != none {
		folder = t.number(arg.folder)
	}
	if arg.name != none {
		name = beforeNUL(t.memory(arg.name, unix.PathMax))
	}
	return folder, name
}

// path makes an argument absolute. It is not cleaned, since where ".." leads depends on links.
func (t *trapped) path(arg pathArg) string {
	folder, name := t.written(arg)
	if filepath.IsAbs(name) {
		return name
	}
	start, _ := os.Readlink(t.descriptorPath(folder)) // a relative path then matches nothing
	if name == "" {
		return start
	}
	return start + "/" + name
}

// asCaller returns a path that leads the broker to the file which the caller means.
func (t *trapped) asCaller(folder int, name string) string {
	if rest, found := strings.CutPrefix(name, "/proc/self/"); found {
		return procPath(t.pid(), rest)
	}
	if filepath.IsAbs(name) {
		return name
	}
	if name == "" {
		return t.descriptorPath(folder)
	}
	return t.descriptorPath(folder) + "/" + name
}

func (t *trapped) setMetadata(call pathCall) error {
	folder, name := t.written(call.path)
	flags := 0
	if call.flags != none && t.number(call.flags)&unix.AT_SYMLINK_NOFOLLOW != 0 && name != "" {
		flags = unix.O_NOFOLLOW
	}
	if name == "" && folder == unix.AT_FDCWD {
		return unix.ENOENT
	}
	return t.onWritable(t.asCaller(folder, name), flags, func(path string) error {
		switch {
		case call.action == truncates:
			return unix.Truncate(path, int64(t.args[call.value]))
		case call.action == setsMode:
			return unix.Chmod(path, uint32(t.args[call.value])&^(unix.S_ISUID|unix.S_ISGID))
		case t.args[call.value] == 0:
			return unix.UtimesNanoAt(unix.AT_FDCWD, path, nil, 0)
		}
		times := make([]unix.Timespec, 2)
		if _, err := binary.Decode(t.memory(call.value, binary.Size(times)), binary.NativeEndian, times); err != nil {
			return unix.EFAULT
		}
		return unix.UtimesNanoAt(unix.AT_FDCWD, path, times, 0)
	})
}

func (t *trapped) openFlags(call pathCall) int {
	if call.flags == none {
		return unix.O_CREAT | unix.O_WRONLY | unix.O_TRUNC
	}
	return t.number(call.flags)
}

func (t *trapped) writes(call pathCall) bool {
	if call.action == opens {
		return t.openFlags(call)&(unix.O_ACCMODE|unix.O_CREAT) != 0
	}
	return call.action != enters && call.action != examines && call.action != readsLink
}

func (t *trapped) open(call pathCall, path string) (int, error) {
	flags, m := t.openFlags(call), t.workspace.mirror
	closeOnExec, clean := flags&unix.O_CLOEXEC != 0, filepath.Clean(path)
	switch terminal, isTerminal := strings.CutPrefix(clean, "/dev/pts/"); {
	case isTerminal && t.holdsTerminal(terminal):
		return t.openFor(clean, flags&(unix.O_ACCMODE|unix.O_NONBLOCK), 0, closeOnExec)
	case clean == "/etc/hosts" && t.workspace.hosts != "" && flags&unix.O_ACCMODE == unix.O_RDONLY:
		return t.openFor(t.workspace.hosts, unix.O_RDONLY, 0, closeOnExec)
	case t.writes(call), flags&(unix.O_PATH|unix.O_NOFOLLOW) == unix.O_PATH|unix.O_NOFOLLOW: // the C library's lchmod
		return 0, orProceed(m.own(path, flags&unix.O_TRUNC == 0 || flags&unix.O_EXCL != 0))
	case flags&unix.O_NOFOLLOW != 0:
		return t.openUnfollowed(path, flags)
	case flags&walkerFlags != 0:
		return 0, orProceed(m.reach(path))
	}
	return 0, errProceed
}

func (t *trapped) openFor(path string, flags int, mode uint32, closeOnExec bool) (int, error) {
	descriptor, err := unix.Open(path, flags|unix.O_CLOEXEC|unix.O_NOCTTY|unix.O_NOFOLLOW, mode)
	if err != nil {
		return 0, err
	}
	return t.give(descriptor, none, closeOnExec)
}

// holdsTerminal reports whether the caller has the other end of a pseudo-terminal, as a kernel does
// that runs a `!command`. A rule for /dev/pts would open the user's terminals too.
func (t *trapped) holdsTerminal(number string) bool {
	return slices.ContainsFunc(numberedEntries(procPath(t.pid(), "fd")), func(descriptor int) bool {
		return t.descriptorInfo(descriptor, "tty-index") == number
	})
}

// onSharedMemory keeps the workspace's semaphores and shared memory, which multiprocessing needs, in a
// folder of its own. A rule for /dev/shm would open other programs' memory too.
func (t *trapped) onSharedMemory(call pathCall, path string) (int, error) {
	const shared = "/dev/shm"
	if filepath.Dir(path) != shared {
		return 0, errProceed
	}
	folder := t.workspace.Outside(Shared) // only the broker writes here, so it holds only regular files
	_ = os.Mkdir(folder, 0o700)           // the call itself reports a failure
	path = filepath.Join(folder, filepath.Base(path))
	switch flags := t.openFlags(call); {
	case call.action == opens && flags&unix.O_ACCMODE != unix.O_WRONLY:
		return t.openFor(path, flags&(unix.O_ACCMODE|unix.O_CREAT|unix.O_EXCL|unix.O_TRUNC), 0o600, flags&unix.O_CLOEXEC != 0)
	case call.action == removes:
		return 0, unix.Unlink(path)
	case call.action == links:
		if to := filepath.Clean(t.path(call.to)); filepath.Dir(to) == shared {
			return 0, unix.Link(path, filepath.Join(folder, filepath.Base(to)))
		}
	}
	return 0, errProceed
}
