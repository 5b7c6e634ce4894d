// Package shell runs a page's sh, bash and console blocks, all in one bash.
package shell

import (
	"context"
	"fmt"
	"hash/crc32"
	"os/exec"
	"slices"

	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
)

// Toolchain is a language whose programs shell blocks may call.
type Toolchain interface {
	// OpenToShell lets the jobs read it, and returns the variables that say where it is.
	OpenToShell(ctx context.Context, jobs []*engine.Job) []string
	Installed(ctx context.Context, job *engine.Job) outcome.Versions
	Programs(ctx context.Context, job *engine.Job) []string
}

// Engine runs shell blocks.
type Engine struct {
	shared     *engine.Shared
	toolchains []Toolchain
	env        []string
}

// New returns the shell engine.
func New(shared *engine.Shared, toolchains ...Toolchain) *Engine {
	return &Engine{shared: shared, toolchains: toolchains}
}

// Prepare gives the shell those of the toolchains that this machine has.
func (e *Engine) Prepare(ctx context.Context, jobs []*engine.Job) {
	e.env = nil
	for _, toolchain := range e.toolchains {
		e.env = append(e.env, toolchain.OpenToShell(ctx, jobs)...)
	}
}

// Installed sums up all that the toolchains have, since nothing tells what a command has loaded.
func (e *Engine) Installed(ctx context.Context, job *engine.Job) outcome.Versions {
	sum := crc32.NewIEEE()
	for _, toolchain := range e.toolchains {
		_, _ = fmt.Fprint(sum, toolchain.Installed(ctx, job)) // a map prints in the order of its keys
	}
	return outcome.Versions{"the shell's Python and Go": fmt.Sprintf("%08x", sum.Sum32())}
}

// Programs names the shell and its toolchains.
func (e *Engine) Programs(ctx context.Context, job *engine.Job) []string {
	bash, _ := exec.LookPath("bash") // without one, its path is empty
	programs := []string{bash}
	for _, toolchain := range e.toolchains {
		programs = append(programs, toolchain.Programs(ctx, job)...)
	}
	return programs
}

// Close does nothing: no shell outlives its page.
func (*Engine) Close() {}

// Run runs a page's shell blocks.
func (e *Engine) Run(ctx context.Context, job *engine.Job) error {
	bash, err := exec.LookPath("bash")
	if err != nil {
		job.Unverified("bash", "there is no bash on PATH")
		return nil
	}
	s, err := newSession(job, bash)
	if err != nil {
		return err
	}
	defer s.close()
	job.Used(e.Installed(ctx, job))
	s.env = e.env
	if e.shared.Coverage != nil {
		measuring, err := e.shared.Coverage.ShellEnv(job)
		if err != nil {
			return err
		}
		s.env = slices.Concat(e.env, measuring)
	}
	return job.RunEach(ctx, s.runBlock)
}
