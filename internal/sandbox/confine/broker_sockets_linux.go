package confine

import (
	"encoding/binary"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// socket answers a request for a TCP socket with a Unix one, which can reach nothing. What the caller
// does with it next shows whether it is a server, the client of a service, or neither.
func (t *trapped) socket() (int, error) {
	flags := t.number(1)
	standIn, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC|flags&unix.SOCK_NONBLOCK, 0)
	if err != nil {
		return 0, err
	}
	return t.give(standIn, none, flags&unix.SOCK_CLOEXEC != 0)
}

// address reads the argument of bind or connect: an internet address, or else a Unix socket's name.
func (t *trapped) address() (internet netip.AddrPort, name string) {
	data := t.memory(1, min(t.number(2), unix.SizeofSockaddrAny))
	if len(data) < 3 {
		return internet, ""
	}
	switch family := binary.NativeEndian.Uint16(data); {
	case family == unix.AF_INET && len(data) >= 8:
		internet = netip.AddrPortFrom(netip.AddrFrom4([4]byte(data[4:])), binary.BigEndian.Uint16(data[2:]))
	case family == unix.AF_INET6 && len(data) >= 24:
		internet = netip.AddrPortFrom(netip.AddrFrom16([16]byte(data[8:])), binary.BigEndian.Uint16(data[2:]))
	case family == unix.AF_UNIX && data[2] == 0:
		name = string(data[2:]) // abstract
	case family == unix.AF_UNIX:
		name = beforeNUL(data[2:])
	}
	return internet, name
}

// bind notes that the workspace has tried to start a server. No socket of the workspace's could take an internet
// address even if the call proceeded.
func (t *trapped) bind() error {
	address, _ := t.address()
	if !address.IsValid() {
		t.workspace.mirror.touch() // a Unix socket is a file
		return errProceed
	}
	if ip := address.Addr().Unmap(); ip.IsLoopback() || ip.IsUnspecified() {
		t.workspace.record("", Listened, listenedOn(address.Port()))
	} else {
		t.workspace.forget(Listened) // a network namespace lacks that address too
	}
	return unix.EADDRNOTAVAIL
}

// connect connects a socket of the broker's own, and puts it in the place of the caller's.
func (t *trapped) connect(workspaceOf func(pid int) *workspace) error {
	flags, err := strconv.ParseInt(t.descriptorInfo(t.number(0), "flags"), 8, 0)
	if err != nil {
		return unix.EBADF
	}
	nonblocking := flags&unix.O_NONBLOCK != 0
	var socket int
	switch address, name := t.address(); {
	case name != "":
		socket, err = t.connectLocal(name, workspaceOf)
	case !address.IsValid():
		return unix.EAFNOSUPPORT
	case t.workspace.Network:
		socket, err = t.connectAnywhere(address, nonblocking)
	default:
		socket, err = t.connectService(address)
	}
	if err != nil && err != unix.EINPROGRESS {
		return err
	}
	_ = unix.SetNonblock(socket, nonblocking) // it cannot fail on a new socket
	if _, failed := t.give(socket, t.number(0), flags&unix.O_CLOEXEC != 0); failed != nil {
		return failed
	}
	return err
}

// connectLocal reaches the Unix sockets in the workspace's folders, and the abstract ones of its processes.
func (t *trapped) connectLocal(name string, workspaceOf func(pid int) *workspace) (socket int, err error) {
	if name[0] != 0 {
		err = t.onWritable(t.asCaller(unix.AT_FDCWD, name), 0, func(path string) (err error) {
			socket, err = connected(unix.AF_UNIX, unix.SOCK_STREAM, &unix.SockaddrUnix{Name: path})
			return err
		})
		return socket, err
	}
	if socket, err = connected(unix.AF_UNIX, unix.SOCK_STREAM, &unix.SockaddrUnix{Name: name}); err != nil {
		return 0, err
	}
	if peer, err := unix.GetsockoptUcred(socket, unix.SOL_SOCKET, unix.SO_PEERCRED); err != nil || workspaceOf(int(peer.Pid)) != t.workspace {
		unix.Close(socket)
		return 0, unix.ECONNREFUSED
	}
	return socket, nil
}

// connectService fails as a network namespace would for any other address.
func (t *trapped) connectService(address netip.AddrPort) (int, error) {
	ip := address.Addr().Unmap()
	switch {
	case slices.Contains(addressesOf(t.workspace.Services), netip.AddrPortFrom(ip, address.Port())):
		family, to := sockaddr(address)
		return connected(family, unix.SOCK_STREAM, to)
	case ip.IsLoopback() || ip.IsUnspecified():
		if _, own := t.workspace.Recorded(listenedOn(address.Port()), time.Time{}); own {
			t.workspace.record("", Dialled)
		} else {
			t.workspace.forget(Dialled)
		}
		return 0, unix.ECONNREFUSED
	}
	return 0, unix.ENETUNREACH
}

// connectAnywhere serves a workspace that has the network, with a socket of the kind that the caller made.
func (t *trapped) connectAnywhere(address netip.AddrPort, nonblocking bool) (int, error) {
	protocol := make([]byte, 32)
	if _, err := unix.Getxattr(t.descriptorPath(t.number(0)), "system.sockprotoname", protocol); err != nil {
		return 0, unix.ENOTSOCK
	}
	family, kind := unix.AF_INET, unix.SOCK_STREAM
	if strings.HasSuffix(beforeNUL(protocol), "v6") {
		family = unix.AF_INET6
	}
	if strings.HasPrefix(beforeNUL(protocol), "UDP") {
		kind = unix.SOCK_DGRAM
	}
	if nonblocking {
		kind |= unix.SOCK_NONBLOCK
	}
	_, to := sockaddr(address)
	return connected(family, kind, to)
}

func sockaddr(address netip.AddrPort) (family int, _ unix.Sockaddr) {
	if address.Addr().Is4() {
		return unix.AF_INET, &unix.SockaddrInet4{Port: int(address.Port()), Addr: address.Addr().As4()}
	}
	return unix.AF_INET6, &unix.SockaddrInet6{Port: int(address.Port()), Addr: address.Addr().As16()}
}

// connected returns an open socket also with EINPROGRESS.
func connected(family, kind int, to unix.Sockaddr) (int, error) {
	socket, err := unix.Socket(family, kind|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	_ = unix.SetsockoptInt(socket, unix.IPPROTO_TCP, unix.TCP_NODELAY, 1) // as most clients had; other protocols refuse it
	if err = unix.Connect(socket, to); err != nil && err != unix.EINPROGRESS {
		unix.Close(socket)
	}
	return socket, err
}
