package confine

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// followReplaced deals with the processes that knew the lower files which a call has replaced. Those that
// have one open, or work in it, go on in its copy before their next system call. A memory map cannot.
func (c *call) followReplaced() {
	f, own := c.files(), c.task.workspace
	replaced := slices.DeleteFunc(f.replaced, func(n node) bool { return !n.isFolder() && !f.opened[n.lower] })
	f.replaced = nil
	if len(replaced) == 0 {
		return
	}
	for _, pid := range numberedEntries("/proc") {
		if c.workspaceOf(pid) != own {
			continue
		}
		held, mapped := slices.Collect(maps.Values(openFiles(pid))), sharedMaps(pid)
		for _, n := range replaced {
			switch {
			case slices.ContainsFunc(mapped, func(m memoryMap) bool { return m.path == n.lower }):
				own.note(Distorted, staleMap(n.path))
			case !slices.Contains(held, n.lower):
			case c.threads[pid] == nil:
				own.note(Distorted, "it changed "+filepath.Base(n.path)+" while the process of another block was using it, which the sandbox cannot show to that one here")
			default:
				c.moveToCopy(pid, &n)
			}
		}
	}
}

func (c *call) moveToCopy(pid int, n *node) {
	f := c.files()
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

// openFiles returns the real paths of a process's descriptors and of its working folder.
func openFiles(pid int) map[int]string {
	files := map[int]string{}
	for _, descriptor := range append(numberedEntries(procPath(pid, "fd")), unix.AT_FDCWD) {
		files[descriptor], _ = os.Readlink(descriptorLink(pid, descriptor)) // it may have been closed
	}
	return files
}

func (c *call) reopenCopied() {
	f := c.files()
	f.mu.Lock()
	defer f.mu.Unlock()
	c.thread.stale = false
	for descriptor, real := range openFiles(c.thread.id) {
		if copied := f.copies[real]; copied != nil {
			path, _ := os.Readlink(ownLink(int(copied.Fd())))
			c.reopen(descriptor, c.seal([]byte(path)))
		}
	}
}

// reopen gives up if the copy has been removed, and with it any change.
func (c *call) reopen(descriptor int, path uint64) {
	if descriptor == unix.AT_FDCWD {
		_, _ = c.inject(unix.SYS_CHDIR, path)
		return
	}
	id := c.thread.id
	flags, _ := strconv.ParseUint(descriptorInfo(id, descriptor, "flags"), 8, 64)
	position, _ := strconv.ParseUint(descriptorInfo(id, descriptor, "pos"), 10, 64)
	opened, err := c.inject(unix.SYS_OPENAT, 0, path, flags|unix.O_CLOEXEC|unix.O_NONBLOCK)
	if err != nil {
		return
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

func ownLink(descriptor int) string { return "/proc/self/fd/" + strconv.Itoa(descriptor) }

// memoryMap is part of a file in a process's memory.
type memoryMap struct {
	start, end, offset int64
	path               string
}

// sharedMaps returns the read-only maps that are meant to show a file's changes.
func sharedMaps(pid int) (found []memoryMap) {
	text, _ := os.ReadFile(procPath(pid, "maps")) // it may have ended
	for line := range bytes.Lines(text) {
		var m memoryMap
		if slash := bytes.IndexByte(line, '/'); slash > 0 && bytes.Contains(line[:slash], []byte(" r--s ")) {
			_, _ = fmt.Sscanf(string(line), "%x-%x r--s %x", &m.start, &m.end, &m.offset)
			m.path = strings.TrimSuffix(string(line[slash:]), "\n")
			found = append(found, m)
		}
	}
	return found
}

func staleMap(path string) string {
	return "it changed " + filepath.Base(path) + ", a file of the checkout, which the sandbox cannot show in a memory map that was made before; map a copy"
}
