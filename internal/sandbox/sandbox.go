// Package sandbox runs a project's code where it cannot change the checkout, read credentials or
// reach the network. A Sandbox lasts for a run, and gives each document a Room.
package sandbox

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"nbcheck/internal/config"
	"nbcheck/internal/sandbox/confine"
)

// Policy says what a run's code may reach.
type Policy struct {
	Project  string   // the project's root
	Disabled bool     // --no-sandbox: code runs in the checkout, with the user's rights
	Keep     string   // --keep: the folder in which to save what each room's code wrote
	Env      []string // NAME=value, for every process, over the allow-list
	Config   config.Sandbox
	Trust    bool // --trust-config
}

// Sandbox makes rooms. Its methods are safe for concurrent use.
type Sandbox struct {
	policy  Policy
	scratch string
	driver  *confine.Driver
	backend confine.Backend

	mu    sync.Mutex
	rooms int
}

// RunChildIfAsked must be the first call in main and in TestMain. In a process that the sandbox
// has started from the same binary, it does that process's job and never returns.
func RunChildIfAsked() { confine.RunChildIfAsked() }

// Open makes a sandbox, and probes that it holds.
func Open(ctx context.Context, policy Policy) (*Sandbox, error) {
	if !policy.Disabled {
		return nil, errors.New("code cannot be confined on this machine; pass --no-sandbox to run it with all your rights")
	}
	scratch, err := os.MkdirTemp("", "nbcheck-")
	if err != nil {
		return nil, err
	}
	s := &Sandbox{policy: policy, scratch: scratch, backend: confine.None}
	s.driver, err = confine.Launch(confine.Setup{Backend: s.backend, Scratch: scratch})
	return s, err
}

// Close ends every process and removes every scratch file.
func (s *Sandbox) Close() error {
	s.driver.Close()
	return os.RemoveAll(s.scratch)
}

// Notes says what the config asked for and was not granted. The user should see them.
func (s *Sandbox) Notes() []string { return nil }

// AllowRead opens installed software, such as an interpreter's environment, to the rooms that are
// made from now on. The paths may come from the project's own programs, so each is granted only if
// it is what it claims to be; Room.Explain tells of the others.
func (s *Sandbox) AllowRead(paths ...string) {}

// Cache returns a folder that outlasts the run. Rooms made from now on can read it, at this same
// path; only one that names it in RoomOptions.WriteCache can write it.
func (s *Sandbox) Cache(name string) string {
	base, err := os.UserCacheDir()
	dir := filepath.Join(base, "nbcheck", name)
	if err != nil || os.MkdirAll(dir, 0o700) != nil {
		dir = filepath.Join(s.scratch, "cache", name)
		_ = os.MkdirAll(dir, 0o700)
	}
	return dir
}

// PrepareFonts gives the rooms that are made from now on a ready matplotlib font cache for the
// interpreter that command names (Path and Env). It takes a second the first time on a machine.
func (s *Sandbox) PrepareFonts(ctx context.Context, python Command) {}
