package confine

import (
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// script is a list of system calls. Confinement is written as data because it is applied where no
// Go can run: between fork and exec, and in forks of a Python process.
type script []step

type step struct {
	name     string // for errors
	call     uintptr
	args     []any         // each an int, *os.File, string, []string, []byte or chain
	harmless syscall.Errno // a failure to pass over
}

// goTo is no system call: the script goes on at the step whose index is its argument.
const goTo = ^uintptr(0)

// chain is structures that each end in a pointer to the next.
type chain [][]byte

func (s *script) add(name string, call uintptr, args ...any) {
	*s = append(*s, step{name: name, call: call, args: args})
}

// tolerate lets the latest step fail in one way.
func (s *script) tolerate(errno syscall.Errno) { (*s)[len(*s)-1].harmless = errno }

// raw lays a fixed-size value out as the kernel expects it.
func raw(value any) []byte {
	data, err := binary.Append(nil, binary.NativeEndian, value)
	if err != nil {
		panic(err)
	}
	return data
}

// rawStep is a step whose arguments are machine words.
type rawStep struct {
	call     uintptr
	args     [6]uintptr
	harmless syscall.Errno
}

// compile turns steps into words. The memory that they point at stays put until it is unpinned.
func (s script) compile(pins *runtime.Pinner) []rawStep {
	point := func(data []byte, next uintptr) uintptr {
		data = binary.NativeEndian.AppendUint64(append([]byte{}, data...), uint64(next))
		pins.Pin(&data[0])
		return uintptr(unsafe.Pointer(&data[0]))
	}
	steps := make([]rawStep, len(s))
	for i, step := range s {
		steps[i] = rawStep{call: step.call, harmless: step.harmless}
		for j, arg := range step.args {
			word := &steps[i].args[j]
			switch arg := arg.(type) {
			case int:
				*word = uintptr(arg)
			case *os.File:
				*word = arg.Fd()
			case string:
				*word = point([]byte(arg), 0)
			case []byte:
				*word = point(arg, 0)
			case chain:
				for k := len(arg) - 1; k >= 0; k-- {
					*word = point(arg[k], *word)
				}
			case []string:
				var list []byte
				for _, text := range arg {
					list = binary.NativeEndian.AppendUint64(list, uint64(point([]byte(text), 0)))
				}
				*word = point(list, 0)
			default:
				panic(fmt.Sprintf("%s has an argument of type %T", step.name, arg))
			}
		}
	}
	return steps
}

// child is a process that the supervisor has forked.
type child struct {
	pid    int
	status chan syscall.WaitStatus // gets one value
}

// launch says how to start a child.
type launch struct {
	flags   uintptr
	prepare func() error // gives the forking thread what a child can only inherit; may be nil
	build   func(report int) script
	attach  func(pid int) (*tracer, error) // may be nil
}

// spawn runs a script in a new process, and returns once that has closed report, as exec does. A
// thread of its own forks the child, traces it if need be, waits for it and then ends.
func spawn(l launch) (*child, error) {
	var pipe [2]int
	if err := unix.Pipe2(pipe[:], unix.O_CLOEXEC); err != nil {
		return nil, err
	}
	failures := os.NewFile(uintptr(pipe[0]), "pipe")
	defer failures.Close()
	report, err := outOfTheWay(pipe[1])
	if err != nil {
		return nil, err
	}
	var pins runtime.Pinner
	defer pins.Unpin()
	s := l.build(int(report.Fd()))
	c, steps, started := &child{status: make(chan syscall.WaitStatus, 1)}, s.compile(&pins), make(chan error)
	go func() {
		runtime.LockOSThread()
		tracer, err := c.start(l, steps, report)
		started <- err
		if tracer != nil {
			tracer.run(c)
		} else if ended, err := awaitEvent(); err == nil {
			c.status <- syscall.WaitStatus(ended.status)
		}
	}()
	err = <-started
	report.Close()
	if err != nil {
		return nil, err
	}
	var failure [2]uint32
	if err := binary.Read(failures, binary.NativeEndian, &failure); err != io.EOF {
		return nil, fmt.Errorf("%s: %w", s[failure[0]].name, syscall.Errno(failure[1]))
	}
	runtime.KeepAlive(s)
	return c, nil
}

func (c *child) start(l launch, steps []rawStep, report *os.File) (*tracer, error) {
	if l.prepare != nil {
		if err := l.prepare(); err != nil {
			return nil, err
		}
	}
	var errno syscall.Errno
	syscall.ForkLock.Lock()
	c.pid, errno = forkAndRun(l.flags, steps, report.Fd())
	syscall.ForkLock.Unlock()
	switch {
	case errno != 0:
		return nil, os.NewSyscallError("clone", errno)
	case l.attach == nil:
		return nil, nil
	}
	return l.attach(c.pid)
}

// forkAndRun forks. The child has no Go runtime: it must not allocate, grow its stack or take a signal.
//
//go:nosplit
//go:norace
//go:nocheckptr
func forkAndRun(flags uintptr, steps []rawStep, report uintptr) (int, syscall.Errno) {
	all, before := ^uint64(0), uint64(0)
	_, _, _ = syscall.RawSyscall6(unix.SYS_RT_SIGPROCMASK, unix.SIG_SETMASK, uintptr(unsafe.Pointer(&all)), uintptr(unsafe.Pointer(&before)), 8, 0, 0)
	pid, _, errno := syscall.RawSyscall6(unix.SYS_CLONE, flags|uintptr(unix.SIGCHLD), 0, 0, 0, 0, 0)
	if pid != 0 || errno != 0 {
		_, _, _ = syscall.RawSyscall6(unix.SYS_RT_SIGPROCMASK, unix.SIG_SETMASK, uintptr(unsafe.Pointer(&before)), 0, 8, 0, 0)
		return int(pid), errno
	}
	for next := uintptr(0); next < uintptr(len(steps)); {
		i, s := next, &steps[next]
		if s.call == goTo {
			next = s.args[0]
			continue
		}
		next++
		_, _, errno = syscall.RawSyscall6(s.call, s.args[0], s.args[1], s.args[2], s.args[3], s.args[4], s.args[5])
		if errno != 0 && errno != s.harmless {
			failure := [2]uint32{uint32(i), uint32(errno)}
			_, _, _ = syscall.RawSyscall6(unix.SYS_WRITE, report, uintptr(unsafe.Pointer(&failure)), 8, 0, 0, 0)
			break
		}
	}
	for {
		_, _, _ = syscall.RawSyscall6(unix.SYS_EXIT_GROUP, 126, 0, 0, 0, 0, 0)
	}
}

// onOwnThread runs a function that changes its thread for good. The thread ends with it.
func onOwnThread(f func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		done <- f()
	}()
	return <-done
}
