// Package run schedules documents on their engines, each in a workspace of the sandbox.
package run

import (
	"cmp"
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
	"nbcheck/internal/diag"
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
	options   Options
	python    *host.Host
	engines   map[notebook.Engine]engine.Engine
	lacking   map[question]string // why a requirement is not met; empty if it is
	cache     *cache.Cache        // nil unless runs are cached
	variables []string            // all that the user passes to code
	turn      sync.Mutex          // held while the command's own code looks at a run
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
	r := &Runner{options: options, lacking: map[question]string{}, variables: append(box.Variables(), given...)}
	if options.Cache != "" {
		r.cache, err = cache.Open(options.Cache, options.Policy.Project, box)
		if err != nil {
			return nil, errors.Join(fmt.Errorf("cannot open the cache: %w", err), box.Close())
		}
	}
	r.python = host.New(&r.options.Shared)
	r.python.Hooks = append(r.python.Hooks, options.Hooks...)
	r.engines = newEngines(&r.options.Shared, r.python)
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
func (r *Runner) Python() *host.Host { return r.python }

// Close ends every process that the Runner started.
func (r *Runner) Close() error {
	for _, each := range r.engines {
		each.Close()
	}
	r.python.Close()
	r.commit()
	return r.options.Shared.Box.Close()
}

// Installed returns today's version of all that a run of the document could record in its Versions.
// It runs nothing of the document.
func (r *Runner) Installed(ctx context.Context, doc *notebook.Document) outcome.Versions {
	versions := outcome.Versions{}
	for kind, job := range newPlan(doc, engine.Rules{}, r.options.Selection.Exclusion).jobs {
		maps.Copy(versions, r.engines[kind.engine].Installed(ctx, job))
	}
	return versions
}

// Run executes the documents in parallel, the slowest first, and hands each outcome to finished,
// one at a time. When ctx ends it returns the cause, having handed over what had begun, and rewrites
// no page.
func (r *Runner) Run(ctx context.Context, docs []*notebook.Document, finished func(*outcome.Run) error) error {
	units := unitsOf(docs, r.options.Durations)
	for _, u := range units {
		for _, doc := range u.docs {
			u.plans = append(u.plans, newPlan(doc, r.options.Rules, r.exclusion(ctx, doc)))
		}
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
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(r.options.workspaces())
	r.prepare(running, units)
	workers := newQueue(r.options.Shared.Workers)
	for _, u := range units {
		whenFree := workers.join()
		group.Go(func() error { return r.runUnit(running, u, whenFree, report) })
	}
	err = group.Wait()
	if err != nil || ctx.Err() != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	// Only now: a page that is still running must not see its files change.
	return expect.Apply(edits)
}

// prepare tells each engine of all its jobs.
func (r *Runner) prepare(ctx context.Context, units []*unit) {
	jobs := map[notebook.Engine][]*engine.Job{}
	for _, u := range units {
		for _, p := range u.plans {
			for kind, job := range p.jobs {
				jobs[kind.engine] = append(jobs[kind.engine], job)
			}
		}
	}
	for kind, theirs := range jobs {
		r.engines[kind].Prepare(ctx, theirs)
	}
}

// takeEdits returns the edits that mend a run's stale output, and notes them.
func takeEdits(run *outcome.Run) (edits []outcome.Edit) {
	for _, result := range run.Results {
		edits = append(edits, result.Edits...)
	}
	if len(edits) > 0 {
		run.Notes = append(run.Notes, "rewrote "+diag.Count(len(edits), "expected output"))
	}
	return edits
}

// runUnit opens a unit's workspace ahead of its turn, unless it will run nothing, and closes it afterwards.
func (r *Runner) runUnit(ctx context.Context, u *unit, whenFree func(func()), finished func(*outcome.Run) error) (err error) {
	var workspace *sandbox.Workspace
	if ctx.Err() == nil && u.hasJobs() {
		workspace, err = r.options.Shared.Box.Workspace(r.workspaceFor(u.plans))
	}
	whenFree(func() {
		if err == nil && ctx.Err() == nil {
			err = r.runInOrder(ctx, u, workspace, finished)
		}
	})
	if workspace == nil {
		return err
	}
	return errors.Join(err, workspace.Close())
}

// runInOrder runs a unit's documents one after another.
func (r *Runner) runInOrder(ctx context.Context, u *unit, workspace *sandbox.Workspace, finished func(*outcome.Run) error) error {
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

// workspaceFor returns what a unit's workspace must allow.
func (r *Runner) workspaceFor(plans []*plan) sandbox.WorkspaceOptions {
	options := sandbox.WorkspaceOptions{Name: r.nameOf(plans), Installs: true}
	options.Network, options.Services = r.connections(plans)
	for _, p := range plans {
		for _, job := range p.jobs {
			options.Read = append(options.Read, job.Reads...)
			options.Named = append(options.Named, job.Named(r.options.Policy.Project)...)
			options.Maps = options.Maps || job.Maps()
			options.Traces = options.Traces || r.options.Policy.Record && job.Traces()
		}
	}
	return options
}

func (r *Runner) nameOf(plans []*plan) string { return r.options.Durations.key(plans[0].doc.Path) }

// connections opens the network and services only to a unit in which a block that runs asks for them.
func (r *Runner) connections(plans []*plan) (network bool, services []string) {
	for _, p := range plans {
		for _, job := range p.jobs {
			for _, block := range job.Blocks {
				network = network || slices.Contains(markersOf(p.doc, block), config.NetworkMarker)
				services = append(services, r.addresses(p.doc, block)...)
			}
		}
	}
	slices.Sort(services)
	return network, slices.Compact(services)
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
			err := r.engines[kind.engine].Run(ctx, job)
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
