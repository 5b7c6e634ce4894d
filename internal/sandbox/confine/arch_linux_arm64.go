package confine

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

const mapCall = unix.SYS_MMAP

func ownPathCalls() map[uintptr]pathCall {
	return map[uintptr]pathCall{unix.SYS_NEWFSTATAT: {action: describes, path: pathArg{0, 1}, flags: 3, value: 2}}
}

var oldTimeCalls, forkCalls []uintptr

var semaphoreCalls = []uintptr{unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP}

type registers struct{ unix.PtraceRegs }

func (r registers) enter(thread int, number uintptr, args [6]uint64) {
	copy(r.Regs[:], args[:])
	r.store(thread)
	setSystemCall(thread, int32(number))
}

func (r registers) skip(thread int) {
	r.store(thread)
	setSystemCall(thread, -1)
}

func (r registers) rewind(thread int, number uintptr, args [6]uint64) {
	const instructionSize = 4
	copy(r.Regs[:], args[:])
	r.Regs[8], r.Pc = uint64(number), r.Pc-instructionSize
	r.store(thread)
}

func (r *registers) setResult(result int) { r.Regs[0] = uint64(result) }

// setSystemCall changes a call that has begun, whose number the kernel has taken from its register.
func setSystemCall(thread int, number int32) {
	vector := local(bytesOf(&number))
	_, _, _ = unix.RawSyscall6(unix.SYS_PTRACE, unix.PTRACE_SETREGSET, uintptr(thread), unix.NT_ARM_SYSTEM_CALL, uintptr(unsafe.Pointer(&vector[0])), 0, 0)
}
