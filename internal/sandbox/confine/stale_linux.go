package confine

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// claimName is a file in a scratch folder, locked for as long as its supervisor lives.
const claimName = "claim"

func claim(scratch string) error {
	path := filepath.Join(scratch, claimName)
	descriptor, err := unix.Open(path+".new", unix.O_CREAT|unix.O_RDONLY|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return err
	}
	_ = unix.Flock(descriptor, unix.LOCK_EX) // where this fails, it fails for removeStale too
	return os.Rename(path+".new", path)
}

// removeStale removes the user's scratch folders whose supervisors were killed along with nbcheck.
func removeStale(base string) {
	for _, name := range namesIn(base) {
		dir := filepath.Join(base, name)
		if matched, _ := filepath.Match(ScratchPattern, name); !matched || kindOf(dir) != unix.S_IFDIR || int(lstat(dir).Uid) != os.Geteuid() {
			continue
		}
		if file, err := os.Open(filepath.Join(dir, claimName)); err == nil {
			if unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil {
				_ = RemoveTree(dir)
			}
			file.Close()
		}
	}
}
