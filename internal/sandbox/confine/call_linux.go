package confine

import (
	"bytes"
	"errors"
	"os"
	"strconv"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// call is a system call at which a traced thread has stopped.
type call struct {
	*tracer
	thread *thread

	number, made uintptr   // as the thread asked, and as the kernel is to see it
	args, passed [6]uint64 // likewise

	after func(result int) (int, error) // changes the result of a call that proceeds and succeeds

	saved    *registers // as the thread had them
	injected bool       // the thread is now at the exit of another call
	signals  uint64     // those that it had blocked before that
	lost     bool       // it ended meanwhile
	borrowed []span     // of the sealed memory
}

// What can become of a call, besides an answer.
var (
	errProceed = errors.New("the kernel is to carry the call out")
	errRestart = errors.New("the thread is to make the call again")
)

// conclude does what a handler has decided.
func (c *call) conclude(value int, err error) {
	id := c.thread.id
	switch {
	case c.lost:
	case c.injected:
		if err == errProceed {
			err = errRestart
		}
		query(unix.PTRACE_SETSIGMASK, id, &c.signals)
		c.leave(value, err)
	case err != errProceed:
		skipped := *c.registers()
		skipped.setResult(resultOf(value, err))
		skipped.skip(id)
	case c.passed != c.args || c.after != nil:
		c.registers().enter(id, c.made, c.passed)
		c.thread.unfinished = c
		return
	}
	c.release()
}

// finish ends a call that has proceeded. Compilers rely on its arguments' registers being unchanged.
func (c *call) finish(result int) {
	var err error
	if c.after != nil && result >= 0 {
		result, err = c.after(result)
	}
	c.leave(result, err)
	c.release()
}

func (c *call) leave(value int, err error) {
	if err == errRestart {
		c.saved.rewind(c.thread.id, c.number, c.args)
		return
	}
	c.saved.setResult(resultOf(value, err))
	c.saved.store(c.thread.id)
}

func resultOf(value int, err error) int {
	if err == nil {
		return value
	}
	if errno, known := errors.AsType[syscall.Errno](err); known {
		return -int(errno)
	}
	return -int(unix.EIO)
}

func (c *call) registers() *registers {
	if c.saved == nil {
		c.saved = &registers{}
		_ = unix.PtraceGetRegs(c.thread.id, &c.saved.PtraceRegs) // if it has been killed, nothing more runs
	}
	return c.saved
}

func (r *registers) store(thread int) { _ = unix.PtraceSetRegs(thread, &r.PtraceRegs) }

// inject has the thread make another call first, and waits for that, so it must not block.
func (c *call) inject(number uintptr, values ...uint64) (int, error) {
	var args [6]uint64
	copy(args[:], values)
	id := c.thread.id
	switch {
	case c.lost:
		return 0, unix.ESRCH
	case c.injected:
		c.saved.rewind(id, number, args)
	default:
		c.injected = true
		all := ^uint64(0)
		query(unix.PTRACE_GETSIGMASK, id, &c.signals)
		query(unix.PTRACE_SETSIGMASK, id, &all) // no handler may run with these registers
		c.registers().enter(id, number, args)
	}
	for signal := unix.Signal(0); ; {
		_ = ptrace(unix.PTRACE_SYSCALL, id, 0, uintptr(signal))
		stop := c.awaitOwnStop()
		if c.lost {
			return 0, unix.ESRCH
		}
		signal = stop.signal()
		info := systemCallOf(id)
		if info.stage == unix.PTRACE_SYSCALL_INFO_EXIT && info.result() < 0 {
			return 0, unix.Errno(-info.result())
		} else if info.stage == unix.PTRACE_SYSCALL_INFO_EXIT {
			return info.result(), nil
		}
	}
}

// awaitOwnStop leaves other threads stopped. It collects those that end, since the end of a
// process's first thread is not reported before theirs.
func (c *call) awaitOwnStop() event {
	for {
		next, err := awaitEvent()
		if err != nil {
			c.lost = true
			return next
		}
		replaced := false
		if next.cause() == unix.PTRACE_EVENT_EXEC {
			former, _ := unix.PtraceGetEventMsg(next.thread)
			replaced = int(former) == c.thread.id || next.thread == c.thread.id
		}
		if next.thread == c.thread.id && next.status.Stopped() && !replaced {
			return next
		}
		c.queued = append(c.queued, next)
		if replaced || next.thread == c.thread.id {
			c.lost = true
			return next
		}
	}
}

// integer returns an argument of C's type int.
func (c *call) integer(arg int) int { return int(int32(c.args[arg])) }

// read returns less where the thread's memory ends.
func (c *call) read(address uint64, size int) []byte {
	if size <= 0 {
		return nil
	}
	data := make([]byte, size)
	n, _ := unix.ProcessVMReadv(c.thread.id, local(data), []unix.RemoteIovec{{Base: uintptr(address), Len: size}}, 0)
	return data[:max(n, 0)]
}

// readText reads a string of at most a length.
func (c *call) readText(address uint64, longest int) (string, error) {
	for _, size := range []int{256, longest} {
		data := c.read(address, size)
		if text, _, ended := bytes.Cut(data, []byte{0}); ended {
			return string(text), nil
		}
		if len(data) < size {
			return "", unix.EFAULT
		}
	}
	return "", unix.ENAMETOOLONG
}

// readValue fills a structure that holds no Go pointer.
func readValue[T any](c *call, address uint64, value *T) error {
	if data := bytesOf(value); copy(data, c.read(address, len(data))) < len(data) {
		return unix.EFAULT
	}
	return nil
}

func bytesOf[T any](value *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(value)), unsafe.Sizeof(*value))
}

func (c *call) write(address uint64, data []byte) error {
	if len(data) == 0 {
		return nil
	}
	if n, _ := unix.ProcessVMWritev(c.thread.id, local(data), []unix.RemoteIovec{{Base: uintptr(address), Len: len(data)}}, 0); n < len(data) {
		return unix.EFAULT
	}
	return nil
}

func local(data []byte) []unix.Iovec {
	vector := unix.Iovec{Base: &data[0]}
	vector.SetLen(len(data))
	return []unix.Iovec{vector}
}

// descriptorLink names one of a thread's descriptors, or its working folder.
func descriptorLink(thread, descriptor int) string {
	if descriptor == unix.AT_FDCWD {
		return procPath(thread, "cwd")
	}
	return procPath(thread, "fd/"+strconv.Itoa(descriptor))
}

func descriptorInfo(thread, descriptor int, field string) string {
	info, _ := os.ReadFile(procPath(thread, "fdinfo/"+strconv.Itoa(descriptor))) // "" matches nothing
	return procField(info, field)
}
