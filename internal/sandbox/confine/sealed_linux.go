package confine

import (
	"encoding/binary"
	"math/bits"

	"golang.org/x/sys/unix"
)

// The tracer puts the arguments that it rewrites in sealed memory: a read-only mapping, at one address
// in every traced process, that no system call may change. The stack would not do. Another thread could
// swap a socket's address there after it was checked, and below a goroutine's stack lies other data.
//
// The mapping is made before a program's first system call. It lies in the lowest 4 GiB, above any
// usual program, so that a filter can pass nearly all calls on memory by their address alone.
const (
	sealedStart = 0x7000_0000
	sealedSize  = 32 << 20
	sealedFlags = unix.MAP_PRIVATE | unix.MAP_ANONYMOUS | unix.MAP_NORESERVE | unix.MAP_FIXED_NOREPLACE

	untagged = 1<<56 - 1 // the bits of an address that the kernel heeds
)

type span struct{ address, size uint64 }

// sealedMemory lends spans whose sizes are powers of two.
type sealedMemory struct {
	used uint64
	free [64][]span
}

func (c *call) mapSealedMemory() {
	c.thread.fresh = false
	if _, err := c.inject(mapCall, sealedStart, sealedSize, unix.PROT_READ, sealedFlags, ^uint64(0), 0); err != nil && !c.lost {
		c.task.workspace.note(Distorted, "the sandbox cannot trace a program of its, which leaves it no memory: "+err.Error())
		_ = unix.Kill(c.thread.id, unix.SIGKILL)
	}
}

// seal copies data to where the thread can only read it, until its call ends. A NUL follows it.
// If it fails, the address is one that the kernel refuses.
func (c *call) seal(data []byte) uint64 {
	const word, smallest, invalid = 8, 255, ^uint64(0)
	padded := make([]byte, (len(data)/word+1)*word)
	copy(padded, data)
	m, class := &c.sealed, bits.Len(uint(len(padded)-1)|smallest)
	lent := span{sealedStart + m.used, 1 << class}
	switch free := m.free[class]; {
	case len(free) > 0:
		lent, m.free[class] = free[len(free)-1], free[:len(free)-1]
	case m.used+lent.size > sealedSize:
		return invalid
	default:
		m.used += lent.size
	}
	c.borrowed = append(c.borrowed, lent)
	for at := 0; at < len(padded); at += word {
		if ptrace(unix.PTRACE_POKEDATA, c.thread.id, uintptr(lent.address)+uintptr(at), uintptr(binary.NativeEndian.Uint64(padded[at:]))) != nil {
			return invalid
		}
	}
	return lent.address
}

func (c *call) release() {
	for _, lent := range c.borrowed {
		class := bits.TrailingZeros64(lent.size)
		c.sealed.free[class] = append(c.sealed.free[class], lent)
	}
	c.borrowed = nil
}

// memoryCalls take an address and a length as their first arguments.
var memoryCalls = []uintptr{mapCall, unix.SYS_MUNMAP, unix.SYS_MPROTECT, unix.SYS_PKEY_MPROTECT, unix.SYS_MADVISE, unix.SYS_MREMAP}

// sealRules stop the calls whose range starts low enough to reach the sealed memory.
func sealRules() []rule {
	low := func(arg int) []condition {
		return []condition{masked(arg, untagged>>32, 0).upperHalf(), below(arg, sealedStart+sealedSize)}
	}
	rules := []rule{
		when(mapCall, allowed, masked(3, unix.MAP_FIXED, 0)),
		when(unix.SYS_MREMAP, traced, append(low(4), hasAny(3, unix.MREMAP_FIXED))...),
	}
	for _, call := range memoryCalls {
		rules = append(rules, when(call, traced, low(0)...))
	}
	return append(rules, always(fail(unix.ENOSYS), unix.SYS_USERFAULTFD, unix.SYS_PROCESS_MADVISE)...)
}

func (c *call) guardSealedMemory() error {
	overlaps := func(address, size uint64) bool {
		address &= untagged
		return address < sealedStart+sealedSize && (address >= sealedStart || size > sealedStart-address)
	}
	moves := c.number == unix.SYS_MREMAP && c.args[3]&unix.MREMAP_FIXED != 0
	if overlaps(c.args[0], c.args[1]) || moves && overlaps(c.args[4], c.args[2]) {
		return unix.ENOMEM
	}
	return errProceed
}
