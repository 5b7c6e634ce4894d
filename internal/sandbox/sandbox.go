// Package sandbox runs a project's code where it cannot change the checkout, read credentials or
// reach the network. A Sandbox lasts for a run, and gives each document a Workspace. This package
// decides what a workspace holds; package confine enforces it.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"nbcheck/internal/config"
	"nbcheck/internal/disk"
	"nbcheck/internal/sandbox/confine"
)

// Policy says what a run's code may reach.
type Policy struct {
	Project    string   // the project's root
	Disabled   bool     // --no-sandbox: code runs in the checkout, with the user's rights
	Keep       string   // --keep: the folder in which to save what each workspace's code wrote
	Home       string   // --home: the folder that each home starts as, and that is the home where there is the network
	Env        []string // NAME=value, for every process, over the allow-list
	Own        []string // the folders in which nbcheck writes during a run, from the root; code does not see them
	Config     config.Sandbox
	Trust      bool // --trust-config
	Record     bool // note what code reads, for Workspace.Inputs
	Workspaces int  // how many documents' workspaces are open at once
}

const cannotConfine = "code cannot be confined on this machine"

// Sandbox makes workspaces. Its methods are safe for concurrent use.
type Sandbox struct {
	policy   Policy
	granted  granted
	passed   []string // the variables that every workspace gets
	home     string   // the user's real one
	setup    confine.Setup
	driver   *confine.Driver
	slots    slots
	idle     idleViews
	closing  sync.WaitGroup
	rejected []string // why each better backend is not in use

	unrecorded  string   // why Inputs are not known, unless the setup records them
	lastingHome string   // the real path of Policy.Home
	homeLinks   []string // the names in the user's home that can be read at the same place in a private one

	mu         sync.Mutex
	workspaces int
	access     access
	fonts      fonts
}

// RunChildIfAsked must be the first call in main and in TestMain. In a process that the sandbox
// has started from the same binary, it does that process's job and never returns.
func RunChildIfAsked() {
	confine.RunChildIfAsked()
	runProbeIfAsked()
	runRelayIfAsked()
}

// Open makes a sandbox, and probes that it holds.
func Open(ctx context.Context, policy Policy) (*Sandbox, error) {
	if policy.Disabled {
		return open(ctx, policy, confine.Setup{Backend: confine.None})
	}
	var candidates []confine.Setup
	for _, backend := range confine.Backends() {
		if policy.Record && backend != confine.Seatbelt {
			candidates = append(candidates, confine.Setup{Backend: backend, Record: true})
		}
		if !policy.Record || backend != confine.Landlock { // which traces in any case
			candidates = append(candidates, confine.Setup{Backend: backend})
		}
	}
	return open(ctx, policy, candidates...)
}

// open uses the first of the candidates that holds.
func open(ctx context.Context, policy Policy, candidates ...confine.Setup) (*Sandbox, error) {
	project, err := filepath.EvalSymlinks(policy.Project)
	if err != nil {
		return nil, err
	}
	s := &Sandbox{policy: policy, access: access{links: map[string]string{}}, setup: confine.Setup{Project: project}}
	if home, err := os.UserHomeDir(); err == nil {
		s.home, _ = filepath.EvalSymlinks(home) // it need not exist
	}
	if s.granted, err = grant(policy, s.home); err != nil {
		return nil, err
	}
	s.setup.Limits, s.unrecorded = s.granted.limits, "what code reads is recorded only in the sandbox, on Linux"
	s.passed = variables(append(strings.Fields(passedVariables), s.granted.env...))
	if err := s.openHome(); err != nil {
		return nil, err
	}
	if !policy.Disabled && project == filepath.Dir(project) {
		return nil, fmt.Errorf("the project's root is %s, which leaves the sandbox nothing to protect; run nbcheck in the project's own folder, or pass --no-sandbox", project)
	}
	survey := sync.OnceFunc(s.survey)
	for _, candidate := range candidates {
		s.setup.Backend, s.setup.NewestABI, s.setup.Record = candidate.Backend, candidate.NewestABI, candidate.Record
		switch err := s.launch(ctx, survey); {
		case err == nil:
			return s, nil
		case policy.Disabled || ctx.Err() != nil:
			return nil, cmp.Or(ctx.Err(), err)
		case candidate.Record && candidate.Backend != confine.Landlock: // the same backend is tried next
			s.unrecorded = "what code reads cannot be recorded: " + err.Error()
		default:
			s.rejected = append(s.rejected, fmt.Sprintf("%s: %v", candidate.Backend, err))
		}
	}
	return nil, fmt.Errorf("%s (%s); pass --no-sandbox to run it with all your rights", cannotConfine,
		cmp.Or(strings.Join(s.rejected, "; "), "there is no sandbox for "+runtime.GOOS))
}

