//go:build !linux

package confine

import (
	"os"
	"sync"
	"syscall"
	"time"
)

// Forks reports whether this system can fork warm processes into workspaces.
const Forks = false

// LostTrack has nothing to report, since there are no overlays here.
func (*View) LostTrack(string, time.Time, bool) string { return "" }

// Driver starts processes as nbcheck's own children.
type Driver struct {
	host *host // nil until it is prepared
}

// Launch makes a driver.
func Launch(Setup) (*Driver, error) { return &Driver{}, nil }

// Prepare gives the driver its whole setup. It comes before any workspace.
func (d *Driver) Prepare(setup Setup) (err error) {
	d.host, err = newHost(setup)
	return err
}

// Close ends every process.
func (d *Driver) Close() {
	if d.host != nil {
		d.host.close()
	}
}

// Workspace holds processes that share a view.
type Workspace struct {
	driver *Driver
	view   *View

	mu    sync.Mutex
	tasks []*Task
}

// Open makes a workspace.
func (d *Driver) Open(view *View) (*Workspace, error) {
	return &Workspace{driver: d, view: view}, d.host.makeFolders(view)
}

// Close ends the workspace's processes.
func (c *Workspace) Close() (reusable bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, task := range c.tasks {
		task.Kill()
		task.Wait()
	}
	return false
}

// Task is a started process, with all that it starts.
type Task struct {
	ID int

	process *os.Process
	wait    func() Exit
	kill    func()
}

// Start starts a program.
func (c *Workspace) Start(program Program) (*Task, error) {
	process, err := c.driver.host.start(c.view, program)
	if err != nil {
		return nil, err
	}
	task := &Task{ID: process.Pid, process: process, kill: sync.OnceFunc(func() { c.driver.host.kill(process) })}
	task.wait = sync.OnceValue(func() Exit {
		state, err := process.Wait()
		if err != nil {
			return Exit{Code: -1}
		}
		return exitOf(state.Sys().(syscall.WaitStatus))
	})
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tasks = append(c.tasks, task)
	return task, nil
}

// Wait waits for the first process to end.
func (t *Task) Wait() Exit { return t.wait() }

// Signal signals the first process.
func (t *Task) Signal(signal syscall.Signal) { _ = t.process.Signal(signal) }

// Kill ends every process of the task.
func (t *Task) Kill() { t.kill() }
