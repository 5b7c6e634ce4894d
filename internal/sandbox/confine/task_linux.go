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
	id        int
	workspace *workspace
	files     int           // how many descriptors it was given
	forks     *net.UnixConn // its fork server, if it is warm

	pid      int
	wait     func() Exit
	exceeded atomic.Pointer[Limit]
}

// forkServerVariable tells a warm process on which descriptor its orders arrive.
const forkServerVariable = "NBCHECK_FORK_SERVER"

func (s *supervisor) serveTask(c *call, workspaceID int, program *Program) {
	t := &task{id: s.nextID()}
	err := s.startTask(t, workspaceID, program)
	closeAll(program.Files)
	if t.forks != nil {
		defer t.forks.Close()
	}
	if c.answer(t.id, err); err != nil {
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

func (s *supervisor) obey(c *call, t *task) {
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
	warm := s.tasks[program.From]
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

	if err := t.workspace.mirror.reach(program.Dir); err != nil {
		return err
	}
	if program.Serves {
		control, theirs, err := socketPair(unix.SOCK_SEQPACKET)
		if err != nil {
			return err
		}
		defer theirs.Close()
		t.forks = control
		program.Env = append(program.Env, forkServerVariable+"="+strconv.Itoa(len(program.Files)))
		duplicate, err := unix.FcntlInt(theirs.Fd(), unix.F_DUPFD_CLOEXEC, mostFiles)
		if err != nil {
			return err
		}
		program.Files = append(program.Files, os.NewFile(uintptr(duplicate), "socket"))
	}
	t.files = len(program.Files)
	switch {
	case program.From == 0:
		return s.execute(t, program)
	case warm == nil || warm.forks == nil:
		return ErrNoFork
	}
	return s.forkWarm(t, warm, program)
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

	return onOwnThread(func() error {
		if err := s.prepareThread(t.workspace); err != nil {
			return err
		}
		c, err := s.reaper.fork(0, func(int) script { return slices.Concat(s.confinement(t), start) })
		if err == nil {
			t.pid, t.wait = c.pid, func() Exit { return exitOf(<-c.status) }
		}
		return err
	})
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
	if s.Backend == Namespaces {
		_, err := install(0, commonRules())
		return cmp.Or(err, unix.Setns(int(c.namespaces.pid.Fd()), unix.CLONE_NEWPID))
	}
	rules := append(commonRules(), s.landlock.rules(c)...)
	// From Linux 5.19, a signal need not interrupt a call on which the broker has begun.
	listener, err := install(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER|unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, rules)
	if errors.Is(err, unix.EINVAL) {
		listener, err = install(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER, rules)
	}
	if err == nil {
		// From Linux 6.6, a caller can hand its CPU straight to the broker, and get it back.
		_ = unix.IoctlSetInt(listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
		go s.broker(os.NewFile(uintptr(listener), "seccomp"))
	}
	return err
}

// confinement is what a task's first process does to itself, be it executed or forked.
func (s *supervisor) confinement(t *task) script {
	var steps script
	limit := func(name string, resource int, value uint64) {
		steps.add("limiting "+name, unix.SYS_PRLIMIT64, 0, resource, raw(unix.Rlimit{Cur: value, Max: value}), 0)
	}
	limit("locks", unix.RLIMIT_LOCKS, s.tags.value(t.id))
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
