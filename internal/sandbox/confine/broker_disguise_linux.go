package confine

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Most calls follow a mirror's stand-ins, and cannot tell them from files. The broker answers the
// few that could, as if each stand-in were its source: a walk then sees the checkout's own tree, and
// costs nothing for the folders that it does not enter.

// examine answers lstat and its kin.
func (t *trapped) examine(call pathCall, path string) error {
	like, err := t.workspace.mirror.likeness(path, fewEntries)
	if like != "" && Within(like, t.workspace.mirror.drafts) && t.opensFoldersUnseen() {
		like, err = t.workspace.mirror.likeness(path, unlimited)
	}
	if like == "" || err != nil {
		return orProceed(err)
	}
	if uintptr(t.call) == unix.SYS_STATX {
		var info unix.Statx_t
		if err := unix.Statx(unix.AT_FDCWD, like, t.number(call.flags), t.number(call.flags+1), &info); err != nil {
			return err
		}
		return t.store(call.value, raw(info))
	}
	var info unix.Stat_t
	if err := unix.Lstat(like, &info); err != nil {
		return err
	}
	return t.store(call.value, raw(info))
}

// opensFoldersUnseen reports whether the caller may be a Python before 3.12.3, whose rmtree and fwalk
// open a folder with no flag by which the filter could tell it from a file. It must be real by then.
func (t *trapped) opensFoldersUnseen() bool {
	program, _ := os.Readlink(procPath(t.pid(), "exe"))
	return slices.Contains([]string{"python3.9", "python3.10", "python3.11", "python3.12"}, filepath.Base(program))
}

func (t *trapped) readLink(path string) error {
	like, err := t.workspace.mirror.likeness(path, fewEntries)
	if like != "" {
		return unix.EINVAL // it is no link
	}
	return orProceed(err)
}

// openUnfollowed answers an open for reading that would refuse a link.
func (t *trapped) openUnfollowed(path string, flags int) (int, error) {
	m := t.workspace.mirror
	like, err := m.likeness(path, unlimited)
	if like == "" || err != nil {
		if err == nil && flags&unix.O_DIRECTORY == 0 { // as tar does, which fails if a folder changes while it reads
			err = m.reachSubfolders(path)
		}
		return 0, orProceed(err)
	}
	if info, err := os.Lstat(like); err != nil || !info.Mode().IsRegular() || flags&unix.O_DIRECTORY != 0 {
		return 0, errProceed
	}
	file, err := openSource(like)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return t.lend(int(file.Fd()), none, flags&unix.O_CLOEXEC != 0)
}

// list answers getdents. The broker cannot move the caller's position in a folder, so it reads
// through a descriptor of its own, which then takes the place of the caller's.
func (t *trapped) list(call pathCall) (int, error) {
	m, theirs := t.workspace.mirror, t.number(call.path.folder)
	if path, _ := os.Readlink(t.descriptorPath(theirs)); m == nil || !Within(path, m.dir) {
		return 0, errProceed
	}
	position, _ := strconv.ParseInt(t.descriptorInfo(theirs, "pos"), 10, 64)
	flags, _ := strconv.ParseInt(t.descriptorInfo(theirs, "flags"), 8, 64)
	const mostBytes = 64 << 10
	entries := make([]byte, min(uint32(t.args[call.value+1]), mostBytes))
	err := t.onWritable(t.descriptorPath(theirs), 0, func(path string) error {
		folder, err := unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		if err != nil {
			return errProceed
		}
		defer unix.Close(folder)
		if entries, err = t.readEntries(folder, position, entries); err != nil || len(entries) == 0 {
			return err
		}
		t.disguise(folder, entries)
		if err = t.store(call.value, entries); err == nil {
			_, err = t.lend(folder, theirs, flags&unix.O_CLOEXEC != 0)
		}
		return err
	})
	return len(entries), err
}

// readEntries makes the caller's own call, which may be getdents64 or its forerunner.
func (t *trapped) readEntries(folder int, position int64, buffer []byte) ([]byte, error) {
	if _, err := unix.Seek(folder, position, unix.SEEK_SET); err != nil {
		return nil, err
	}
	size, _, errno := unix.Syscall(uintptr(t.call), uintptr(folder), uintptr(unsafe.Pointer(unsafe.SliceData(buffer))), uintptr(len(buffer)))
	if errno != 0 {
		return nil, errno
	}
	return buffer[:size], nil
}

// disguise gives each stand-in among a folder's entries the type of its source.
func (t *trapped) disguise(folder int, entries []byte) {
	const lengthAt, headerSize, typeShift = 16, 18, 12
	target := make([]byte, unix.PathMax)
	for len(entries) > 0 {
		entry := entries[:binary.NativeEndian.Uint16(entries[lengthAt:])]
		entries = entries[len(entry):]
		kind, name := &entry[headerSize], entry[headerSize+1:]
		if uintptr(t.call) != unix.SYS_GETDENTS64 {
			kind, name = &entry[len(entry)-1], entry[headerSize:]
		}
		if *kind != unix.DT_LNK {
			continue
		}
		size, err := unix.Readlinkat(folder, beforeNUL(name), target)
		if err != nil { // it has just been replaced
			*kind = unix.DT_UNKNOWN
		} else if info := t.workspace.mirror.source(string(target[:size])); info != nil {
			*kind = byte(info.Sys().(*syscall.Stat_t).Mode >> typeShift)
		}
	}
}
