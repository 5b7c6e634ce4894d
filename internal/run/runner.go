// Package run schedules documents on their engines, each in a workspace of the sandbox.
package run

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"nbcheck/internal/cache"
	"nbcheck/internal/config"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/run/expect"
	"nbcheck/internal/run/python/host"
	"nbcheck/internal/sandbox"
)

// Options is how a command wants its documents run.
type Options struct {
	Shared    engine.Shared // but for Box, which Open makes from Policy
	Policy    sandbox.Policy
	Selection *Selection
	Durations *Durations
	Rules     engine.Rules
	Threads   int          // for each worker
	Hooks     []*host.Hook // run beside every Python document
	Cache     string       // the folder in which passing runs are kept and looked for, or ""
	// Mask, if it is set, takes the secrets out of each run.
	Mask func(*outcome.Run)
	// Started is called as each document begins.
	Started func(*notebook.Document)
}

// workspaces is how many are open at once. Opening and closing one is mostly waiting for the kernel, so
// that goes on while other documents run. Unconfined workspaces tell their files apart by when they opened.
func (o *Options) workspaces() int {
	if o.Policy.Disabled {
		return o.Shared.Workers
	}
	return 2 * o.Shared.Workers
}

// Runner executes documents. One Runner serves a whole command, so warm processes are reused.
type Runner struct {
	options      Options
	engines      *engines
	requirements *requirements
	cache        *cache.Cache // nil unless runs are cached
	variables    []string     // all that the user passes to code
	turn         sync.Mutex   // held while the command's own code looks at a run
}

// Open starts the sandbox. It fails where confinement does not hold.
func Open(ctx context.Context, options Options) (*Runner, error) {
	given := options.Policy.Env
	options.Policy.Record = options.Policy.Record || options.Cache != ""
	options.Policy.Env = append(steadyEnvironment(options.Threads), options.Policy.Env...)
	options.Policy.Workspaces = options.workspaces()
	box, err := sandbox.Open(ctx, options.Policy)
	if err != nil {
		return nil, err
	}
	options.Shared.Box = box
	r := &Runner{options: options, variables: append(box.Variables(), given...)}
	if options.Cache != "" {
		r.cache, err = cache.Open(options.Cache, options.Policy.Project, box)
		if err != nil {
			return nil, errors.Join(fmt.Errorf("cannot open the cache: %w", err), box.Close())
		}
	}
	r.engines = newEngines(&r.options.Shared)
	r.engines.python.Hooks = append(r.engines.python.Hooks, options.Hooks...)
	r.requirements = newRequirements(&r.options, r.engines.python)
	return r, nil
}

// steadyEnvironment makes runs repeat, and keeps the workers' thread pools from fighting.
func steadyEnvironment(threads int) []string {
	environment := []string{"PYTHONHASHSEED=0"}
	for _, pool := range []string{
		"OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS",
		"NUMEXPR_NUM_THREADS", "POLARS_MAX_THREADS", "RAYON_NUM_THREADS",
	} {
		environment = append(environment, pool+"="+strconv.Itoa(threads))
	}
	return environment
}

// Sandbox returns the sandbox in which documents run.
func (r *Runner) Sandbox() *sandbox.Sandbox { return r.options.Shared.Box }

// Python returns the host of the project's interpreter.
func (r *Runner) Python() *host.Host { return r.engines.python }

// Close ends every process that the Runner started.
func (r *Runner) Close() error {
	r.engines.close()
	r.commit()
	return r.options.Shared.Box.Close()
}

// Installed returns today's version of all that a run of the document could record in its Versions.
// It runs nothing of the document.
func (r *Runner) Installed(ctx context.Context, doc *notebook.Document) outcome.Versions {
	versions := outcome.Versions{}
	for kind, job := range r.plan(doc, r.options.Selection.Exclusion).jobs {
		maps.Copy(versions, r.engines.byKind[kind.engine].Installed(ctx, job))
	}
	return versions
}

// Run executes the documents in parallel, the slowest first, and hands each outcome to finished,
// one at a time. When ctx ends it returns the cause, having handed over what had begun, and rewrites
// no page.
func (r *Runner) Run(ctx context.Context, docs []*notebook.Document, finished func(*outcome.Run) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)

	var units []*planned
	for _, u := range unitsOf(docs, r.options.Durations) {
		var plans []*plan
		for _, doc := range u.docs {
			plans = append(plans, r.plan(doc, r.exclusion(ctx, doc)))
		}
		units = append(units, &planned{plans: plans})
	}

	var edits []outcome.Edit
	report := func(run *outcome.Run) error {
		r.turn.Lock()
		defer r.turn.Unlock()
		edits = append(edits, takeEdits(run)...)
		err := finished(run)
		// Engines keep their jobs, which must not keep every document's outputs.
		*run = outcome.Run{}
		return err
	}
	units, err := r.reuse(ctx, units, report)
	if err != nil {
		return err
	}
	r.prepare(ctx, units)
	fail := func(err error) {
		if err != nil {
			cancel(err)
		}
	}
	var group errgroup.Group
	group.SetLimit(r.options.workspaces())
	workers := newQueue(r.options.Shared.Workers)
	for _, u := range units {
		whenFree := workers.join()
		group.Go(func() error {
			workspace, err := r.openWorkspace(ctx, u)
			fail(err)
			whenFree(func() { fail(r.runUnit(ctx, u, workspace, report)) })
			if workspace != nil {
				return workspace.Close()
			}
			return nil
		})
	}
	closing := group.Wait()
	if err := errors.Join(context.Cause(ctx), closing); err != nil {
		return err
	}
	// Only now: a page that is still running must not see its files change.
	return expect.Apply(edits)
}

