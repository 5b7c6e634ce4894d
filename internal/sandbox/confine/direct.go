//go:build !linux

package confine

import (
	"os"
	"sync"
	"syscall"
)

// Forks reports whether this system can fork warm processes into cells.
const Forks = false

// RunChildIfAsked does nothing: only Linux has a supervisor.
func RunChildIfAsked() {}

// Backends lists the ways to confine on this system, the best first.
func Backends() []Backend { return nil }

// Driver starts processes as nbcheck's own children.
type Driver struct{ setup Setup }

// Launch makes a driver.
func Launch(setup Setup) (*Driver, error) { return &Driver{setup}, nil }

// Close does nothing, as each cell ends its own processes.
func (d *Driver) Close() {}

// Cell holds processes that share a view.
type Cell struct {
	driver *Driver
	view   *View

	mu    sync.Mutex
	tasks []*Task
}

// Open makes a cell.
func (d *Driver) Open(view *View) (*Cell, error) { return &Cell{driver: d, view: view}, nil }

// Close ends the cell's processes.
func (c *Cell) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, task := range c.tasks {
		task.Kill()
		task.Wait()
	}
}

// Task is a started process, with all that it starts.
type Task struct {
	ID int

	process *os.Process
	done    chan struct{}
	exit    Exit
	kill    sync.Once
}

// Start starts a program.
func (c *Cell) Start(program Program) (*Task, error) {
	process, err := os.StartProcess(program.Path, program.Args, &os.ProcAttr{Dir: program.Dir, Env: program.Env, Files: program.Files})
	if err != nil {
		return nil, err
	}
	task := &Task{ID: process.Pid, process: process, done: make(chan struct{}), exit: Exit{Code: -1}}
	go func() {
		defer close(task.done)
		if state, err := process.Wait(); err == nil {
			task.exit = exitOf(state.Sys().(syscall.WaitStatus))
		}
	}()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tasks = append(c.tasks, task)
	return task, nil
}

// Wait waits for the first process to end.
func (t *Task) Wait() Exit {
	<-t.done
	return t.exit
}

// Signal signals the first process.
func (t *Task) Signal(signal syscall.Signal) { _ = t.process.Signal(signal) }

// Kill ends every process of the task.
func (t *Task) Kill() { t.kill.Do(func() { _ = t.process.Kill() }) }
