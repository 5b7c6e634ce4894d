// Package command runs the fences of any language with the command that `runners` gives it.
//
// A block goes into a file beside its page, so that imports resolve as they would for a reader, and
// stands there on the same lines, so that whatever the command prints about a line is true of the page.
package command

import (
	"context"
	"fmt"
	"hash/crc32"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"nbcheck/internal/config"
	"nbcheck/internal/disk"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/run/process"
	"nbcheck/internal/run/python/host"
)

// Engine runs the blocks that have a runner. All those of one job have the same.
type Engine struct{ shared *engine.Shared }

// New returns the engine.
func New(shared *engine.Shared) *Engine { return &Engine{shared} }

func runnerOf(job *engine.Job) config.Runner { return job.Doc.Runners[job.Blocks[0].Language] }

func callsIn(command string) (calls []*syntax.CallExpr) {
	script, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return nil
	}
	for node := range syntax.Preorder(script) {
		if call, isCall := node.(*syntax.CallExpr); isCall && len(call.Args) > 0 {
			calls = append(calls, call)
		}
	}
	return calls
}

// fromRoot returns a job's command, in which each path of a file that only the project's root has
// starts there. The config names node_modules/.bin/tsc from its own folder, and the command runs in the page's.
func fromRoot(job *engine.Job, root string) string {
	command := runnerOf(job).Command
	var starts []int
	for _, call := range callsIn(command) {
		for i, word := range call.Args {
			name := word.Lit()
			isPath := strings.Contains(name, "/") || i > 0 && strings.Contains(name, ".")
			if isPath && !filepath.IsAbs(name) && disk.IsFile(filepath.Join(root, name)) && !disk.Exists(filepath.Join(job.Dir(), name)) {
				starts = append(starts, int(word.Pos().Offset()))
			}
		}
	}
	slices.Sort(starts)
	for _, at := range slices.Backward(starts) {
		command = command[:at] + process.ShellQuote(job.Workspace.Inside(root)) + "/" + command[at:]
	}
	return command
}

// Programs returns those of the command's programs that are installed.
func (*Engine) Programs(_ context.Context, job *engine.Job) (paths []string) {
	for _, call := range callsIn(runnerOf(job).Command) {
		if path, err := exec.LookPath(call.Args[0].Lit()); err == nil && filepath.IsAbs(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// Prepare opens the programs' installations to the sandbox.
func (e *Engine) Prepare(ctx context.Context, jobs []*engine.Job) {
	libraries := map[string][]string{} // by command
	for _, job := range jobs {
		command := runnerOf(job).Command
		if _, opened := libraries[command]; !opened {
			programs := e.Programs(ctx, job)
			for _, path := range programs {
				e.shared.Box.AllowRead(host.Installation(path)...)
			}
			libraries[command], _ = engine.UserLibraries(programs...)
		}
		job.Reads = libraries[command]
	}
}

// Installed sums up the command and its programs' sizes, since no flag makes every program tell its version.
func (e *Engine) Installed(ctx context.Context, job *engine.Job) outcome.Versions {
	identity := runnerOf(job).Command
	for _, path := range e.Programs(ctx, job) {
		if info, err := os.Stat(path); err == nil {
			identity += fmt.Sprint(" ", info.Size())
		}
	}
	return outcome.Versions{"the runner for " + string(job.Blocks[0].Language): fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(identity)))}
}

// Close does nothing: no command outlives its page.
func (*Engine) Close() {}

// Run runs a page's blocks of one language.
func (e *Engine) Run(ctx context.Context, job *engine.Job) error {
	job.Used(e.Installed(ctx, job))
	_, env := engine.UserLibraries(e.Programs(ctx, job)...)
	p, err := newPage(job, fromRoot(job, e.shared.Config.Root), env)
	if err != nil {
		return err
	}
	defer p.close(ctx)
	return job.RunEach(ctx, p.run)
}
