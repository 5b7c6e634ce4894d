package confine

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// A traced process makes its own sockets, and the kernel connects them, so they keep their options.
// The tracer replaces each address by one that only this workspace uses, in sealed memory:
//
//   - An address on loopback becomes one of the workspace's ports.
//   - A Unix socket is bound in the supervisor's folder and linked to the path that was asked for. Only
//     such sockets can be reached, whatever else a folder holds.
//   - An abstract name becomes a digest of it and of the workspace.

// sockets holds a workspace's addresses.
type sockets struct {
	folder string // for Unix sockets
	prefix string // of their names

	mu    sync.Mutex
	ports ports
	files map[[2]uint64]string // the real name of each Unix socket, by its device and inode
	asked map[string]string    // the name that was asked for, by the real one
	state map[string]*socket   // by its link in /proc
}

// socket is what a process has asked of an internet socket.
type socket struct {
	address netip.Addr // valid once it is bound
	onlyV6  bool
}

func (s *supervisor) newSockets(c *workspace) *sockets {
	return &sockets{
		folder: filepath.Join(s.Scratch, socketFolder), prefix: strconv.Itoa(c.id) + "-", ports: newPorts(),
		files: map[[2]uint64]string{}, asked: map[string]string{}, state: map[string]*socket{},
	}
}

func (c *call) sockets() *sockets { return c.task.workspace.sockets }

func (c *call) socket() *socket {
	link, _ := os.Readlink(descriptorLink(c.thread.id, c.integer(0))) // the kernel refuses a bad descriptor
	state := c.sockets().state
	if state[link] == nil {
		state[link] = &socket{}
	}
	return state[link]
}

// protocol returns a name such as TCP, UDPv6 or UNIX-STREAM.
func (c *call) protocol() string {
	name := make([]byte, 32)
	_, _ = unix.Getxattr(descriptorLink(c.thread.id, c.integer(0)), "system.sockprotoname", name) // the kernel refuses what is no socket
	return unix.ByteSliceToString(name)
}

func (c *call) onSocket() (int, error) {
	c.sockets().mu.Lock()
	defer c.sockets().mu.Unlock()
	switch c.number {
	case unix.SYS_BIND:
		return 0, c.replaceAddress(1, c.localAddress)
	case unix.SYS_CONNECT:
		return 0, c.replaceAddress(1, c.remoteAddress)
	case unix.SYS_SENDTO:
		return 0, c.replaceAddress(4, c.remoteAddress)
	case unix.SYS_SENDMSG:
		return 0, c.sendMessage()
	case unix.SYS_SENDMMSG:
		return 0, c.sendFirstMessage()
	case unix.SYS_LISTEN:
		return c.listen()
	case unix.SYS_GETSOCKNAME, unix.SYS_GETPEERNAME:
		return 0, c.restoreAddress(c.args[1], c.args[2])
	case unix.SYS_RECVFROM:
		return 0, c.restoreAddress(c.args[4], c.args[5])
	case unix.SYS_RECVMSG:
		var name uint64 // the first field of its header; the second is the size
		_ = readValue(c, c.args[1], &name)
		return 0, c.restoreAddress(name, c.args[1]+8)
	case unix.SYS_SETSOCKOPT: // IPV6_V6ONLY, which the real address would not suit
		var value int32
		err := readValue(c, c.args[3], &value)
		c.socket().onlyV6 = value != 0
		return 0, err
	}
	return 0, errProceed // a filter of the process's own has stopped it
}

func (c *call) readAddress(at uint64, size int) address {
	return c.read(at, min(size, unix.SizeofSockaddrAny))
}

// replaceAddress passes a sealed address in place of the one that an argument and the next give.
func (c *call) replaceAddress(arg int, translate func(address) (address, error)) error {
	real, err := translate(c.readAddress(c.args[arg], c.integer(arg+1)))
	if err != nil {
		return err
	}
	c.passed[arg], c.passed[arg+1] = c.seal(real), uint64(len(real))
	return errProceed
}

func (c *call) sendMessage() error {
	var header struct { // struct msghdr
		name     uint64
		nameSize uint32
		_        [44]byte
	}
	if err := readValue(c, c.args[1], &header); err != nil {
		return err
	}
	if header.name != 0 && header.nameSize != 0 {
		real, err := c.remoteAddress(c.readAddress(header.name, int(header.nameSize)))
		if err != nil {
			return err
		}
		header.name, header.nameSize = c.seal(real), uint32(len(real))
	}
	c.passed[1] = c.seal(bytesOf(&header))
	return errProceed
}

// sendFirstMessage sends one of several, as sendmmsg may. The kernel could not write its length in sealed memory.
func (c *call) sendFirstMessage() error {
	const lengthAt = 56
	if c.integer(2) == 0 {
		return nil
	}
	c.made, c.passed[2] = unix.SYS_SENDMSG, c.args[3]
	c.after = func(sent int) (int, error) { return 1, c.write(c.args[1]+lengthAt, raw(uint32(sent))) }
	return c.sendMessage()
}

// unchanged returns an address that needs no translation, or refuses it.
func (c *call) unchanged(a address) (address, error) {
	switch family := a.family(); {
	case family == unix.AF_NETLINK, family == unix.AF_UNIX, // with no name, for the kernel to choose one
		family == unix.AF_UNSPEC && c.number == unix.SYS_CONNECT, // elsewhere it passes for AF_INET
		c.task.workspace.Network:
		return a, nil
	}
	return nil, unix.EINVAL
}

