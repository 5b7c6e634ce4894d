// Package golang runs a page's Go blocks. The toolchain is the judge wherever there is one; the
// embedded interpreter stands in for it, and can confirm a page but never blame it for what it
// does at run time.
package golang

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"nbcheck/internal/gocode"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/run/golang/program"
	"nbcheck/internal/sandbox"
)

// backend turns programs into commands.
type backend interface {
	// build settles each target: it is ready, or has faults, or is to be tried again.
	build(ctx context.Context, targets []*target) error
	// command returns what runs a target that is ready.
	command(t *target) (sandbox.Command, error)
}

// target is a program on its way to being run.
type target struct {
	*program.Program
	page  *page
	ready bool

	// Of one that is compiled.
	name   string
	binary string // in the cache
	shown  string // where its page's workspace sees it
}

// Engine runs Go blocks.
type Engine struct {
	shared    *engine.Shared
	goRoot    func() (goRoot, error)
	backend   backend    // nil if the toolchain was asked for, and there is none
	toolchain *toolchain // nil unless it is the backend

	pages    map[*engine.Job]*page
	cancel   context.CancelFunc
	building *errgroup.Group
}

// New returns the Go engine.
func New(shared *engine.Shared) *Engine {
	return &Engine{shared: shared, goRoot: sync.OnceValues(func() (goRoot, error) { return findGoRoot(shared.Config.Root) })}
}

// Prepare starts to build the blocks of every job, together.
func (e *Engine) Prepare(ctx context.Context, jobs []*engine.Job) {
	e.Close() // a command may run its documents twice
	e.pages, e.building = map[*engine.Job]*page{}, &errgroup.Group{}
	ctx, e.cancel = context.WithCancel(ctx)
	work := map[*page][]*notebook.Block{}
	for _, job := range jobs {
		p := &page{
			job: job, code: gocode.Read(job.Doc), steps: map[*notebook.Block]*program.Step{},
			targets: map[*program.Program]*target{}, faults: map[*notebook.Block]*outcome.Result{},
		}
		e.pages[job], work[p] = p, job.Blocks
	}
	err := e.chooseBackend()
	e.building.Go(func() error {
		if err != nil || e.backend == nil {
			return err
		}
		return e.build(ctx, work)
	})
}

func (e *Engine) chooseBackend() error {
	switch root, missing := e.goRoot(); {
	case e.shared.GoEngine == "yaegi":
		e.backend = yaegi{}
	case missing == nil:
		e.toolchain = newToolchain(e.shared, root)
		e.backend = e.toolchain
		return e.toolchain.makeFolders(e.pages)
	case e.shared.GoEngine != "toolchain":
		e.shared.Say("%v, so Go blocks are interpreted by yaegi", missing)
		e.backend = yaegi{}
	}
	return nil
}

// build plans and builds blocks. One that does not compile is taken out, and the others that shared
// its program are planned again.
func (e *Engine) build(ctx context.Context, work map[*page][]*notebook.Block) error {
	for len(work) > 0 {
		var targets []*target
		for p, blocks := range work {
			for block, step := range program.Plan(p.code, blocks, func(block *notebook.Block) bool { return p.faults[block] != nil }) {
				p.steps[block] = step
				if step.Program != nil && p.targets[step.Program] == nil {
					p.targets[step.Program] = &target{Program: step.Program, page: p}
					targets = append(targets, p.targets[step.Program])
				}
			}
		}
		if err := e.backend.build(ctx, targets); err != nil {
			return err
		}
		clear(work)
		for _, t := range targets {
			if !t.ready {
				work[t.page] = append(work[t.page], t.Blocks...)
			}
		}
	}
	return nil
}

// Installed returns the release of Go that would run the blocks. Its modules are pinned by go.sum.
func (e *Engine) Installed(context.Context, *engine.Job) outcome.Versions {
	root, err := e.goRoot()
	if err != nil || e.shared.GoEngine == "yaegi" {
		return outcome.Versions{"Go": "yaegi"}
	}
	return outcome.Versions{"Go": strings.TrimPrefix(root.version, "go")}
}

// Programs names the toolchain, and the module in which it would build.
func (e *Engine) Programs(_ context.Context, job *engine.Job) []string {
	root, _ := e.goRoot() // without one, its folder is empty
	programs := []string{root.dir, root.version}
	if module := gocode.FindModule(filepath.Dir(job.Doc.Path)); module != nil {
		programs = append(programs, module.Dir)
	}
	return programs
}

// Close stops a build that is still going, and tidies the cache.
func (e *Engine) Close() {
	if e.cancel != nil {
		e.cancel()
		_ = e.building.Wait() // Run reports it
	}
	if e.toolchain != nil {
		_ = os.RemoveAll(e.toolchain.folder) // what is left goes with the unused programs
	}
}

// Run runs a page's Go blocks.
func (e *Engine) Run(ctx context.Context, job *engine.Job) error {
	if err := e.building.Wait(); err != nil {
		return err
	}
	if _, missing := e.goRoot(); e.backend == nil {
		job.Unverified("go", missing.Error())
		return nil
	}
	job.Used(e.Installed(ctx, job))
	r := &runner{Engine: e, page: e.pages[job], sessions: map[*target]*session{}}
	defer r.stop()
	err := job.RunEach(ctx, r.run)
	if err != nil || e.shared.Coverage == nil || e.toolchain == nil || r.code.Module() == nil {
		return err
	}
	r.stop()
	return e.toolchain.saveCoverage(ctx, job, r.code.Module())
}