// prepare tells each engine of all its jobs.
func (r *Runner) prepare(ctx context.Context, units []*planned) {
	jobs := map[notebook.Engine][]*engine.Job{}
	for _, u := range units {
		for _, p := range u.plans {
			for kind, job := range p.jobs {
				jobs[kind.engine] = append(jobs[kind.engine], job)
			}
		}
	}
	for kind, theirs := range jobs {
		r.engines.byKind[kind].Prepare(ctx, theirs)
	}
}

// takeEdits returns the edits that mend a run's stale output, and notes them.
func takeEdits(run *outcome.Run) (edits []outcome.Edit) {
	for _, result := range run.Results {
		edits = append(edits, result.Edits...)
	}
	if len(edits) == 1 {
		run.Notes = append(run.Notes, "rewrote 1 expected output")
	} else if len(edits) > 1 {
		run.Notes = append(run.Notes, fmt.Sprintf("rewrote %d expected outputs", len(edits)))
	}
	return edits
}

// openWorkspace returns the workspace for a unit, or nil if it will run nothing.
func (r *Runner) openWorkspace(ctx context.Context, u *planned) (*sandbox.Workspace, error) {
	if ctx.Err() != nil || !u.hasJobs() {
		return nil, nil
	}
	return r.options.Shared.Box.Workspace(r.workspaceFor(u.plans))
}

// runUnit runs documents one after another in one workspace.
func (r *Runner) runUnit(ctx context.Context, u *planned, workspace *sandbox.Workspace, finished func(*outcome.Run) error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	for _, p := range u.plans {
		if err := r.runDocument(ctx, p, workspace); err != nil && ctx.Err() == nil {
			return fmt.Errorf("%s: %w", p.doc.Path, err)
		}
		run := p.ledger.Run()
		if r.options.Mask != nil {
			r.options.Mask(run)
		}
		r.turn.Lock()
		p.ledger.Close()
		r.turn.Unlock()
		if r.options.Policy.Record && r.cache == nil && workspace != nil {
			run.Read = filesRead(workspace)
		}
		if ctx.Err() == nil {
			r.keep(u, run, workspace)
		}
		run.Notes = append(p.notes, run.Notes...)
		if err := errors.Join(finished(run), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// workspaceFor opens the network and services only to a unit in which a block that runs asks for them.
func (r *Runner) workspaceFor(plans []*plan) sandbox.WorkspaceOptions {
	options := sandbox.WorkspaceOptions{Name: r.options.Durations.key(plans[0].doc.Path)}
	for _, p := range plans {
		for _, job := range p.jobs {
			options.Read = append(options.Read, job.Reads...)
			options.Installs, options.Traces = options.Installs || job.Installs(), options.Traces || r.options.Policy.Record && job.Traces()
			for _, block := range job.Blocks {
				options.Network = options.Network || slices.Contains(markersOf(p.doc, block), config.NetworkMarker)
				options.Services = append(options.Services, r.requirements.addresses(p.doc, block)...)
			}
		}
	}
	slices.Sort(options.Services)
	options.Services = slices.Compact(options.Services)
	return options
}

// runDocument starts all of a document's engines at once; its ledger makes them take turns.
func (r *Runner) runDocument(ctx context.Context, p *plan, workspace *sandbox.Workspace) error {
	if len(p.jobs) == 0 {
		return nil
	}
	r.options.Started(p.doc)
	began := time.Now()
	var engines errgroup.Group
	for kind, job := range p.jobs {
		job.Workspace = workspace
		engines.Go(func() error {
			err := r.engines.byKind[kind.engine].Run(ctx, job)
			reason := "its engine gave no result"
			if ctx.Err() != nil {
				reason = "the run was interrupted"
			}
			p.ledger.Release(job, reason)
			return err
		})
	}
	err := engines.Wait()
	run := p.ledger.Run()
	run.Duration = time.Since(began)
	run.Folders.Project = workspace.Inside(r.options.Policy.Project)
	run.Folders.Home, run.Folders.Temp = workspace.Folders()
	if outputs := p.doc.Settings.Outputs; err == nil && len(outputs) > 0 {
		run.Files, err = workspace.Collect(config.Patterns(outputs...))
	}
	if coverage := r.options.Shared.Coverage; err == nil && coverage != nil {
		err = coverage.Collect(p.doc, workspace)
	}
	return err
}
