package confine

import (
	"cmp"
	"errors"
	"net"
	"os"
	"slices"
	"strconv"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"
)

// task is the supervisor's side of a Task.
type task struct {
	id            int
	workspace     *workspace
	files         int           // how many descriptors it was given
	forks         *net.UnixConn // its fork server, if it is warm
	warm          *task         // that it is forked from, if any
	gate, waiting *os.File      // a pipe, on which its first process waits until it is traced

	pid      int
	wait     func() Exit
	exceeded atomic.Pointer[Limit]
}

// forkServerVariable tells a warm process on which descriptor its orders arrive.
const forkServerVariable = "NBCHECK_FORK_SERVER"

func (s *supervisor) serveTask(c *conversation, workspaceID int, program *Program) {
	t := &task{id: s.nextID()}
	err := s.startTask(t, workspaceID, program)
	CloseAll(program.Files)
	if t.forks != nil {
		defer t.forks.Close()
	}
	c.answer(t.id, err)
	if err != nil {
		return
	}
	go s.obey(c, t)
	exit := t.wait()
	if limit := t.exceeded.Load(); limit != nil {
		exit.Limit = *limit
	} else if exit.Signal == syscall.SIGXFSZ {
		exit.Limit = FileSize
	}
	exit.Cause = s.Limits.Describe(exit.Limit)
	_ = c.send(reply{Exit: exit})
	<-t.workspace.closed
}

func (s *supervisor) obey(c *conversation, t *task) {
	for {
		var next command
		switch err := c.in.Decode(&next); {
		case err != nil:
			return
		case next.Kill:
			s.killTask(t)
		case s.tags.of(t.pid) == t.id: // the number has not passed to another process
			_ = unix.Kill(t.pid, next.Signal)
		}
	}
}

func (s *supervisor) killTask(t *task) {
	s.killAll(func(pid int) bool { return s.tags.of(pid) == t.id })
}

func (s *supervisor) startTask(t *task, workspaceID int, program *Program) error {
	s.mu.Lock()
	t.workspace = s.workspaces[workspaceID]
	t.warm = s.tasks[program.From]
	if t.workspace != nil {
		s.tasks[t.id] = t
	}
	s.mu.Unlock()
	errClosed := errors.New("its workspace is closed")
	if t.workspace == nil {
		return errClosed
	}
	t.workspace.starting.RLock()
	defer t.workspace.starting.RUnlock()
	select {
	case <-t.workspace.closed:
		return errClosed
	default:
	}

	if s.traces(t.workspace.View) {
		var err error
		if t.waiting, t.gate, err = os.Pipe(); err != nil {
			return err
		}
		defer CloseAll([]*os.File{t.waiting, t.gate})
	}
	if program.Serves {
		control, theirs, err := socketPair(unix.SOCK_SEQPACKET)
		if err != nil {
			return err
		}
		t.forks = control
		program.Env = append(program.Env, forkServerVariable+"="+strconv.Itoa(len(program.Files)))
		program.Files = append(program.Files, theirs)
	}
	t.files = len(program.Files)
	switch {
	case program.From == 0:
		return s.execute(t, program)
	case t.warm == nil || t.warm.forks == nil:
		return ErrNoFork
	}
	return s.forkWarm(t, program)
}

// execute starts a task's program afresh.
func (s *supervisor) execute(t *task, program *Program) error {
	s.running.RLock()
	defer s.running.RUnlock()
	var start script
	start.add("setsid", unix.SYS_SETSID)
	start.add("entering "+program.Dir, unix.SYS_CHDIR, program.Dir)
	for target, file := range program.Files {
		start.add("dup3", unix.SYS_DUP3, file, target, 0)
	}
	for signal := 1; signal <= 64; signal++ {
		start.add("sigaction", unix.SYS_RT_SIGACTION, signal, raw(sigaction{}), 0, 8)
		start.tolerate(unix.EINVAL) // for SIGKILL and SIGSTOP
	}
	start.add("sigprocmask", unix.SYS_RT_SIGPROCMASK, unix.SIG_SETMASK, raw(uint64(0)), 0, 8)
	start.add("exec", unix.SYS_EXECVE, program.Path, program.Args, program.Env)

	l := launch{prepare: func() error { return s.prepareThread(t.workspace) }}
	var first script
	if s.traces(t.workspace.View) {
		l.attach = func(pid int) (*tracer, error) { return s.seize(t, pid) }
		first.awaitTracer(t)
		first.add("prctl", unix.SYS_PRCTL, unix.PR_SET_TIMERSLACK, usualSlack)
		rules := traceRules()
		if s.Backend == Landlock {
			rules = s.landlock.rules(t.workspace)
			first.add("mapping sealed memory", mapCall, sealedStart, sealedSize, unix.PROT_READ, sealedFlags, -1, 0)
		}
		if err := filterStep(&first, append(rules, always(traced, affinityCalls...)...)); err != nil {
			return err
		}
	}
	l.build = func(int) script { return slices.Concat(first, s.confinement(t), start) }
	c, err := spawn(l)
	if err == nil {
		t.pid, t.wait = c.pid, func() Exit { return exitOf(<-c.status) }
	}
	return err
}

func (s *script) awaitTracer(t *task) {
	s.add("waiting for its tracer", unix.SYS_READ, t.waiting, []byte{0}, 1)
}

// sigaction is the kernel's structure. Its zero value is the default action.
type sigaction struct{ Handler, Flags, Restorer, Mask uint64 }

// prepareThread gives the calling thread what a process can only inherit.
func (s *supervisor) prepareThread(c *workspace) error {
	if s.Backend != Namespaces && s.Backend != Landlock {
		return nil
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	_, err := install(0, commonRules())
	if s.Backend == Namespaces {
		return cmp.Or(err, unix.Setns(int(c.namespaces.pid.Fd()), unix.CLONE_NEWPID))
	}
	listenForTerminals()
	return err
}

// confinement is what a task's first process does to itself, be it executed or forked.
func (s *supervisor) confinement(t *task) script {
	var steps script
	limit := func(name string, resource int, value uint64) {
		steps.add("limiting "+name, unix.SYS_PRLIMIT64, 0, resource, raw(unix.Rlimit{Cur: value, Max: value}), 0)
	}
	limit("its tag", s.tags.resource, s.tags.value(t.id))
	limit("core dumps", unix.RLIMIT_CORE, 0)
	var current unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_FSIZE, &current) == nil && s.Limits.FileSize > 0 {
		limit("the file size", unix.RLIMIT_FSIZE, min(s.Limits.FileSize, current.Cur))
	}
	return append(steps, t.workspace.enter...)
}

// keepCapabilities drops every capability that is not listed. With no_new_privs none comes back.
func keepCapabilities(steps *script, capabilities ...int) {
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var held, kept [2]unix.CapUserData
	_ = unix.Capget(&header, &held[0]) // if that fails, none is kept
	for _, capability := range capabilities {
		kept[0].Permitted |= held[0].Permitted & (1 << capability)
	}
	kept[0].Effective, kept[0].Inheritable = kept[0].Permitted, kept[0].Permitted&held[0].Inheritable
	steps.add("dropping capabilities", unix.SYS_CAPSET, raw(header), raw(kept))
}
