package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"nbcheck/internal/sandbox/confine"
)

// A mount lets code connect to a Unix socket even where it is read-only. So under namespaces, the
// sockets in the folders that the config opens are hidden. The other backends refuse them anyway.

// grantedSockets returns those that the kernel lists by their full path now, and those that a search
// found at the start, which may have been bound by a relative path or in another container.
func (s *Sandbox) grantedSockets() (sockets []string) {
	folders := s.granted.real()
	if len(folders) == 0 || s.setup.Backend != confine.Namespaces {
		return nil
	}
	s.searched.Do(func() { s.sockets = searchForSockets(folders) })
	bound, _ := os.ReadFile("/proc/net/unix") // Linux always has it
	for line := range strings.Lines(string(bound)) {
		if _, path, found := strings.Cut(strings.TrimSuffix(line, "\n"), " /"); found {
			sockets = append(sockets, resolve("/"+path, nil))
		}
	}
	return slices.DeleteFunc(slices.Concat(sockets, s.sockets, folders), func(path string) bool {
		info, err := os.Lstat(path)
		return err != nil || info.Mode().Type() != fs.ModeSocket || !confine.Within(path, folders...)
	})
}

// searchForSockets looks at the upper levels first, and not at all of a vast folder of data.
func searchForSockets(folders []string) (sockets []string) {
	const mostEntries = 50_000
	for left := mostEntries; left > 0 && len(folders) > 0; folders = folders[1:] {
		folder, err := os.OpenFile(folders[0], os.O_RDONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			continue // nor can code enter it
		}
		entries, _ := folder.ReadDir(left)
		folder.Close()
		left -= len(entries)
		for _, entry := range entries {
			if path := filepath.Join(folders[0], entry.Name()); entry.IsDir() {
				folders = append(folders, path)
			} else if entry.Type() == fs.ModeSocket {
				sockets = append(sockets, path)
			}
		}
	}
	return sockets
}
