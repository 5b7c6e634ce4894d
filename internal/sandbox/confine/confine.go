// Package confine is the sandbox's mechanism: it starts processes inside a View, and ends them.
// What belongs in a view is package sandbox's decision.
//
// On Linux a supervisor, which is nbcheck's own binary in a second process, starts and ends all confined
// processes. If nbcheck is killed, the supervisor ends them and removes the scratch folder. A fork of a
// warm Python process confines itself with the same system calls as a fresh process.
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
	Record  bool // note each task's Inputs

	Substitutes map[string]string // the content that is shown in place of some hidden files, by path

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
	Copy        string            // under Seatbelt: the project's writable clone
	Read, Write []string          // outside the project, with no symbolic link in them
	Overlays    []string          // folders within Read that can be written as the project can, privately
	Granted     []string          // those within Read that the config names, whose Unix sockets must be out of reach
	Sources     []string          // other checkouts within Read, whose sockets are so too unless they hold a mount
	Named       []string          // what code is likely to use in the project, with no symbolic link in it
	Home        string            // what the home starts with. With the Network it is that folder itself
	Links       map[string]string // the symbolic links that lead to those, and their targets
	Hidden      []string          // more than the Setup's, outside the project
	Network     bool
	Services    []Service
	Unrecorded  bool // so that its code can trace, under Namespaces
	Warm        bool // its process forks into other workspaces
	Forkable    bool // a warm process may fork into it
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

// The parts of a workspace. Their names are short because a socket's path has room for 104 bytes.
const (
	Home     Part = "home"
	Temp     Part = "tmp"
	VarTemp  Part = "var"
	Exchange Part = "x"
	Shared   Part = "shm"
	Written  Part = "upper"  // what was written in the project
	Layers   Part = "layers" // what was written in the Overlays
	Copied   Part = "p"      // holds the Copy
)

// Folders are the parts that a workspace can write.
func Folders() []Part { return []Part{Home, Temp, VarTemp, Exchange, Shared, Written, Layers} }

// Outside is where nbcheck finds a part.
func (v *View) Outside(part Part) string { return filepath.Join(v.Dir, string(part)) }

// Inside is where confined code finds a part. On Linux that is the same place in every
// workspace, so a path that a warm process has remembered is right in its forks.
func (v *View) Inside(backend Backend, part Part) string {
	switch {
	case backend == Seatbelt && part == Home && v.Home != "" && v.Network:
		return v.Home
	case backend != Namespaces && backend != Landlock:
		return v.Outside(part)
	case part == Temp:
		return "/tmp"
	case part == VarTemp:
		return "/var/tmp"
	}
	return "/run/nbcheck/" + string(part)
}

// Writable lists the folders and files that a workspace may change, where it has no mounts of its own.
func (v *View) Writable() []string {
	paths := slices.Clone(v.Write)
	for _, part := range Folders() {
		paths = append(paths, v.Outside(part))
	}
	if v.Copy != "" {
		paths = append(paths, v.Copy)
	}
	if v.Home != "" && v.Network {
		paths = append(paths, v.Home)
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