func (c *call) localAddress(a address) (address, error) {
	s, asked, name := c.sockets(), a.internet(), a.name()
	switch {
	case strings.HasPrefix(name, "\x00"):
		return s.abstract(name), nil
	case name != "":
		return c.bindFile(name)
	case !asked.IsValid() || c.task.workspace.Network:
		return c.unchanged(a)
	case !isLocal(asked.Addr()):
		return nil, unix.EADDRNOTAVAIL
	case asked.Addr().IsLoopback() && asked.Addr() != loopback(asked.Addr().Is6()):
		c.task.workspace.refuse("tell " + asked.Addr().String() + " from 127.0.0.1")
	}
	socket := c.socket()
	real, err := s.ports.bind(asked, asked.Addr() == netip.IPv6Unspecified() && !socket.onlyV6)
	c.after = func(int) (int, error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		socket.address = asked.Addr()
		return 0, nil
	}
	return internetAddress(a.family(), real), err
}

func (c *call) remoteAddress(a address) (address, error) {
	own, asked, name := c.task.workspace, a.internet(), a.name()
	switch {
	case strings.HasPrefix(name, "\x00"):
		return c.sockets().abstract(name), nil
	case name != "":
		return c.connectFile(name)
	case !asked.IsValid() || own.Network:
		return c.unchanged(a)
	case slices.Contains(addressesOf(own.Services), asked):
		return a, nil
	case !isLocal(asked.Addr()):
		return nil, unix.ENETUNREACH
	}
	// The kernel would bind a datagram socket on every interface, where no reply could be led to it.
	switch socket := c.socket(); {
	case !socket.address.IsValid() && strings.HasPrefix(c.protocol(), "UDP"):
		c.bindAnywhere()
		return nil, errRestart
	case socket.address.IsValid() && c.number == unix.SYS_CONNECT: // getaddrinfo asserts that the two ends have one family
		socket.address = loopback(asked.Addr().Is6())
	}
	real, err := c.sockets().ports.destination(asked)
	return internetAddress(a.family(), real), err
}

// bindAnywhere binds the call's socket to a free port of the workspace's, unless it is bound.
func (c *call) bindAnywhere() {
	family, asked := unix.AF_INET, netip.IPv4Unspecified()
	if strings.HasSuffix(c.protocol(), "v6") {
		family, asked = unix.AF_INET6, netip.IPv6Unspecified()
	}
	real := internetAddress(family, netip.AddrPortFrom(c.sockets().ports.v4, 0))
	_, _ = c.inject(unix.SYS_BIND, c.args[0], c.seal(real), uint64(len(real)))
	if socket := c.socket(); !socket.address.IsValid() {
		socket.address = asked
	}
}

// listen keeps an unbound socket off the machine's other interfaces. Meanwhile no other thread runs,
// which could swap the descriptor.
func (c *call) listen() (int, error) {
	c.interrupt(c.thread.id, c.thread)
	if strings.HasPrefix(c.protocol(), "TCP") {
		c.bindAnywhere()
	}
	return c.inject(unix.SYS_LISTEN, c.args[:]...)
}

func (s *sockets) abstract(name string) address {
	real := fmt.Sprintf("\x00nbcheck-%x", sha256.Sum256([]byte(s.folder+s.prefix+name)))
	s.asked[real] = name
	return unixAddress(real)
}

func (c *call) bindFile(name string) (address, error) {
	s, f := c.sockets(), c.files()
	f.mu.Lock()
	defer f.mu.Unlock()
	file, err := c.find(unix.AT_FDCWD, name, false)
	if err != nil {
		return nil, err
	}
	if file.kind != 0 {
		return nil, unix.EADDRINUSE
	}
	real := filepath.Join(s.folder, s.prefix+strconv.Itoa(len(s.asked)))
	s.asked[real] = name
	c.after = func(int) (int, error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.files[identity(real)] = real
		folder, name := filepath.Split(file.upper())
		return 0, c.onWritable(folder, 0, func(folder string) error { return unix.Link(real, folder+"/"+name) })
	}
	return unixAddress(real), c.files().copyUp(file, true)
}

func (c *call) connectFile(name string) (address, error) {
	f := c.files()
	f.mu.Lock()
	defer f.mu.Unlock()
	file, err := c.find(unix.AT_FDCWD, name, true)
	if err != nil {
		return nil, err
	}
	if file.kind == 0 {
		return nil, unix.ENOENT
	}
	if real, own := c.sockets().files[identity(file.real)]; own {
		return unixAddress(real), nil
	}
	return nil, unix.ECONNREFUSED
}

func identity(path string) [2]uint64 {
	info := lstat(path)
	return [2]uint64{uint64(info.Dev), info.Ino}
}

// restoreAddress turns the address that a call returns back into the one that was asked for.
func (c *call) restoreAddress(at, sizeAt uint64) error {
	var capacity, size int32
	if at == 0 || readValue(c, sizeAt, &capacity) != nil {
		return errProceed
	}
	c.after = func(result int) (int, error) {
		s := c.sockets()
		s.mu.Lock()
		defer s.mu.Unlock()
		_ = readValue(c, sizeAt, &size) // the kernel has just written it
		a := c.readAddress(at, int(min(capacity, size)))
		if name, found := s.asked[a.name()]; found {
			a = unixAddress(name)
		} else if asked, found := s.ports.asked(a.internet()); found {
			if c.number == unix.SYS_GETSOCKNAME && c.socket().address.IsValid() {
				asked = netip.AddrPortFrom(c.socket().address, asked.Port())
			}
			a = internetAddress(a.family(), asked)
		} else {
			return result, nil
		}
		size = int32(len(a))
		return result, cmp.Or(c.write(at, a[:min(capacity, size)]), c.write(sizeAt, bytesOf(&size)))
	}
	return errProceed
}
