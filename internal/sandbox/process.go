package sandbox

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"

	"nbcheck/internal/sandbox/confine"
)

// Command is a program to start in a workspace.
type Command struct {
	Path string   // a real path, one in the workspace's Exchange as seen from inside, or a name on nbcheck's PATH
	Args []string // without the program's name
	Dir  string   // a real path in the project, or one in Exchange as seen from inside; default: the root
	Env  []string // NAME=value, over the workspace's environment

	// An *os.File is handed over as it is, and stays the caller's to close. Nil is the null device.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	ExtraFiles     []*os.File // descriptors 3, 4 and so on
}

// Exit is how a process ended. The zero value is success.
type Exit = confine.Exit

// Process is a started command, with all that it starts.
type Process struct {
	task    *confine.Task
	from    *Process // the warm one that it was forked from, if any
	inputs  func() ([]Input, error)
	streams *streams
}

// Start starts a command. Many may share a workspace.
func (w *Workspace) Start(command Command) (*Process, error) {
	return w.start(command, confine.Program{}, nil)
}

func (w *Workspace) start(command Command, program confine.Program, from *Process) (*Process, error) {
	if from != nil {
		program.From = from.task.ID
	} else {
		path := command.Path
		if filepath.Base(path) == path {
			var err error
			if path, err = exec.LookPath(path); err != nil {
				return nil, err
			}
		}
		program.Path = path
		program.Args = append([]string{program.Path}, command.Args...)
	}
	program.Dir = w.Inside(cmp.Or(command.Dir, w.box.policy.Project))
	program.Env = (&exec.Cmd{Env: w.environment(command.Env)}).Environ() // keeps the last of each name

	streams, err := connect(command)
	defer confine.CloseAll(streams.theirs)
	if err != nil {
		return nil, err
	}
	program.Files = append(streams.files, command.ExtraFiles...)
	task, err := w.handle.Start(program)
	if err != nil {
		return nil, fmt.Errorf("cannot start %s: %w", cmp.Or(command.Path, "a fork"), err)
	}
	p := &Process{task: task, from: from, streams: streams, inputs: func() ([]Input, error) { return w.box.inputsOf(task.ID) }}
	if program.Serves { // it has read all that it will by the time that a fork is done
		p.inputs = sync.OnceValues(p.inputs)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.processes = append(w.processes, p)
	return p, nil
}

// Wait waits for the command to end and for its output to be copied. What it has started lives on
// until Kill or the workspace's Close. Wait may be called many times.
func (p *Process) Wait() Exit {
	exit := p.task.Wait()
	p.streams.drain()
	return exit
}

// Signal signals the command's own process, if that is still running.
func (p *Process) Signal(signal syscall.Signal) { p.task.Signal(signal) }

// Kill ends the command and all that it has started.
func (p *Process) Kill() { p.task.Kill() }
