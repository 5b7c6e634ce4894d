package confine

import (
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// The Namespaces backend runs the supervisor as the first process of a user and a PID namespace, so
// nothing can outlive it. Each workspace has mount, network, IPC and PID namespaces within those.

// inUserNamespace sets a supervisor up to keep the user's ids, with capabilities.
func inUserNamespace(attr *syscall.SysProcAttr, project string) (err error) {
	attr.Cloneflags = unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID
	uid, gid := os.Geteuid(), os.Getegid()
	if uid == 0 {
		attr.UidMappings, attr.GidMappings = everyID("/proc/self/uid_map"), everyID("/proc/self/gid_map")
		return nil
	}
	attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
	attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
	attr.AmbientCaps = []uintptr{
		unix.CAP_SYS_ADMIN, unix.CAP_SYS_CHROOT, unix.CAP_SYS_PTRACE, unix.CAP_NET_ADMIN, unix.CAP_NET_BIND_SERVICE,
		unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_CHOWN, unix.CAP_LEASE,
	}
	if owner := lstat(project); int(owner.Uid) != uid || int(owner.Gid) != gid {
		return errors.New("an overlay cannot write a project that belongs to another user or group")
	}
	return nil
}

// everyID maps each id that exists here to itself, so that root can work in any user's checkout.
func everyID(mapFile string) (ranges []syscall.SysProcIDMap) {
	text, _ := os.ReadFile(mapFile) // without it there are no user namespaces, as starting one will say
	for line := range strings.Lines(string(text)) {
		var first, outside, size int
		if _, err := fmt.Sscan(line, &first, &outside, &size); err == nil {
			ranges = append(ranges, syscall.SysProcIDMap{ContainerID: first, HostID: first, Size: size})
		}
	}
	return ranges
}

func (s *supervisor) prepareNamespaces() error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return os.NewSyscallError("mounting in a user namespace", err)
	}
	if err := unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil {
		return os.NewSyscallError("mounting /proc", err)
	}
	s.lastPID, _ = os.OpenFile(lastPID, os.O_WRONLY, 0) // a kernel may lack it
	return s.makeWhiteouts()
}

// namespaces are one workspace's at a time.
type namespaces struct {
	first    *child        // builds them, holds them and collects their orphans
	orders   *net.UnixConn // to the first process
	pristine *pristine     // nil unless they can be reused
}

// entrance is a workspace's hold on its namespaces.
type entrance struct {
	first    int
	name     string // of the mount namespace
	pid, net *os.File
}

func (s *supervisor) makeNamespaces(view *View, mounts map[string]mount) (*namespaces, error) {
	flags := unix.CLONE_NEWNS | unix.CLONE_NEWIPC
	if !view.Network {
		flags |= unix.CLONE_NEWNET
	}
	if !view.Warm { // a process can fork only into PID namespaces below its own
		flags |= unix.CLONE_NEWPID
	}
	steps, err := s.mountScript(view, mounts)
	if err != nil {
		return nil, err
	}
	orders, theirs, err := socketPair(unix.SOCK_STREAM)
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	n := &namespaces{orders: orders}
	n.first, err = spawn(launch{flags: uintptr(flags), build: func(report int) script { return s.initScript(view, steps, report, theirs) }})
	if err != nil {
		orders.Close()
		return nil, err
	}
	if view.Forkable && len(view.Named) == 0 && s.lastPID != nil { // the others have rights, networks or files of their own
		n.pristine = n.describe(view)
	}
	return n, nil
}

func (n *namespaces) destroy() {
	_ = unix.Kill(n.first.pid, unix.SIGKILL)
	select {
	case <-n.first.status: // which comes after that of every process in its namespace
	case <-time.After(killLimit):
	}
	n.orders.Close()
}

func (s *supervisor) openNamespaces(c *workspace, mounts map[string]mount) (err error) {
	if s.traces(c.View) || len(c.Named) > 0 { // before the upper folder is mounted
		seen := maps.Clone(mounts)
		seen["/proc"] = mount{source: "/proc"}
		if c.files, err = s.newFileSystem(c, seen); err != nil {
			return err
		}
	}
	idle, _ := s.idle.LoadAndDelete(c.Dir)
	n, reused := idle.(*namespaces)
	if !reused {
		if n, err = s.makeNamespaces(c.View, mounts); err != nil {
			return err
		}
	}
	files := map[string]*os.File{}
	c.onClose(func() {
		c.reusable = n.renew()
		if c.reusable {
			s.idle.Store(c.Dir, n)
		} else {
			n.destroy()
		}
		go CloseAll(slices.Collect(maps.Values(files))) // which may unmount, and that waits for every CPU
	})
	for _, kind := range []string{"pid", "net", "ipc", "mnt"} {
		if files[kind], err = os.Open(procPath(n.first.pid, "ns/"+kind)); err != nil {
			return err
		}
		if kind != "pid" && (kind != "net" || !c.Network) {
			c.enter.add("entering the "+kind+" namespace", unix.SYS_SETNS, files[kind], 0)
		}
	}
	name, err := os.Readlink(procPath(n.first.pid, "ns/mnt"))
	if err != nil {
		return err
	}
	s.mu.Lock()
	c.namespaces = &entrance{n.first.pid, name, files["pid"], files["net"]}
	s.mu.Unlock()

	var kept []int
	if os.Geteuid() == 0 { // these reach only what is mounted writable
		kept = append(kept, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_CHOWN, unix.CAP_NET_BIND_SERVICE)
	}
	if c.Warm {
		kept = append(kept, unix.CAP_SYS_ADMIN, unix.CAP_SYS_CHROOT)
	} else if !c.Forkable {
		// A warm process sees every workspace's processes, and could trace any that has no capability which it lacks.
		kept = append(kept, unix.CAP_LEASE)
	}
	keepCapabilities(&c.enter, kept...)
	return relayServices(c)
}

// initScript is the whole life of a workspace's first process. It never calls exec, which would cost
// more than all the rest.
func (s *supervisor) initScript(view *View, mounts script, report int, orders *os.File) script {
	const ignore = 1
	kept := []int{int(orders.Fd())}
	if s.lastPID != nil {
		kept = append(kept, int(s.lastPID.Fd()))
	}
	var steps script
	steps.closeAllBut(append([]int{report}, kept...))
	if !view.Network {
		loopbackScript(&steps, view.Services)
	}
	steps = append(steps, mounts...)
	steps.add("sigaction", unix.SYS_RT_SIGACTION, int(unix.SIGCHLD), raw(sigaction{Handler: ignore}), 0, 8)
	steps.closeAllBut(kept)
	renewalScript(&steps, orders, s.lastPID)
	return steps
}

func (s *script) closeAllBut(kept []int) {
	const lastDescriptor = 1<<31 - 1
	from := 0
	for _, descriptor := range append(slices.Sorted(slices.Values(kept)), lastDescriptor) {
		if from < descriptor {
			s.add("close_range", unix.SYS_CLOSE_RANGE, from, descriptor-1, 0)
		}
		from = descriptor + 1
	}
}
