// Package host runs the Python side of the Jupyter, Markdown and marimo engines. It finds the
// project's interpreter, starts an engine's script in a document's workspace, cold or forked from a warm
// process, and turns what happens there into results.
package host

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"sync/atomic"

	"nbcheck/internal/disk"
	"nbcheck/internal/run/engine"
)

// Host is shared by all Python engines of one command. Its methods may be called concurrently.
type Host struct {
	*engine.Shared
	Hooks []*Hook // set before the first script starts

	repository func() string
	pick       func() (choice, error) // the project's interpreter
	asked      atomic.Bool            // it has been asked for its paths

	interpreters disk.FallibleMemo[*Interpreter]
	digests      disk.Memo[string] // of inline environments, since each reads all of its local dependencies

	mu    sync.Mutex
	pools map[poolKey]*pool

	announce, unforked sync.Once // each is said once

	closing context.Context
	close   context.CancelFunc
	warming sync.WaitGroup
}

// New returns a host that has started nothing yet.
func New(shared *engine.Shared) *Host {
	h := &Host{Shared: shared, Hooks: ownHooks(shared.Config.Python), pools: map[poolKey]*pool{}}
	h.closing, h.close = context.WithCancel(context.Background())
	h.repository = sync.OnceValue(func() string { return findRepository(shared.Config.Root) })
	h.pick = sync.OnceValues(func() (choice, error) { return find(shared.Python, shared.Config.Python.Path, shared.Config.Root) })
	return h
}

// Close ends the warm processes. Call it once no job is running.
func (h *Host) Close() {
	h.close()
	h.warming.Wait()
}

// Script is the Python side of an engine. py/nbcheck_launch.py says what its module defines, and
// py/nbcheck_host.py what it can call.
type Script struct {
	Module string
	Files  fs.FS    // each .py file in it, at any depth, can be imported by its base name
	Args   []string // for its prepare() and warm()

	// Leading returns a job's code in the order in which it will run, so that the imports with which
	// it starts can be preloaded. If it is nil, nothing is.
	Leading func(*engine.Job) []string
	// Light says that the script imports little. So slow standard modules are worth preloading, and
	// a lone document is not worth a warm process.
	Light bool
	// RunsProject says that its warm() runs the project's code.
	RunsProject bool
}

// Unavailable says that a document cannot be judged on this machine.
type Unavailable struct {
	Missing string // "python", or a module
	Reason  string // with the remedy
	Cause   string // why a script could not start, in its own words
}

// Lacks returns an Unavailable with a formatted reason.
func Lacks(missing, format string, args ...any) error {
	return &Unavailable{Missing: missing, Reason: fmt.Sprintf(format, args...)}
}

func (u *Unavailable) Error() string { return u.Reason }

// Settle marks a job unverified if err is an Unavailable, and returns any other error.
func Settle(job *engine.Job, err error) error {
	if lack, ok := errors.AsType[*Unavailable](err); ok {
		job.Unverified(lack.Missing, lack.Reason)
		return nil
	}
	return err
}
