// Package engine is the contract between the scheduler and the engines. An engine reports what a
// block did; what that means for the block, and for those after it, is judged here, once.
package engine

import (
	"context"

	"nbcheck/internal/config"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/sandbox"
)

// Engine runs the blocks of one language or format. Its methods are called concurrently.
type Engine interface {
	// Prepare is told of every job before the first runs, in the order in which they will, so that
	// it can warm up or build them together. It must not wait for that work; jobs have no Workspace yet.
	Prepare(ctx context.Context, jobs []*Job)
	// Run calls job.Begin and then job.Finish for each block. An error means that nbcheck could
	// not work; whatever is wrong with the document or its interpreter is a result.
	Run(ctx context.Context, job *Job) error
	// Installed returns today's version of all that Run could record with job.Used, and runs
	// nothing of the document. The job has no Workspace.
	Installed(ctx context.Context, job *Job) outcome.Versions
	// Programs names what nbcheck would choose to run a job with, outside the sandbox and so unseen
	// by its recording. The job has no Workspace.
	Programs(ctx context.Context, job *Job) []string
	Close()
}

// Shared is what all engines of one command share.
type Shared struct {
	Config     *config.Config
	Box        *sandbox.Sandbox
	Workers    int    // how many documents run at once
	Python     string // --python
	Cold       bool   // --cold
	InlineDeps bool   // --inline-deps
	GoEngine   string // "auto", "toolchain" or "yaegi"

	// Coverage is nil unless lines are being measured.
	Coverage *Coverage
	// Say prints one line of progress, such as which interpreter was found.
	Say func(format string, args ...any)
}

// Coverage is what engines do so that the lines which run are measured.
type Coverage struct {
	// ShellEnv returns the variables under which the Python programs that a shell starts measure themselves.
	ShellEnv func(*Job) ([]string, error)
	// GoProfile takes what a page ran of the module at dir, in the text format of Go's cover tool.
	GoProfile func(job *Job, dir, modulePath, profile string)
	// Collect is called when a document has ended, while its workspace is open.
	Collect func(*notebook.Document, *sandbox.Workspace) error
}
