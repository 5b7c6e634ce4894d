package confine

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// A kernel runs a `!command` on a pseudo-terminal. A Landlock rule for /dev/pts would open the user's
// terminals too, so the supervisor opens the far end of one whose near end the process holds. ptrace
// cannot hand a descriptor over, and a seccomp notification can: the tracer has the process make the
// one call that notifies, with its signals blocked.

const terminalCall = unix.SYS_VHANGUP // which takes no argument and needs a capability, so that nothing else makes it

// openTerminal opens /dev/pts/NUMBER.
func (c *call) openTerminal(number string, flags int) (int, error) {
	for descriptor := range openFiles(c.thread.id) {
		if descriptorInfo(c.thread.id, descriptor, "tty-index") == number {
			return c.inject(terminalCall, uint64(descriptor), uint64(flags))
		}
	}
	return 0, unix.EACCES
}

// listenForTerminals serves the processes that the calling thread forks.
func listenForTerminals() {
	listener, err := install(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER, always(unix.SECCOMP_RET_USER_NOTIF, terminalCall))
	if err != nil { // a container's own filter may have the one listener, and then no terminal opens
		return
	}
	go func() {
		defer unix.Close(listener)
		for {
			ready := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
			if _, err := unix.Poll(ready, -1); err == nil && ready[0].Revents&unix.POLLIN == 0 {
				return // no process has the filter any more
			} else if err == nil {
				serveTerminal(listener)
			}
		}
	}()
}

func serveTerminal(listener int) {
	var request struct { // struct seccomp_notif
		id     uint64
		thread uint32
		_      [20]byte
		args   [6]uint64
	}
	if _, errno := ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_RECV, &request); errno != 0 {
		return // the caller was killed
	}
	response := struct { // struct seccomp_notif_resp
		id           uint64
		value        int64
		errno, flags int32
	}{id: request.id, errno: -int32(unix.EACCES)}
	defer ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_SEND, &response)

	flags, number := int(request.args[1]), descriptorInfo(int(request.thread), int(request.args[0]), "tty-index")
	terminal, err := unix.Open("/dev/pts/"+number, flags&(unix.O_ACCMODE|unix.O_NONBLOCK)|unix.O_CLOEXEC|unix.O_NOCTTY, 0)
	if err != nil {
		return
	}
	defer unix.Close(terminal)
	gift := struct { // struct seccomp_notif_addfd
		id                                 uint64
		flags, source, target, targetFlags uint32
	}{id: request.id, source: uint32(terminal), targetFlags: uint32(flags & unix.O_CLOEXEC)}
	if number != "" {
		given, errno := ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_ADDFD, &gift)
		response.value, response.errno = int64(given), -int32(errno)
	}
}

func ioctl[T any](descriptor int, request uintptr, argument *T) (uintptr, unix.Errno) {
	for {
		if result, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(descriptor), request, uintptr(unsafe.Pointer(argument))); errno != unix.EINTR {
			return result, errno
		}
	}
}
