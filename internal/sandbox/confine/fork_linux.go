package confine

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// forkLimit is how long a warm process may take to fork.
const forkLimit = 30 * time.Second

// order is what nbcheck_forkserver.py is sent for each fork.
type order struct {
	Before, After []orderedStep // for the warm process, around its fork
	Enter         []orderedStep // for the fork
	Dir           string
	Env           []string
	Files         int // how many of the descriptors become the fork's 0, 1, 2...
	WarmFiles     int // how many the warm process was given, which the fork must not keep
	Request       []byte
}

type orderedStep struct {
	Name string
	Call uintptr
	Args []map[string]any
}

// forkNews is one line from the warm process or its fork.
type forkNews struct {
	Error  string
	Pid    int
	Ready  bool
	Status *syscall.WaitStatus
}

// forkWarm starts a task as a fork of a warm one.
func (s *supervisor) forkWarm(t *task, program *Program) error {
	warm, files := t.warm, slices.Clone(program.Files)
	o := order{Dir: program.Dir, Env: program.Env, Files: t.files, WarmFiles: warm.files, Request: program.Request}
	enter := s.confinement(t)
	if s.traces(t.workspace.View) {
		enter.add("leaving the warm process's tracer", unix.SYS_FACCESSAT, unix.AT_FDCWD, []byte("/"), 0)
		enter.awaitTracer(t)
	}
	o.Enter = enter.order(&files)
	if t.workspace.namespaces != nil {
		// A process cannot change its own PID namespace, only that of its children.
		var before, after script
		before.add("setns", unix.SYS_SETNS, t.workspace.namespaces.pid, unix.CLONE_NEWPID)
		after.add("setns", unix.SYS_SETNS, warm.workspace.namespaces.pid, unix.CLONE_NEWPID)
		o.Before, o.After = before.order(&files), after.order(&files)
	}
	c, err := dial(warm.forks, o, files)
	if err != nil {
		return err
	}
	var news forkNews // each line adds to it
	_ = c.SetReadDeadline(time.Now().Add(forkLimit))
	for err == nil && (news.Pid == 0 || !news.Ready) {
		err = c.in.Decode(&news)
		if news.Error != "" {
			err = errors.New(news.Error)
		}
	}
	if err := cmp.Or(err, c.SetReadDeadline(time.Time{})); err != nil {
		c.Close()
		return err
	}
	t.pid, t.wait = news.Pid, func() Exit {
		defer c.Close()
		if news.Status == nil && (c.in.Decode(&news) != nil || news.Status == nil) {
			s.killTask(t) // the warm process is gone, and nobody else can tell how its fork ends
			return Exit{Code: -1, Signal: syscall.SIGKILL}
		}
		return exitOf(*news.Status)
	}
	return nil
}

// order writes a script for the fork server, and adds the descriptors that it uses to files.
func (s script) order(files *[]*os.File) []orderedStep {
	steps := make([]orderedStep, len(s))
	for i, step := range s {
		steps[i] = orderedStep{Name: step.name, Call: step.call, Args: []map[string]any{}}
		for _, arg := range step.args {
			kind := "Number"
			switch value := arg.(type) {
			case *os.File:
				kind, arg = "File", len(*files)
				*files = append(*files, value)
			case []byte:
				kind, arg = "Data", chain{value}
			case chain:
				kind = "Data"
			}
			steps[i].Args = append(steps[i].Args, map[string]any{kind: arg})
		}
	}
	return steps
}
