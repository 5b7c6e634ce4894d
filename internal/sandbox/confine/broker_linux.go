package confine

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"strconv"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The broker answers the system calls that the Landlock backend's filter hands over. The caller can
// change a call's memory and descriptors after the broker has looked, so the broker lets a call
// proceed only where that is safe whatever they hold. Otherwise it acts itself, on its own copy.

// notification is struct seccomp_notif.
type notification struct {
	id           uint64
	thread       uint32
	flags        uint32
	call         int32
	architecture uint32
	instruction  uint64
	args         [6]uint64
}

// trapped is a system call that waits for its answer.
type trapped struct {
	notification
	listener  *os.File
	workspace *workspace
}

// errProceed lets the kernel carry a call out, under Landlock's rules.
var errProceed = errors.New("proceed")

// broker serves one call of a filter's, or closes its listener once no process has the filter.
func (s *supervisor) broker(listener *os.File) {
	t := &trapped{listener: listener}
	for received := false; !received; {
		ready := []unix.PollFd{{Fd: int32(listener.Fd()), Events: unix.POLLIN}}
		if _, err := unix.Poll(ready, -1); err != nil {
			continue // a signal
		}
		if ready[0].Revents&unix.POLLIN == 0 {
			listener.Close()
			return
		}
		_, err := t.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&t.notification))
		received = err == nil // or the caller was interrupted
	}
	go s.broker(listener) // this call may take long, and every fork of a warm process has the same filter
	t.workspace = s.workspaceOf(t.pid())
	t.answer(s.decide(t))
}

func (s *supervisor) decide(t *trapped) (int, error) {
	switch call := uintptr(t.call); {
	case t.workspace == nil:
		return 0, unix.EPERM
	case call == unix.SYS_SOCKET:
		return t.socket()
	case call == unix.SYS_BIND:
		return 0, t.bind()
	case call == unix.SYS_CONNECT:
		return 0, t.connect(s.workspaceOf)
	case slices.Contains(signalCalls(), call):
		return 0, t.signal(s.workspaceOf)
	default:
		return t.onPath(s.landlock.calls[call])
	}
}

// signal lets a process signal only its own workspace.
func (t *trapped) signal(workspaceOf func(pid int) *workspace) error {
	target := t.number(0)
	inGroup := func(pid int) bool {
		group, _ := unix.Getpgid(pid)
		return group == -target && workspaceOf(pid) == t.workspace
	}
	if target == 0 || workspaceOf(target) == t.workspace || target < -1 && slices.ContainsFunc(numberedEntries("/proc"), inGroup) {
		return errProceed // the target is in a register, which the caller cannot change
	}
	return unix.ESRCH
}

func (t *trapped) pid() int { return int(t.thread) }

// number returns an argument of C's type int.
func (t *trapped) number(arg int) int { return int(int32(t.args[arg])) }

func (t *trapped) ioctl(request uintptr, argument unsafe.Pointer) (int, error) {
	var result uintptr
	var errno syscall.Errno
	listener, _ := t.listener.SyscallConn() // it fails only for a nil file
	err := listener.Control(func(descriptor uintptr) {
		result, _, errno = unix.Syscall(unix.SYS_IOCTL, descriptor, request, uintptr(argument))
	})
	if errno != 0 {
		err = errno
	}
	return int(result), err
}

func (t *trapped) answer(value int, err error) {
	response := struct {
		id    uint64
		value int64
		errno int32
		flags uint32
	}{id: t.id}
	switch errno, known := errors.AsType[syscall.Errno](err); {
	case err == nil:
		response.value = int64(value)
	case err == errProceed:
		response.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
	case known:
		response.errno = -int32(errno)
	default:
		response.errno = -int32(unix.EIO)
	}
	_, _ = t.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&response)) // the caller may have been killed
}

// give moves a descriptor to the caller, in place of one of its own unless that is none.
func (t *trapped) give(descriptor, replaced int, closeOnExec bool) (int, error) {
	defer unix.Close(descriptor)
	return t.lend(descriptor, replaced, closeOnExec)
}

// lend is give for a descriptor that the broker will close itself.
func (t *trapped) lend(descriptor, replaced int, closeOnExec bool) (int, error) {
	request := struct {
		id                                 uint64
		flags, source, target, targetFlags uint32
	}{id: t.id, source: uint32(descriptor)}
	if replaced != none {
		request.flags, request.target = unix.SECCOMP_ADDFD_FLAG_SETFD, uint32(replaced)
	}
	if closeOnExec {
		request.targetFlags = unix.O_CLOEXEC
	}
	for {
		if number, err := t.ioctl(unix.SECCOMP_IOCTL_NOTIF_ADDFD, unsafe.Pointer(&request)); err != unix.EINTR {
			return number, err
		}
	}
}

// memory reads what an argument points at. It returns less where the caller's memory ends.
func (t *trapped) memory(arg, size int) []byte {
	if size <= 0 {
		return nil
	}
	data := make([]byte, size)
	n, _ := unix.ProcessVMReadv(t.pid(), local(data), t.remote(arg, size), 0)
	return data[:max(n, 0)]
}

// store writes where an argument points.
func (t *trapped) store(arg int, data []byte) error {
	write := func() (int, error) { return unix.ProcessVMWritev(t.pid(), local(data), t.remote(arg, len(data)), 0) }
	// A descriptor cannot pass to another process, as a number can. In the Namespaces backend /proc
	// is read-only, but there a nested supervisor can reach no process outside the outer workspace.
	memory, err := unix.Open(procPath(t.pid(), "mem"), unix.O_WRONLY|unix.O_CLOEXEC, 0)
	if err == nil {
		defer unix.Close(memory)
		write = func() (int, error) { return unix.Pwrite(memory, data, int64(t.args[arg])) }
	} else if err != unix.EROFS {
		return err
	}
	if _, err := t.ioctl(unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&t.id)); err != nil {
		return err // the caller no longer waits
	}
	if size, _ := write(); size != len(data) {
		return unix.EFAULT
	}
	return nil
}

func local(data []byte) []unix.Iovec {
	vector := unix.Iovec{Base: &data[0]}
	vector.SetLen(len(data))
	return []unix.Iovec{vector}
}

func (t *trapped) remote(arg, size int) []unix.RemoteIovec {
	return []unix.RemoteIovec{{Base: uintptr(t.args[arg]), Len: size}}
}

func beforeNUL(data []byte) string {
	text, _, _ := bytes.Cut(data, []byte{0})
	return string(text)
}

// descriptorPath names one of the caller's descriptors, or its working folder.
func (t *trapped) descriptorPath(descriptor int) string {
	if descriptor == unix.AT_FDCWD {
		return procPath(t.pid(), "cwd")
	}
	return procPath(t.pid(), "fd/"+strconv.Itoa(descriptor))
}

func (t *trapped) descriptorInfo(descriptor int, field string) string {
	info, _ := os.ReadFile(procPath(t.pid(), "fdinfo/"+strconv.Itoa(descriptor))) // "" matches nothing
	return procField(info, field)
}

// onWritable opens a file, and acts on it by a name that cannot be redirected, if the workspace may change it.
func (t *trapped) onWritable(path string, flags int, act func(path string) error) error {
	descriptor, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC|flags, 0)
	if err != nil {
		return err
	}
	defer unix.Close(descriptor)
	pinned := "/proc/self/fd/" + strconv.Itoa(descriptor)
	if real, err := os.Readlink(pinned); err != nil || !Within(real, t.workspace.Writable()...) {
		return unix.EACCES
	}
	return act(pinned)
}
