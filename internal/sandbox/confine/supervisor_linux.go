package confine

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const supervisorRole = "--sandbox-supervisor"

// supervisor makes workspaces and starts their processes. It is not confined, and runs none of the
// project's code.
type supervisor struct {
	Setup
	tags     tags
	landlock *landlock // nil for other backends
	known    sync.Map  // for the workspaces' file systems
	idle     sync.Map  // the namespaces that await another workspace, by their view's Dir
	lastPID  *os.File  // nil unless namespaces can be reused

	running sync.RWMutex // held for reading while something is made, and for good when shutting down

	mu         sync.Mutex
	lastID     int
	workspaces map[int]*workspace
	tasks      map[int]*task
}

// RunChildIfAsked never returns in a process that Launch has started.
func RunChildIfAsked() {
	if len(os.Args) != 3 || os.Args[1] != supervisorRole {
		return
	}
	runtime.LockOSThread() // the main thread inherits orphans, and cannot end
	if err := supervise(os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, "nbcheck: the sandbox's supervisor:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

// supervise knows the scratch folder from the start, since nbcheck may be killed before it sends the Setup.
func supervise(scratch string) error {
	control, err := unixConn(os.NewFile(3, "control"))
	if err != nil {
		return err
	}
	// Whoever asks nbcheck to stop may ask this process too, but nbcheck's end is its only cue.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGPIPE)
	s := &supervisor{tags: newTags(), workspaces: map[int]*workspace{}, tasks: map[int]*task{}}
	// Each stop of a traced thread would raise SIGCHLD, and nothing here waits by it.
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(unix.SIGCHLD), uintptr(unsafe.Pointer(&sigaction{})), 0, 8, 0, 0)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		for c, files, err := accept(control); err == nil; c, files, err = accept(control) {
			go s.serve(c, files)
		}
	}()
	for ticks := time.Tick(limitInterval); ; {
		select {
		case <-ticks:
			collectOrphans()
		case <-ended:
			s.running.Lock()
			s.killAll(func(pid int) bool {
				return s.tags.of(pid) != 0 || statField(pid, parentField) == strconv.Itoa(os.Getpid())
			})
			collectOrphans()
			return RemoveTree(scratch)
		}
	}
}

func (s *supervisor) serve(c *conversation, files []*os.File) {
	defer c.Close()
	var r request
	switch err := c.in.Decode(&r); {
	case err != nil:
		CloseAll(files)
	case r.Setup != nil:
		c.answer(0, s.prepare(*r.Setup))
	case r.View != nil:
		s.serveWorkspace(c, r.View)
	case r.Program != nil:
		r.Program.Files = files
		s.serveTask(c, r.Workspace, r.Program)
	}
}

func (s *supervisor) prepare(setup Setup) error {
	s.running.Lock()
	defer s.running.Unlock()
	s.Setup = setup
	var err error
	switch s.Backend {
	case Namespaces:
		err = cmp.Or(s.prepareFolders(), s.prepareNamespaces())
	case Landlock:
		s.landlock, err = newLandlock(s.NewestABI)
		err = cmp.Or(err, s.prepareFolders())
	}
	if err != nil {
		return err
	}
	// nbcheck may have inherited descriptors, which must not pass on to the project's code.
	for _, descriptor := range numberedEntries("/proc/self/fd") {
		syscall.CloseOnExec(descriptor)
	}
	removeStale(filepath.Dir(s.Scratch))
	go s.enforceLimits()
	// Nothing may trace this process, nor its forks before their exec. Landlock sees to that itself,
	// and there the tracer has no capability with which to attach to such a fork.
	if s.Backend != Landlock {
		err = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)
	}
	return errors.Join(err, claim(s.Scratch), unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0))
}

// traces reports whether a view's tasks have tracers.
func (s *Setup) traces(view *View) bool {
	return s.Backend == Landlock || s.Backend == Namespaces && s.Record && !view.Unrecorded
}

func (s *supervisor) nextID() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastID++
	return s.lastID
}

// workspace is the supervisor's side of a Workspace.
type workspace struct {
	*View
	id         int
	namespaces *entrance   // nil for other backends
	files      *fileSystem // nil unless its tasks are traced
	sockets    *sockets    // nil unless the backend is Landlock
	enter      script      // confines a process to the workspace
	cleanups   []func()
	reusable   bool // it has closed, and its namespaces are idle

	starting sync.RWMutex // held for reading while a task starts
	closed   chan struct{}
}

func (c *workspace) onClose(f func()) { c.cleanups = append(c.cleanups, f) }

func (s *supervisor) serveWorkspace(call *conversation, view *View) {
	c := &workspace{View: view, id: s.nextID(), closed: make(chan struct{})}
	err := s.openWorkspace(c)
	call.answer(c.id, err)
	if err == nil {
		_, _ = io.Copy(io.Discard, call) // until nbcheck closes the workspace
	}
	s.closeWorkspace(c)
	_ = call.send(reply{Reusable: c.reusable}) // nbcheck may be gone
}

func (s *supervisor) openWorkspace(c *workspace) error {
	s.running.RLock()
	defer s.running.RUnlock()
	s.mu.Lock()
	s.workspaces[c.id] = c
	s.mu.Unlock()
	if s.Backend != Namespaces && s.Backend != Landlock {
		return nil
	}
	mounts, err := s.mounts(c.View)
	switch {
	case err != nil:
		return err
	case s.Backend == Namespaces:
		return s.openNamespaces(c, mounts)
	}
	return s.openLandlock(c, mounts)
}

func (s *supervisor) closeWorkspace(c *workspace) {
	c.starting.Lock()
	close(c.closed)
	c.starting.Unlock()
	if c.namespaces == nil || c.Warm { // otherwise its processes end with their namespace
		s.killAll(func(pid int) bool { return s.workspaceOf(pid) == c })
	}
	for _, cleanup := range c.cleanups {
		cleanup()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.workspaces, c.id)
	for id, t := range s.tasks {
		if t.workspace == c {
			delete(s.tasks, id)
		}
	}
}
