// Package confine is the sandbox's mechanism: it starts processes inside a View, and ends them.
// What belongs in a view is package sandbox's decision.
package confine

import (
	"errors"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// Backend is a way to confine processes.
type Backend string

// The backends. None only keeps track of processes.
const (
	None       Backend = "none"
	Namespaces Backend = "namespaces"
	Landlock   Backend = "landlock"
	Seatbelt   Backend = "sandbox-exec"
)

// ErrNoFork says that a process cannot be forked from a warm one here.
var ErrNoFork = errors.New("warm processes cannot be forked here")

// ScratchPattern names scratch folders.
const ScratchPattern = "nbcheck-*"

// Setup is what holds for all of a driver's workspaces.
type Setup struct {
	Backend Backend
	Scratch string   // holds every view's Dir, and is removed even if nbcheck is killed
	Project string   // has no symbolic link in it
	Hidden  []string // files and folders that cannot be read, though what holds them can
	Limits  Limits

	NewestABI int // for tests of older kernels: use no later version of Landlock
}

// Limits bound the processes of one workspace. Zero is no limit.
type Limits struct {
	Memory, FileSize uint64 // in bytes
	Processes        int
}

// View is all that the processes of one workspace can reach, besides the project. Paths are absolute.
type View struct {
	Dir         string            // the workspace's own folder, which holds its Parts
	Copy        string            // the project's writable stand-in, where no overlay can be mounted
	Read, Write []string          // outside the project, with no symbolic link in them
	Links       map[string]string // the symbolic links that lead to those, and their targets
	Hidden      []string          // more than the Setup's, outside the project
	Network     bool
	Services    []Service
	Warm        bool // its process forks into other workspaces
	Forkable    bool // a warm process may fork into it
	Reused      bool // the next workspace in Dir gets its Copy, which the driver cleans when the workspace closes
}

// Service is a TCP server that a workspace may connect to.
type Service struct {
	Host      string
	Addresses []netip.AddrPort
}

func addressesOf(services []Service) []netip.AddrPort {
	var addresses []netip.AddrPort
	for _, service := range services {
		addresses = append(addresses, service.Addresses...)
	}
	slices.SortFunc(addresses, netip.AddrPort.Compare)
	return slices.Compact(addresses)
}

// Part is a folder of a workspace's own.
type Part string

// The parts of a workspace. Their names are short because a socket's path has workspace for 104 bytes.
const (
	Home     Part = "home"
	Temp     Part = "tmp"
	Exchange Part = "x"
	Shared   Part = "shm"
	Written  Part = "upper"   // what was written through the overlay
	Copied   Part = "p"       // holds the Copy
	Drafts   Part = "drafts"  // what is being built for the Copy
	Refused  Part = "refused" // holds a file for each Refusal
)

// Outside is where nbcheck finds a part.
func (v *View) Outside(part Part) string { return filepath.Join(v.Dir, string(part)) }

// Inside is where confined code finds a part. With namespaces that is the same place in every
// workspace, so a path that a warm process has remembered is right in its forks.
func (v *View) Inside(backend Backend, part Part) string {
	switch {
	case backend != Namespaces:
		return v.Outside(part)
	case part == Temp:
		return "/tmp"
	}
	return "/run/nbcheck/" + string(part)
}

// Writable lists the folders and files that a workspace may change, where it has no mounts of its own.
func (v *View) Writable() []string {
	paths := append([]string{v.Outside(Home), v.Outside(Temp), v.Outside(Exchange)}, v.Write...)
	if v.Copy != "" {
		paths = append(paths, v.Copy)
	}
	return paths
}

// Program is what to start in a workspace.
type Program struct {
	Path  string
	Args  []string // with the program's name
	Dir   string
	Env   []string
	Files []*os.File `json:"-"` // descriptors 0, 1, 2 and so on

	Serves  bool   // it will call the fork server's serve()
	From    int    // the task to fork it from; 0 to execute Path
	Request []byte // what serve() returns in the fork
}

// Limit names one of the Limits, as the config does.
type Limit string

// The limits that end a process.
const (
	Memory    Limit = "memory"
	Processes Limit = "processes"
	FileSize  Limit = "file-size"
)

// Exit is how a process ended. The zero value is success.
type Exit struct {
	Code   int            // -1 if a signal ended it
	Signal syscall.Signal // 0 if it exited by itself
	Limit  Limit          // the limit that it was ended for, if any
	Cause  string         // a sentence about that limit, which names its setting
}

func exitOf(status syscall.WaitStatus) Exit {
	if status.Signaled() {
		return Exit{Code: -1, Signal: status.Signal()}
	}
	return Exit{Code: status.ExitStatus()}
}
