package confine

import (
	"cmp"
	"math/rand/v2"
	"net/netip"
	"syscall"

	"golang.org/x/sys/unix"
)

// ports stands in for a workspace's own loopback interface. All of 127.0.0.0/8 is this machine, so the
// workspace gets two addresses of it, at random, for 127.0.0.1 and for ::1. Its servers then clash with
// no other's, and its clients find no other server, unless one listens on every address. A port that
// such a server has is replaced by a free one.
type ports struct {
	v4, v6, spare netip.Addr
	moved         map[uint16]uint16 // the real port, by the one that was asked for
	dual          map[uint16]bool   // the server on a port that was asked for has both families, and is at v4
}

func newPorts() ports {
	v4 := netip.AddrFrom4([4]byte{127, byte(2 + rand.N(250)), byte(rand.N(256)), byte(4*rand.N(63) + 1)})
	return ports{v4: v4, v6: v4.Next(), spare: v4.Next().Next(), moved: map[uint16]uint16{}, dual: map[uint16]bool{}}
}

func isLocal(ip netip.Addr) bool { return ip.IsLoopback() || ip.IsUnspecified() }

// bind returns the real address for a server.
func (p *ports) bind(asked netip.AddrPort, dual bool) (_ netip.AddrPort, err error) {
	port := asked.Port()
	if port == 0 {
		port, err = p.free()
	} else if !p.isClear(p.real(port)) {
		p.moved[port], err = p.free()
	}
	if asked.Addr().Is6() {
		p.dual[port] = dual
	}
	return netip.AddrPortFrom(p.host(asked.Addr(), port), p.real(port)), err
}

// destination returns the real address for a client. If that is not the workspace's, it is one where nothing listens.
func (p *ports) destination(asked netip.AddrPort) (_ netip.AddrPort, err error) {
	port := p.real(asked.Port())
	if !p.isClear(port) {
		port, err = p.free()
	}
	return netip.AddrPortFrom(p.host(asked.Addr(), asked.Port()), port), err
}

func (p *ports) real(port uint16) uint16 { return cmp.Or(p.moved[port], port) }

func (p *ports) host(asked netip.Addr, port uint16) netip.Addr {
	if asked.Is6() && !p.dual[port] {
		return p.v6
	}
	return p.v4
}

// asked returns the address that a real one stands for.
func (p *ports) asked(real netip.AddrPort) (_ netip.AddrPort, found bool) {
	port := real.Port()
	for asked, moved := range p.moved {
		if moved == real.Port() {
			port = asked
		}
	}
	return netip.AddrPortFrom(loopback(real.Addr() == p.v6), port), real.Addr() == p.v4 || real.Addr() == p.v6
}

func loopback(v6 bool) netip.Addr {
	if v6 {
		return netip.IPv6Loopback()
	}
	return netip.AddrFrom4([4]byte{127, 0, 0, 1})
}

// isClear reports whether no server has a port on every address, by binding it on one that none uses.
func (p *ports) isClear(port uint16) bool {
	_, streamErr := tryToBind(unix.SOCK_STREAM, p.spare, port)
	_, datagramErr := tryToBind(unix.SOCK_DGRAM, p.spare, port)
	return streamErr == nil && datagramErr == nil
}

// free returns a port that is clear, and that none of the workspace's servers has.
func (p *ports) free() (uint16, error) {
	const attempts = 100
	for range attempts {
		port, err := tryToBind(unix.SOCK_STREAM, p.v4, 0)
		if err != nil || p.isClear(port) && p.moved[port] == 0 {
			return port, err
		}
	}
	return 0, unix.EADDRINUSE
}

func tryToBind(kind int, ip netip.Addr, port uint16) (uint16, error) {
	syscall.ForkLock.RLock() // or a fork of the supervisor would hold the port until its exec
	defer syscall.ForkLock.RUnlock()
	socket, err := unix.Socket(unix.AF_INET, kind|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	defer unix.Close(socket)
	if kind == unix.SOCK_STREAM && port != 0 { // closed connections do not count
		_ = unix.SetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_REUSEADDR, 1)
	}
	if err := unix.Bind(socket, &unix.SockaddrInet4{Addr: ip.As4(), Port: int(port)}); err != nil {
		return 0, err
	}
	bound, err := unix.Getsockname(socket)
	if err != nil {
		return 0, err
	}
	return uint16(bound.(*unix.SockaddrInet4).Port), nil
}
