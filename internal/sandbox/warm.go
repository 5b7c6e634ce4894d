package sandbox

import (
	_ "embed"

	"nbcheck/internal/sandbox/confine"
)

// ForkServerSource is a Python module. A warm script imports what it likes and then calls the
// module's serve(), which returns only in a fork.
//
//go:embed nbcheck_forkserver.py
var ForkServerSource string

// ErrNoFork tells a caller to start its process cold: either this system cannot fork, or the workspace
// has a network or services, which a warm process lacks and so cannot pass on.
var ErrNoFork = confine.ErrNoFork

// Warm is a Python process that waits to be forked. It is confined as a workspace's process is, and
// has no network. Its methods are safe for concurrent use.
type Warm struct {
	*Process
	workspace *Workspace
	first     bool // the workspace is its own, and not that of the process which it branched from
}

// StartWarm starts a script that will call serve().
func (s *Sandbox) StartWarm(command Command) (*Warm, error) {
	if !confine.Forks {
		return nil, ErrNoFork
	}
	workspace := s.plan(WorkspaceOptions{})
	workspace.view.Warm, workspace.view.Write = true, append(workspace.view.Write, s.slots.writable...)
	workspace, err := workspace.open()
	if err != nil {
		return nil, err
	}
	process, err := workspace.start(command, confine.Program{Serves: true}, nil)
	if err != nil {
		workspace.Close()
		return nil, err
	}
	return &Warm{process, workspace, true}, nil
}

// Forkable reports whether Fork can start a process in the workspace.
func (w *Workspace) Forkable() bool { return w.view.Forkable }

// Fork starts a copy of the warm process, as confined to the workspace as a cold one. There, serve()
// returns request. The command's Path and Args are not used.
func (w *Warm) Fork(workspace *Workspace, command Command, request []byte) (*Process, error) {
	if !workspace.Forkable() {
		return nil, ErrNoFork
	}
	return workspace.start(command, confine.Program{Request: request}, w.Process)
}

// Branch starts a copy that stays warm: it imports more, and then calls serve() again.
func (w *Warm) Branch(command Command, request []byte) (*Warm, error) {
	process, err := w.workspace.start(command, confine.Program{Request: request, Serves: true}, w.Process)
	if err != nil {
		return nil, err
	}
	return &Warm{Process: process, workspace: w.workspace}, nil
}

// Close ends the warm process and its forks. Closing the first one ends its branches too.
func (w *Warm) Close() {
	w.Kill()
	if w.first {
		w.workspace.Close()
	}
}
