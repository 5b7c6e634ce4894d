package confine

import (
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// LostTrack says what has lost track of a file that the kernel's overlay has copied since a time, or
// returns "". Under Namespaces nothing watches code as it runs, so this looks at what it has left.
// A memory map that has been closed leaves nothing, so any copy counts against code that maps files.
func (v *View) LostTrack(project string, since time.Time, maps bool) (reason string) {
	const clockLag = 10 * time.Millisecond // of the file system's
	upper := v.Outside(Written)
	changed := map[string]string{} // the copies, by the path at which they are seen
	_ = filepath.WalkDir(upper, func(path string, entry fs.DirEntry, err error) error {
		var info unix.Stat_t
		switch seen := project + path[len(upper):]; {
		case err != nil || entry.IsDir() && kindOf(seen) != unix.S_IFDIR:
			return fs.SkipDir
		case !entry.Type().IsRegular() || kindOf(seen) == 0 || unix.Lstat(path, &info) != nil:
		case time.Unix(info.Ctim.Unix()).Before(since.Add(-clockLag)):
		case info.Nlink > 1 && isKernelsCopy(path):
			reason = "it linked " + entry.Name() + ", a file of the checkout, and in the sandbox the link has another inode; link a copy"
		case maps && isKernelsCopy(path):
			reason = staleMap(path)
		default:
			if lstat(seen).Nlink > 1 {
				v.note(Refused, partedLinks(path))
			}
			changed[seen] = path
		}
		return nil
	})
	if len(changed) == 0 {
		return reason
	}
	own, inside := identity(v.Outside(Exchange)), "root"+v.Inside(Namespaces, Exchange)
	for _, pid := range numberedEntries("/proc") {
		if identity(procPath(pid, inside)) != own {
			continue
		}
		for _, m := range sharedMaps(pid) {
			if changed[m.path] != "" && m.differs(pid, changed[m.path]) {
				return staleMap(m.path)
			}
		}
	}
	return reason
}

// partedLinks is a refusal, since a file's other names mostly lie outside the project, where they do not matter.
func partedLinks(path string) string {
	return "it changed " + filepath.Base(path) + ", a file of the checkout, which the sandbox cannot show through its other hard links"
}

func isKernelsCopy(path string) bool {
	_, err := unix.Lgetxattr(path, "user.overlay.origin", nil)
	return err == nil
}

// differs reports whether a map shows something else than a file holds.
func (m memoryMap) differs(pid int, path string) bool {
	sum := func(path string, from, size int64) (uint32, int64) {
		hash := crc32.NewIEEE()
		file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
		if err != nil {
			return 0, 0
		}
		defer file.Close()
		size, _ = io.Copy(hash, io.NewSectionReader(file, from, size))
		return hash.Sum32(), size
	}
	held, size := sum(path, m.offset, m.end-m.start)
	shown, _ := sum(procPath(pid, "mem"), m.start, size)
	return shown != held
}
