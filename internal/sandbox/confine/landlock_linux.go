package confine

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"nbcheck/internal/disk"
)

// The Landlock backend needs no privilege and no namespace. Landlock decides which files can be
// opened; a seccomp filter refuses what Landlock does not cover, or hands it to the tracer.

// The versions of Landlock's ABI that brought what the backend would otherwise do with seccomp.
const (
	abiRefer    = 2
	abiTruncate = 3
	abiScopes   = 6
)

const (
	readRights = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR
	fileRights = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_WRITE_FILE |
		unix.LANDLOCK_ACCESS_FS_TRUNCATE
	deviceRights = unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK
)

// landlock makes the rule sets of a supervisor's workspaces.
type landlock struct {
	abi     int
	handled uint64 // the rights that are denied unless a rule grants them

	readable disk.Memo[[]grant] // by the path that they open
	kept     sync.Map           // rule sets, by their paths, since one has a rule for most entries of /etc
}

// landlockABI returns the version of Landlock that the kernel offers, or 0.
func landlockABI() int {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return int(version)
}

func newLandlock(newest int) (*landlock, error) {
	l := &landlock{abi: landlockABI()}
	if newest > 0 {
		l.abi = min(l.abi, newest)
	}
	if l.abi == 0 {
		return nil, errors.New("the kernel does not offer it")
	}
	l.handled = unix.LANDLOCK_ACCESS_FS_REFER - 1 // every right of the first version
	if l.abi >= abiRefer {
		l.handled |= unix.LANDLOCK_ACCESS_FS_REFER
	}
	if l.abi >= abiTruncate {
		l.handled |= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	return l, nil
}

func (s *supervisor) openLandlock(c *workspace, mounts map[string]mount) (err error) {
	read := []string{s.Project, filepath.Join(s.Scratch, rootFolder), s.mask("/"), "/proc"}
	for _, m := range mounts {
		if !m.writable && m.link == "" && !Within(m.source, s.mask("/")) && m.source != s.Project {
			read = append(read, m.source)
		}
	}
	devices := append([]string{"/dev/ptmx"}, harmlessDevices...)
	for _, path := range append(devices, "/dev/pts", "/proc") {
		mounts[path] = mount{source: path, writable: true} // as far as Landlock lets them be
	}
	mounts["/dev/shm"] = mount{source: c.Outside(Shared), writable: true}
	if c.files, err = s.newFileSystem(c, mounts); err != nil {
		return err
	}
	if err := c.files.makeMountPoints(); err != nil {
		return err
	}
	c.sockets = s.newSockets(c)

	hidden := slices.DeleteFunc(slices.Concat(s.Hidden, c.Hidden), func(path string) bool { return path == c.Home })
	write := slices.Concat(c.Writable(), devices)
	slices.Sort(read)
	key := fmt.Sprintf("%q", [][]string{read, hidden, write})
	kept, _ := s.landlock.kept.Load(key)
	ruleset, found := kept.(*os.File)
	if !found {
		if ruleset, err = s.landlock.ruleset(read, hidden, write, c.sockets.folder); err != nil {
			return fmt.Errorf("making Landlock's rules: %w", err)
		}
	}
	if c.Forkable { // so it is in one of a few folders, which last
		s.landlock.kept.Store(key, ruleset)
	} else {
		c.onClose(func() { ruleset.Close() })
	}
	c.enter.add("landlock_restrict_self", unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0)
	keepCapabilities(&c.enter, unix.CAP_DAC_OVERRIDE) // root's way into another user's checkout; Landlock still applies
	if c.Warm {
		return nil
	}
	return filterStep(&c.enter, lastRules())
}

func (l *landlock) ruleset(read, hidden, write []string, sockets string) (*os.File, error) {
	attributes := unix.LandlockRulesetAttr{Handled_access_fs: l.handled}
	if l.abi >= abiScopes {
		attributes.Scoped = unix.LANDLOCK_SCOPE_SIGNAL
	}
	descriptor, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attributes)), unsafe.Sizeof(attributes), 0)
	if errno != 0 {
		return nil, errno
	}
	ruleset := os.NewFile(descriptor, "ruleset")
	grants := []grant{{sockets, unix.LANDLOCK_ACCESS_FS_MAKE_SOCK}}
	for _, path := range read {
		grants = append(grants, l.readable.Get(path, func(path string) []grant { return grantsAround(path, hidden) })...)
	}
	for _, path := range write {
		real, _ := filepath.EvalSymlinks(path) // what is missing stays closed
		grants = append(grants, grantOf(real, l.handled&^deviceRights)...)
	}
	for _, g := range grants {
		if err := g.addTo(descriptor); err != nil {
			ruleset.Close()
			return nil, err
		}
	}
	return ruleset, nil
}

// grant is rights to a file, or to all that is in a folder.
type grant struct {
	path   string
	rights uint64
}

func (g grant) addTo(ruleset uintptr) error {
	descriptor, err := unix.Open(g.path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil // it stays closed
	}
	defer unix.Close(descriptor)
	rule := unix.LandlockPathBeneathAttr{Allowed_access: g.rights, Parent_fd: int32(descriptor)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	if errno != 0 && errno != unix.EINVAL { // or a file has taken a folder's place
		return errno
	}
	return nil
}

// grantsAround lets all of a path be read but what is hidden. Landlock has no rule that denies, so a
// folder that holds something hidden is granted entry by entry.
func grantsAround(path string, hidden []string) []grant {
	if slices.Contains(hidden, path) {
		return nil
	}
	if !slices.ContainsFunc(hidden, func(secret string) bool { return Within(secret, path) }) {
		return grantOf(path, readRights)
	}
	grants := grantOf(path, unix.LANDLOCK_ACCESS_FS_READ_DIR)
	for _, name := range namesIn(path) {
		grants = append(grants, grantsAround(filepath.Join(path, name), hidden)...)
	}
	return grants
}

// grantOf returns none for a path that is missing, nor for a link, whose target has its own rights.
func grantOf(path string, rights uint64) []grant {
	switch kindOf(path) {
	case 0, unix.S_IFLNK:
		return nil
	case unix.S_IFDIR:
		return []grant{{path, rights}}
	}
	return []grant{{path, rights & fileRights}}
}
