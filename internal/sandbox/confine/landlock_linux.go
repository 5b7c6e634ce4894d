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

	mu       sync.Mutex
	readable map[string][]unix.LandlockPathBeneathAttr // by path; the descriptors stay open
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
	l := &landlock{abi: landlockABI(), readable: map[string][]unix.LandlockPathBeneathAttr{}}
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
	devices := append(harmlessDevices(), "/dev/ptmx")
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
	ruleset, err := s.landlock.ruleset(read, hidden, slices.Concat(c.Writable(), devices), c.sockets.folder)
	if err != nil {
		return fmt.Errorf("making Landlock's rules: %w", err)
	}
	c.onClose(func() { ruleset.Close() })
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
	var rules []unix.LandlockPathBeneathAttr
	for _, path := range read {
		rules = append(rules, l.readRules(path, hidden)...)
	}
	opened := ruleFor(sockets, unix.LANDLOCK_ACCESS_FS_MAKE_SOCK)
	for _, path := range write {
		opened = append(opened, ruleFor(resolved(path), l.handled&^deviceRights)...)
	}
	for _, rule := range opened {
		defer unix.Close(int(rule.Parent_fd))
	}
	rules = append(rules, opened...)
	for i := range rules {
		_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, descriptor, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rules[i])), 0, 0, 0)
		if errno != 0 {
			ruleset.Close()
			return nil, errno
		}
	}
	return ruleset, nil
}

func resolved(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	return path
}

func (l *landlock) readRules(path string, hidden []string) []unix.LandlockPathBeneathAttr {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.readable[path] == nil {
		l.readable[path] = rulesAround(path, hidden)
	}
	return l.readable[path]
}

// rulesAround lets all of a path be read but what is hidden. Landlock has no rule that denies, so a
// folder that holds something hidden is granted entry by entry.
func rulesAround(path string, hidden []string) []unix.LandlockPathBeneathAttr {
	if slices.Contains(hidden, path) {
		return nil
	}
	if !slices.ContainsFunc(hidden, func(secret string) bool { return Within(secret, path) }) {
		return ruleFor(path, readRights)
	}
	rules := ruleFor(path, unix.LANDLOCK_ACCESS_FS_READ_DIR)
	entries, _ := os.ReadDir(path) // what cannot be listed stays closed
	for _, entry := range entries {
		rules = append(rules, rulesAround(filepath.Join(path, entry.Name()), hidden)...)
	}
	return rules
}

// ruleFor returns no rule for a path that is missing, nor for a link, whose target has its own rights.
func ruleFor(path string, rights uint64) []unix.LandlockPathBeneathAttr {
	info, err := os.Lstat(path)
	if err != nil || info.Mode().Type() == os.ModeSymlink {
		return nil
	}
	descriptor, err := unix.Open(path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	if !info.IsDir() {
		rights &= fileRights
	}
	return []unix.LandlockPathBeneathAttr{{Allowed_access: rights, Parent_fd: int32(descriptor)}}
}