// survey finds what to hide and what to show.
func (s *Sandbox) survey() {
	if s.confined() {
		s.setup.Hidden = s.hidden()
		s.setup.Substitutes = s.gitSubstitutes()
		s.openSystem()
	}
}

// launch calls survey while the supervisor starts.
func (s *Sandbox) launch(ctx context.Context, survey func()) (err error) {
	if s.setup.Backend == confine.Namespaces && slices.ContainsFunc(s.granted.write, disk.IsFolder) {
		return errors.New("it cannot close the Unix sockets of a folder under `sandbox.write`, so list that under `sandbox.read`, or keep downloads with --home")
	}
	if s.setup.Scratch, err = makeScratch(s.setup.Project); err != nil {
		return err
	}
	if s.driver, err = confine.Launch(s.setup); err != nil {
		return errors.Join(err, confine.RemoveTree(s.setup.Scratch))
	}
	survey()
	err = s.driver.Prepare(s.setup)
	if err == nil && s.confined() {
		var beside errgroup.Group
		beside.Go(s.prepareWorkspaces)
		err = cmp.Or(s.probe(ctx), beside.Wait())
	}
	if err != nil {
		s.slots, s.idle = slots{}, idleViews{}
		return errors.Join(err, s.Close())
	}
	return nil
}

// prepareWorkspaces does what the first workspace would have to wait for. It starts no program.
func (s *Sandbox) prepareWorkspaces() error {
	switch s.setup.Backend {
	case confine.Landlock:
		return s.makeSlots()
	case confine.Namespaces:
		workspace, err := s.Workspace(WorkspaceOptions{})
		if err != nil {
			return err
		}
		return workspace.Close()
	}
	return nil
}

// makeScratch makes a folder for the workspaces outside the project, where they would see each other.
func makeScratch(project string) (string, error) {
	const longestBase = 72 // a socket in the folder has about 100 bytes for its path
	cache, _ := os.UserCacheDir()
	err := errors.New("every temporary folder lies in the project")
	bases := []string{os.TempDir(), "/tmp", "/var/tmp", cache}
	if len(resolve(bases[0], nil)) > longestBase {
		bases = append(bases[1:], bases[0])
	}
	for _, base := range bases {
		base, unusable := filepath.EvalSymlinks(base)
		if unusable != nil || !filepath.IsAbs(base) || confine.Within(base, project) {
			continue
		}
		var scratch string
		if scratch, err = os.MkdirTemp(base, confine.ScratchPattern); err == nil {
			return scratch, nil
		}
	}
	return "", fmt.Errorf("%w; set TMPDIR", err)
}

func (s *Sandbox) confined() bool { return s.setup.Backend != confine.None }

// Close ends every process and removes every scratch file.
func (s *Sandbox) Close() error {
	s.closing.Wait()
	err := s.deliverKept() // before the supervisor removes the scratch folder
	s.driver.Close()
	s.unlinkHome()
	return errors.Join(err, confine.RemoveTree(s.setup.Scratch))
}

// Notes says what the config asked for and was not granted. The user should see them.
func (s *Sandbox) Notes() []string { return s.granted.notes }

// Cache returns a folder that outlasts the run, and that all of the user's projects share. Only a
// workspace that names it in WorkspaceOptions.WriteCache can reach it, at this same path.
//
// It falls back on a folder that lasts for the run where the user has no cache, or keeps it in the
// project, whose files a pull request supplies.
func (s *Sandbox) Cache(name string) string {
	if base, err := os.UserCacheDir(); err == nil {
		if dir := filepath.Join(base, "nbcheck", name); !confine.Within(resolve(dir, nil), s.setup.Project) && os.MkdirAll(dir, 0o700) == nil {
			return dir
		}
	}
	dir := filepath.Join(s.setup.Scratch, "cache", name)
	_ = os.MkdirAll(dir, 0o700) // its first use reports the failure
	return dir
}
