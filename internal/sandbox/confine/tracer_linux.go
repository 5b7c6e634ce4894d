package confine

import (
	"fmt"
	"runtime"
	"slices"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A tracer gives a task the view that namespaces would, where there are none, and records what the
// task reads. A seccomp filter stops each system call that names a file or an address, and the tracer
// answers it, rewrites it or lets it proceed. Unlike a seccomp notification, such a stop cannot be
// interrupted by a signal.
//
// The tracer is not the wall around files. Another thread can change a path after the tracer has read
// it, and Landlock then decides as it would have anyway. What Landlock does not cover, the tracer does
// itself, or passes in memory that the task cannot change.
//
// ptrace obeys only the thread that attached, so each task has a thread of its own.

const traceOptions = unix.PTRACE_O_TRACESECCOMP | unix.PTRACE_O_TRACESYSGOOD | unix.PTRACE_O_EXITKILL |
	unix.PTRACE_O_TRACEFORK | unix.PTRACE_O_TRACEVFORK | unix.PTRACE_O_TRACECLONE | unix.PTRACE_O_TRACEEXEC

const syscallStop = unix.SIGTRAP | 0x80

type tracer struct {
	*supervisor
	task     *task
	threads  map[int]*thread
	queued   []event // arrived while another thread's event was awaited
	sealed   sealedMemory
	pin      pin
	listings map[listing][]entry
	inputs   *inputLog // nil unless recording
}

// thread is one of a task's.
type thread struct {
	id         int
	unfinished *call  // whose end the tracer awaits
	fresh      bool   // it has executed a program, and has no sealed memory yet
	stale      bool   // its process has a descriptor of a file that has been copied up
	names      string // those that matter in the folders that it lists
}

type event struct {
	thread int
	status unix.WaitStatus
}

// seize attaches the calling thread to a task's first process, which waits at its gate, and opens that.
func (s *supervisor) seize(t *task, pid int) (*tracer, error) {
	if err := ptrace(unix.PTRACE_SEIZE, pid, 0, traceOptions); err != nil {
		_ = unix.Kill(pid, unix.SIGKILL)
		return nil, fmt.Errorf("processes cannot be traced here (ptrace: %w)", err)
	}
	tracer := &tracer{supervisor: s, task: t, threads: map[int]*thread{}, listings: map[listing][]entry{}}
	if s.Record {
		tracer.inputs = newInputLog(s.inputFile(t.id))
	}
	_, _ = t.gate.Write([]byte{0}) // it fails if the process has ended, which the tracer then learns
	return tracer, nil
}

// run serves a task until its last process has ended.
func (t *tracer) run(first *child) {
	defer t.inputs.close()
	for {
		next, err := t.next()
		if err != nil {
			return
		}
		if next.status.Stopped() {
			t.stopped(next)
			continue
		}
		t.forget(next.thread)
		if first != nil && next.thread == first.pid {
			first.status <- syscall.WaitStatus(next.status)
			first = nil
		}
	}
}

func (t *tracer) next() (event, error) {
	if len(t.queued) == 0 {
		return awaitEvent()
	}
	next := t.queued[0]
	t.queued = t.queued[1:]
	return next, nil
}

func awaitEvent() (next event, err error) {
	next.thread, err = unix.Wait4(-1, &next.status, unix.WALL|unix.WNOTHREAD, nil)
	if err == unix.EINTR {
		return awaitEvent()
	}
	return next, err
}

func (t *tracer) forget(id int) {
	t.pin.release()
	if ended := t.threads[id]; ended != nil && ended.unfinished != nil {
		ended.unfinished.release()
	}
	delete(t.threads, id)
}

func (t *tracer) thread(id int) *thread {
	if t.threads[id] == nil {
		t.threads[id] = &thread{id: id}
	}
	return t.threads[id]
}

func (e event) cause() int { return int(e.status >> 16) }

// signal returns the signal that a thread has stopped to receive, or 0.
func (e event) signal() unix.Signal {
	if e.cause() != 0 || e.status.StopSignal() == syscallStop {
		return 0
	}
	return e.status.StopSignal()
}

// stopped deals with a stop, and resumes the thread. A request fails only if the thread has been
// killed, which a later event reports.
func (t *tracer) stopped(stop event) {
	switch thread := t.thread(stop.thread); {
	case stop.cause() == unix.PTRACE_EVENT_STOP && stop.status.StopSignal() != unix.SIGTRAP: // job control
		_ = ptrace(unix.PTRACE_LISTEN, thread.id, 0, 0)
		return
	case stop.cause() == unix.PTRACE_EVENT_EXEC: // by any thread, which now has the first one's id
		former, _ := unix.PtraceGetEventMsg(thread.id)
		t.forget(int(former))
		t.forget(thread.id)
		t.thread(thread.id).fresh = t.Backend == Landlock
	case stop.cause() == unix.PTRACE_EVENT_SECCOMP, stop.status.StopSignal() == syscallStop:
		if !t.atSystemCall(thread) {
			return
		}
	}
	request := unix.PTRACE_CONT
	if thread := t.thread(stop.thread); thread.unfinished != nil || thread.fresh || thread.stale {
		request = unix.PTRACE_SYSCALL
	}
	_ = ptrace(request, stop.thread, 0, uintptr(stop.signal()))
}

// atSystemCall reports whether the thread is still this tracer's to resume.
func (t *tracer) atSystemCall(thread *thread) bool {
	info := systemCallOf(thread.id)
	if info.stage == unix.PTRACE_SYSCALL_INFO_EXIT {
		if c := thread.unfinished; c != nil {
			thread.unfinished = nil
			c.finish(info.result())
		}
		return true
	}
	c := &call{tracer: t, thread: thread, number: uintptr(info.number), args: info.args, made: uintptr(info.number), passed: info.args}
	if thread.fresh {
		c.mapSealedMemory()
	} else if thread.stale {
		c.reopenCopied()
	}
	switch {
	case c.injected:
		c.conclude(0, errRestart)
	case info.stage != unix.PTRACE_SYSCALL_INFO_SECCOMP:
	case t.handOver(c):
		return false
	default:
		t.pin.follow(thread.id, c.number)
		c.conclude(c.decide())
	}
	return !c.lost
}

// handOver passes a warm process's fork to a tracer of its own, once it has its task's tag.
func (t *tracer) handOver(c *call) bool {
	if t.task.forks == nil {
		return false
	}
	t.mu.Lock()
	fork := t.tasks[t.tags.of(c.thread.id)]
	t.mu.Unlock()
	if fork == nil || fork.warm != t.task {
		return false
	}
	c.conclude(0, nil)
	t.forget(c.thread.id)
	_ = ptrace(unix.PTRACE_DETACH, c.thread.id, 0, 0)
	go func() {
		runtime.LockOSThread()
		if tracer, err := t.seize(fork, c.thread.id); err == nil { // or else the warm process reports its end
			tracer.run(nil)
		}
	}()
	return true
}

func (c *call) decide() (int, error) {
	if shape, found := pathCalls()[c.number]; found {
		return c.onFiles(shape)
	}
	switch {
	case c.number == unix.SYS_PTRACE, c.number == unix.SYS_CLONE && c.args[0]&unix.CLONE_UNTRACED != 0:
		c.task.workspace.note(Distorted, "the sandbox traces code here, so that code cannot trace or debug a process itself")
		return 0, unix.EPERM
	case slices.Contains(affinityCalls, c.number):
		return 0, errProceed
	case slices.Contains(ipcCalls, c.number):
		c.task.workspace.refuse("give it System V IPC or message queues")
		return 0, unix.EPERM
	case slices.Contains(memoryCalls, c.number):
		return 0, c.guardSealedMemory()
	case slices.Contains(signalCalls, c.number):
		return 0, c.signal()
	}
	return c.onSocket()
}

// signal lets a process signal only its own workspace.
func (c *call) signal() error {
	target, own := c.integer(0), c.task.workspace
	inGroup := func(pid int) bool {
		group, _ := unix.Getpgid(pid)
		return group == -target && c.workspaceOf(pid) == own
	}
	if target == 0 || c.workspaceOf(target) == own || target < -1 && slices.ContainsFunc(numberedEntries("/proc"), inGroup) {
		return errProceed // the target is in a register, which the caller cannot change
	}
	return unix.ESRCH
}

// interrupt stops the other threads of a thread's process, which stay stopped until the tracer's
// next event, and returns them all.
func (t *tracer) interrupt(member int, running *thread) (threads []*thread) {
	for _, id := range numberedEntries(procPath(member, "task")) {
		if id == running.id || ptrace(unix.PTRACE_INTERRUPT, id, 0, 0) == nil {
			threads = append(threads, t.thread(id))
		}
	}
	for _, thread := range threads {
		for statField(thread.id, stateField) == "R" {
			time.Sleep(50 * time.Microsecond)
		}
	}
	return threads
}

func ptrace(request, thread int, address, data uintptr) error {
	if _, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, uintptr(request), uintptr(thread), address, data, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

// query is ptrace for a request that fills or reads a structure.
func query[T any](request, thread int, value *T) {
	_, _, _ = unix.RawSyscall6(unix.SYS_PTRACE, uintptr(request), uintptr(thread), unsafe.Sizeof(*value), uintptr(unsafe.Pointer(value)), 0, 0)
}

// systemCall is struct ptrace_syscall_info.
type systemCall struct {
	stage  uint8
	_      [23]byte
	number uint64 // or, at its exit, its result
	args   [6]uint64
}

func (s systemCall) result() int { return int(int64(s.number)) }

func systemCallOf(thread int) (info systemCall) {
	query(unix.PTRACE_GET_SYSCALL_INFO, thread, &info)
	return info
}
