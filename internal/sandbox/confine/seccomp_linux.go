package confine

import (
	"fmt"
	"os"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// rule gives a system call an action if all its conditions hold. The first rule that matches wins,
// and a call that matches none is allowed.
type rule struct {
	call       uintptr
	action     uint32
	conditions []condition
}

// condition compares some of the lower 32 bits of an argument.
type condition struct {
	offset      int // from the first argument
	mask, value uint32
	test        bpf.JumpTest
}

func masked(arg int, mask, value uint32) condition {
	return condition{8 * arg, mask, value, bpf.JumpEqual}
}

func is(arg int, value uint32) condition { return masked(arg, ^uint32(0), value) }

func isNot(arg int, value uint32) condition {
	return condition{8 * arg, ^uint32(0), value, bpf.JumpNotEqual}
}

func hasAny(arg int, bits uint32) condition { return condition{8 * arg, bits, 0, bpf.JumpNotEqual} }

func below(arg int, limit uint32) condition {
	return condition{8 * arg, ^uint32(0), limit, bpf.JumpLessThan}
}

func (c condition) upperHalf() condition {
	c.offset += 4
	return c
}

func fail(errno syscall.Errno) uint32 { return unix.SECCOMP_RET_ERRNO | uint32(errno) }

func when(call uintptr, action uint32, conditions ...condition) rule {
	return rule{call, action, conditions}
}

func always(action uint32, calls ...uintptr) []rule {
	rules := make([]rule, len(calls))
	for i, call := range calls {
		rules[i] = when(call, action)
	}
	return rules
}

// commonRules close what neither namespaces nor Landlock confine.
func commonRules() []rule {
	denied := fail(unix.EPERM)
	rules := always(denied,
		// A warm process has the capability to mount, which it needs for setns.
		unix.SYS_MOUNT, unix.SYS_UMOUNT2, unix.SYS_PIVOT_ROOT, unix.SYS_CHROOT, unix.SYS_MOUNT_SETATTR, unix.SYS_MOVE_MOUNT,
		unix.SYS_OPEN_TREE, unix.SYS_OPEN_TREE_ATTR, unix.SYS_FSOPEN, unix.SYS_FSPICK, unix.SYS_FSMOUNT, unix.SYS_OPEN_BY_HANDLE_AT,
		// The kernel's keyrings and log may hold credentials.
		unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_SYSLOG, unix.SYS_BPF)
	// A filter cannot see what these do. Programs fall back on the older calls.
	rules = append(rules, always(fail(unix.ENOSYS), unix.SYS_IO_URING_SETUP, unix.SYS_CLONE3)...)
	return append(rules,
		when(unix.SYS_CLONE, denied, hasAny(0, unix.CLONE_NEWUSER|unix.CLONE_NEWNS|unix.CLONE_NEWPID)),
		when(unix.SYS_UNSHARE, denied, hasAny(0, unix.CLONE_NEWUSER|unix.CLONE_NEWNS|unix.CLONE_NEWPID)),
		when(unix.SYS_IOCTL, denied, is(1, unix.TIOCSTI)),
		// Other families, such as a virtual machine's sockets, pass through a network namespace.
		when(unix.SYS_SOCKET, fail(unix.EAFNOSUPPORT),
			isNot(0, unix.AF_UNIX), isNot(0, unix.AF_INET), isNot(0, unix.AF_INET6), isNot(0, unix.AF_NETLINK)),
	)
}

// assemble turns rules into a filter.
func assemble(rules []rule) ([]bpf.RawInstruction, error) {
	architecture, known := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	if !known {
		return nil, fmt.Errorf("there is no system call filter for %s", runtime.GOARCH)
	}
	// Offsets in struct seccomp_data.
	const callAt, architectureAt, argumentsAt = 0, 4, 16
	const x32Calls = 1 << 30
	loadCall := bpf.LoadAbsolute{Off: callAt, Size: 4}
	program := []bpf.Instruction{
		// Another ABI has other numbers, which would slip past the rules.
		bpf.LoadAbsolute{Off: architectureAt, Size: 4},
		bpf.JumpIf{Cond: bpf.JumpEqual, Val: architecture, SkipFalse: 2},
		loadCall,
		bpf.JumpIf{Cond: bpf.JumpLessThan, Val: x32Calls, SkipTrue: 1},
		bpf.RetConstant{Val: fail(unix.ENOSYS)},
	}
	for _, r := range rules {
		left := uint8(3*len(r.conditions) + 1) // instructions up to the rule's end
		program = append(program, bpf.JumpIf{Cond: bpf.JumpEqual, Val: uint32(r.call), SkipFalse: left})
		for _, c := range r.conditions {
			left -= 3
			program = append(program,
				bpf.LoadAbsolute{Off: uint32(argumentsAt + c.offset), Size: 4},
				bpf.ALUOpConstant{Op: bpf.ALUOpAnd, Val: c.mask},
				bpf.JumpIf{Cond: c.test, Val: c.value, SkipFalse: left})
		}
		program = append(program, bpf.RetConstant{Val: r.action})
		if len(r.conditions) > 0 {
			program = append(program, loadCall)
		}
	}
	return bpf.Assemble(append(program, bpf.RetConstant{Val: unix.SECCOMP_RET_ALLOW}))
}

// Without this, kernels before 5.16 slow a filtered process down with Spectre mitigations.
const filterFlags = unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW

// install filters the calling thread, and whatever it forks. It returns a listener if flags ask for one.
func install(flags uintptr, rules []rule) (int, error) {
	filter, err := assemble(rules)
	if err != nil {
		return 0, err
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: (*unix.SockFilter)(unsafe.Pointer(&filter[0]))}
	result, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags|filterFlags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return 0, os.NewSyscallError("seccomp", errno)
	}
	return int(result), nil
}

// filterStep adds a filter to a script.
func filterStep(steps *script, rules []rule) error {
	filter, err := assemble(rules)
	steps.add("seccomp", unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, filterFlags, chain{raw(uint64(len(filter))), raw(filter)})
	return err
}
