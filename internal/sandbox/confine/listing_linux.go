package confine

import (
	"cmp"
	"encoding/binary"
	"io/fs"
	"math"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// A folder of an overlay is opened in the lower layer, and the kernel lists that. The tracer drops
// the entries that are masked, and at the end adds those that only the upper layer has. So a listing
// keeps its place while code removes or changes what it has seen.

// listing is a process's reading of a folder that has reached the lower layer's end.
type listing struct {
	process    string
	descriptor int
	folder     string
}

// entry is a record of getdents64, or of its forerunner, which has the type at its end.
type entry []byte

const (
	entryLengthAt = 16
	entryHeader   = 18
	kindShift     = 12 // from a mode's type to an entry's
)

func newEntry(name string, info *unix.Stat_t, old bool) entry {
	e := make(entry, (entryHeader+len(name)+2+7)&^7)
	binary.NativeEndian.PutUint64(e, info.Ino)
	binary.NativeEndian.PutUint64(e[8:], math.MaxInt64) // the position after it
	binary.NativeEndian.PutUint16(e[entryLengthAt:], uint16(len(e)))
	kind, text := e.fields(old)
	*kind = byte(info.Mode >> kindShift)
	copy(text, name)
	return e
}

func (e entry) fields(old bool) (kind *byte, name []byte) {
	if old {
		return &e[len(e)-1], e[entryHeader:]
	}
	return &e[entryHeader], e[entryHeader+1:]
}

func (c *call) list(folder *node) {
	if folder.lower == "" || !folder.inUpper && len(folder.volume.overlay.lower) == 0 {
		return
	}
	c.after = func(size int) (int, error) {
		f := c.files()
		f.mu.Lock()
		defer f.mu.Unlock()
		key := listing{descriptor: c.integer(0), folder: folder.path}
		if folder.inUpper {
			status, _ := os.ReadFile(procPath(c.thread.id, "status")) // it is stopped, and so exists
			key.process = procField(status, "Tgid")
		}
		if size == 0 {
			return c.listUpper(folder, key)
		}
		delete(c.listings, key)
		return c.listLower(folder, size)
	}
}

func (c *call) listLower(folder *node, size int) (int, error) {
	var kept []byte
	changed, old := false, c.number != unix.SYS_GETDENTS64
	for rest := c.read(c.args[1], size); len(rest) > entryHeader; {
		length := int(binary.NativeEndian.Uint16(rest[entryLengthAt:]))
		if length <= entryHeader+1 || length > len(rest) {
			return 0, unix.EFAULT // another thread is writing there
		}
		e := entry(rest[:length])
		rest = rest[length:]
		kind, text := e.fields(old)
		name := unix.ByteSliceToString(text)
		if _, replaced := folder.volume.overlay.lower[folder.name+"/"+name]; replaced {
			now := c.files().child(folder, name)
			changed, *kind = true, byte(now.kind>>kindShift)
			if *kind == 0 {
				continue
			}
			binary.NativeEndian.PutUint64(e, lstat(now.real).Ino)
		}
		kept = append(kept, e...)
	}
	switch {
	case !changed:
		return size, nil
	case len(kept) == 0: // which would mean the end
		return 0, errRestart
	}
	return len(kept), c.write(c.args[1], kept)
}

func (c *call) listUpper(folder *node, key listing) (int, error) {
	if !folder.inUpper {
		return 0, nil
	}
	left, begun := c.listings[key]
	if !begun {
		entries, _ := fs.ReadDir(folder.volume.overlay.root.FS(), cmp.Or(strings.TrimPrefix(folder.name, "/"), ".")) // it may have been removed
		for _, found := range entries {
			name := found.Name()
			if info := lstat(folder.upper() + "/" + name); info.Mode != 0 && kindOf(folder.lower+"/"+name) == 0 {
				left = append(left, newEntry(name, &info, c.number != unix.SYS_GETDENTS64))
			}
		}
	}
	var sent []byte
	for len(left) > 0 && len(sent)+len(left[0]) <= c.integer(2) {
		sent, left = append(sent, left[0]...), left[1:]
	}
	c.listings[key] = left
	if len(sent) == 0 && len(left) > 0 {
		return 0, unix.EINVAL
	}
	return len(sent), c.write(c.args[1], sent)
}
