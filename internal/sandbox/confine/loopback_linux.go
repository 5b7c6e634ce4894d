package confine

import (
	"net"
	"strconv"

	"golang.org/x/sys/unix"
)

// loopbackScript brings up the one interface of a new network namespace, and gives it the addresses
// of the workspace's services.
func loopbackScript(steps *script, services []Service) {
	const socket4, socket6 = 0, 1 // the lowest descriptors, which the first process has closed
	request := func(name string, value any) []byte {
		ifreq := make([]byte, 40)
		copy(ifreq, name)
		copy(ifreq[unix.IFNAMSIZ:], raw(value))
		return ifreq
	}
	steps.add("socket", unix.SYS_SOCKET, unix.AF_INET, unix.SOCK_DGRAM, 0)
	steps.add("starting the loopback interface", unix.SYS_IOCTL, socket4, unix.SIOCSIFFLAGS, request("lo", uint16(unix.IFF_UP)))
	for i, address := range addressesOf(services) {
		name := "adding the address " + address.Addr().String()
		switch ip := address.Addr(); {
		case ip.IsLoopback():
			continue
		case ip.Is4():
			steps.add(name, unix.SYS_IOCTL, socket4, unix.SIOCSIFADDR,
				request("lo:"+strconv.Itoa(i), unix.RawSockaddrInet4{Family: unix.AF_INET, Addr: ip.As4()}))
		default:
			const prefixLength, loopbackIndex = 128, 1
			steps.add("socket", unix.SYS_SOCKET, unix.AF_INET6, unix.SOCK_DGRAM, 0)
			steps.add(name, unix.SYS_IOCTL, socket6, unix.SIOCSIFADDR, append(ip.AsSlice(), raw([2]uint32{prefixLength, loopbackIndex})...))
		}
		steps.tolerate(unix.EEXIST) // two services on one host
	}
}

// relayServices listens in the workspace at each service's address, and relays to the real one.
func relayServices(c *workspace) error {
	if c.Network {
		return nil
	}
	for _, address := range addressesOf(c.Services) {
		err := onOwnThread(func() error {
			if err := unix.Setns(int(c.namespaces.net.Fd()), unix.CLONE_NEWNET); err != nil {
				return err
			}
			listener, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(address))
			if err == nil {
				c.onClose(func() { listener.Close() })
				go Relay(listener, func() (net.Conn, error) { return net.Dial("tcp", address.String()) })
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
