package confine

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// Forks reports whether this system can fork warm processes into workspaces.
const Forks = true

// Backends lists the ways to confine on this system, the best first.
func Backends() []Backend { return []Backend{Namespaces, Landlock} }

// Driver is nbcheck's end of a supervisor: a second process, which is the parent of all that runs
// and outlives a killed nbcheck for long enough to clean up.
type Driver struct {
	supervisor *exec.Cmd
	control    *net.UnixConn
}

// While tracers make short system calls, Go's monitor thread wakes every 20 µs, which costs a third
// as much as they do. A supervisor that traces lets its timers run late, and its tasks' do not.
const tracerSlack, usualSlack = 1_000_000, 50_000 // in nanoseconds

// Launch starts a supervisor, for which a setup need not yet say what is hidden.
func Launch(setup Setup) (*Driver, error) {
	control, theirs, err := socketPair(unix.SOCK_SEQPACKET)
	if err != nil {
		return nil, err
	}
	supervisor := &exec.Cmd{
		Path: "/proc/self/exe", Args: []string{"nbcheck", supervisorRole, setup.Scratch}, Dir: "/",
		// A tracer makes much garbage and keeps little, and while it waits it holds a processor until the monitor wakes.
		Env:    []string{"GOGC=800", "GOMAXPROCS=" + strconv.Itoa(2*runtime.GOMAXPROCS(0)+2)},
		Stderr: os.Stderr, ExtraFiles: []*os.File{theirs},
		SysProcAttr: &syscall.SysProcAttr{Setsid: true}, // out of reach of what kills nbcheck's group
	}
	if setup.Backend == Namespaces {
		err = inUserNamespace(supervisor.SysProcAttr, setup.Project)
	}
	if err == nil {
		err = onOwnThread(func() error {
			if setup.traces(&View{}) {
				_ = unix.Prctl(unix.PR_SET_TIMERSLACK, tracerSlack, 0, 0, 0) // it is only faster so
			}
			return supervisor.Start()
		})
	}
	theirs.Close()
	if err != nil {
		control.Close()
		if refused, ok := errors.AsType[*os.PathError](err); ok && setup.Backend == Namespaces {
			err = fmt.Errorf("user namespaces are turned off (%w)", refused.Err)
		}
		return nil, err
	}
	return &Driver{supervisor, control}, nil
}

// Prepare gives the driver its whole setup. It comes before any workspace.
func (d *Driver) Prepare(setup Setup) error {
	c, _, err := d.ask(request{Setup: &setup}, nil)
	if err != nil {
		return err
	}
	return c.Close()
}

// Close ends every process and removes the scratch folder.
func (d *Driver) Close() {
	d.control.Close()
	_ = d.supervisor.Wait() // it reports its own trouble
}

func (d *Driver) ask(r request, files []*os.File) (*conversation, int, error) {
	c, err := dial(d.control, r, files)
	if err != nil {
		return nil, 0, errors.Join(errSupervisorGone, err)
	}
	var answer reply
	if c.in.Decode(&answer) != nil {
		answer.Error = errSupervisorGone.Error()
	}
	if answer.Error != "" {
		c.Close()
		return nil, 0, errors.New(answer.Error)
	}
	return c, answer.ID, nil
}

// Workspace holds processes that share a view.
type Workspace struct {
	driver *Driver
	id     int
	call   *conversation
}

// Open makes a workspace.
func (d *Driver) Open(view *View) (*Workspace, error) {
	c, id, err := d.ask(request{View: view}, nil)
	return &Workspace{d, id, c}, err
}

// Close ends the workspace's processes, and returns when they are gone. If its view is reusable, the
// folder is as it was at first. It must then be left alone, and an equal view opens much sooner there.
func (c *Workspace) Close() (reusable bool) {
	defer c.call.Close()
	_ = c.call.CloseWrite()
	var last reply
	return c.call.in.Decode(&last) == nil && last.Reusable
}

// Task is a started process, with all that it starts.
type Task struct {
	ID int

	call *conversation
	wait func() Exit
}

// Start starts a program.
func (c *Workspace) Start(program Program) (*Task, error) {
	talk, id, err := c.driver.ask(request{Program: &program, Workspace: c.id}, program.Files)
	if err != nil {
		return nil, err
	}
	task := &Task{ID: id, call: talk, wait: sync.OnceValue(func() Exit {
		var last reply
		if talk.in.Decode(&last) != nil {
			return Exit{Code: -1, Signal: syscall.SIGKILL}
		}
		return last.Exit
	})}
	go func() {
		task.wait()
		_, _ = io.Copy(io.Discard, talk) // until the workspace closes
		talk.Close()
	}()
	return task, nil
}

// Wait waits for the first process to end.
func (t *Task) Wait() Exit { return t.wait() }

// Signal signals the first process.
func (t *Task) Signal(signal syscall.Signal) { _ = t.call.send(command{Signal: signal}) }

// Kill ends every process of the task.
func (t *Task) Kill() { _ = t.call.send(command{Kill: true}) }
