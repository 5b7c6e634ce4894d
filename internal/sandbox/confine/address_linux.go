package confine

import (
	"encoding/binary"
	"net/netip"
	"slices"

	"golang.org/x/sys/unix"
)

// address is a struct sockaddr of any family.
type address []byte

func (a address) family() int {
	if len(a) < 2 {
		return none
	}
	return int(binary.NativeEndian.Uint16(a))
}

func (a address) internet() netip.AddrPort {
	switch {
	case a.family() == unix.AF_INET && len(a) >= 8:
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte(a[4:])), binary.BigEndian.Uint16(a[2:]))
	case a.family() == unix.AF_INET6 && len(a) >= 24:
		return netip.AddrPortFrom(netip.AddrFrom16([16]byte(a[8:])).Unmap(), binary.BigEndian.Uint16(a[2:]))
	}
	return netip.AddrPort{}
}

// name returns a Unix socket's path, or its abstract name with the NUL that starts it.
func (a address) name() string {
	switch {
	case a.family() != unix.AF_UNIX || len(a) == 2:
		return ""
	case a[2] == 0:
		return string(a[2:])
	}
	return unix.ByteSliceToString(a[2:])
}

func internetAddress(family int, to netip.AddrPort) address {
	a := binary.BigEndian.AppendUint16(binary.NativeEndian.AppendUint16(nil, uint16(family)), to.Port())
	if ip := to.Addr().As16(); family == unix.AF_INET6 {
		return slices.Concat(a, make([]byte, 4), ip[:], make([]byte, 4))
	}
	return slices.Concat(a, to.Addr().AsSlice(), make([]byte, 8))
}

func unixAddress(name string) address {
	if name[0] != 0 {
		name += "\x00"
	}
	return append(binary.NativeEndian.AppendUint16(nil, unix.AF_UNIX), name...)
}
