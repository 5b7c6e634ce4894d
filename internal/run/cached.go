package run

// This file decides what may be cached, and what a unit's result depends on beside the files that
// its code uses. Documents are planned before the cache is asked, so a requirement that is no
// longer met changes the key.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"nbcheck/internal/cache"
	"nbcheck/internal/config"
	"nbcheck/internal/diag"
	"nbcheck/internal/normal"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/sandbox"
)

// Forget drops a document's run from the cache, after a judgment that the Runner did not make.
func (r *Runner) Forget(doc *notebook.Document) {
	if r.cache != nil {
		r.cache.Forget(doc)
	}
}

// reuse reports the runs that the cache has, and returns the units that are left.
func (r *Runner) reuse(ctx context.Context, units []*unit, report func(*outcome.Run) error) ([]*unit, error) {
	if r.cache == nil {
		return units, nil
	}
	var lookups errgroup.Group
	lookups.SetLimit(r.options.Shared.Workers)
	for i, u := range units {
		lookups.Go(func() error {
			runs := r.lookUp(ctx, u)
			for _, run := range runs {
				units[i] = nil
				r.options.Rules.EchoCached(run)
				if err := report(run); err != nil {
					return err
				}
			}
			return nil
		})
	}
	err := lookups.Wait()
	r.cache.Begin()
	return slices.DeleteFunc(units, func(u *unit) bool { return u == nil }), err
}

// lookUp returns a unit's cached runs. Where there are none, it notes why, and starts a draft.
func (r *Runner) lookUp(ctx context.Context, u *unit) []*outcome.Run {
	if !u.hasJobs() || ctx.Err() != nil {
		return nil
	}
	described, err := r.describe(ctx, u.plans)
	if err != nil {
		u.plans[0].notes = []string{"not cached, since " + err.Error()}
		return nil
	}
	runs, why := r.cache.Lookup(described)
	if runs == nil {
		u.draft = r.cache.Draft(described)
	}
	for _, p := range u.plans {
		if why != "" {
			p.notes = []string{"ran again, since " + why}
		}
	}
	return runs
}

// describe returns a unit's key, or the reason why no result of it can be reused.
func (r *Runner) describe(ctx context.Context, plans []*plan) (cache.Unit, error) {
	o := &r.options
	switch network, services := r.connections(plans); {
	case network:
		return cache.Unit{}, errors.New("it has the network")
	case len(services) > 0:
		return cache.Unit{}, errors.New("it uses a service")
	case o.Policy.Keep != "":
		return cache.Unit{}, errors.New("--keep asks for the files that it writes")
	}
	unit := cache.Unit{Name: r.nameOf(plans), Key: map[string]string{}}
	var failed error
	add := func(part string, values ...any) {
		encoded, err := json.Marshal(values)
		unit.Key[part], failed = unit.Key[part]+string(encoded), errors.Join(failed, err)
	}
	add("the command's flags", o.Shared.Cold, o.Shared.InlineDeps, o.Shared.GoEngine, o.Rules.Timeout, o.Policy.Disabled, o.Policy.Trust, o.Policy.Home)
	add("its settings", o.Shared.Config.ForRunning(), o.Rules.Noise.Digest())
	add("its variables", r.variables)
	for _, p := range plans {
		unit.Documents = append(unit.Documents, p.doc)
		name := o.Durations.key(p.doc.Path)
		unit.Key[name] = p.doc.File.Value
		add(name, codeOf(p.doc))
		add("its settings", p.doc.Settings)
		if sphinx := p.doc.Sphinx; sphinx != nil {
			conf, _ := os.ReadFile(sphinx.Conf) // it has been read before
			add("its settings", string(conf))
		}
		for i := range p.doc.Blocks {
			add("the choice of its blocks", p.choiceOf(i, o.Selection))
		}
		programs := map[string][]string{}
		for kind, job := range p.jobs {
			programs[fmt.Sprint(kind)] = r.engines[kind.engine].Programs(ctx, job)
		}
		add("its interpreter", programs)
	}
	return unit, failed
}

// codeOf returns all that engines take from a document, some of which comes from other files.
func codeOf(doc *notebook.Document) notebook.Document {
	own := *doc
	own.Path, own.File, own.Page, own.Prose, own.RST, own.Blocks = "", nil, nil, nil, nil, nil
	own.Sphinx, own.Problems, own.Settings = nil, diag.Verdict{}, config.Document{}
	own.Build.Dir, _ = filepath.Rel(doc.Path, doc.Build.Dir) // so that the project can move
	own.Build.Root, _ = filepath.Rel(doc.Path, doc.Build.Root)
	for _, block := range doc.Blocks {
		code := *block
		code.Start = nil
		own.Blocks = append(own.Blocks, &code)
	}
	return own
}

// choiceOf says that a block runs, or why the user's selection leaves it out.
func (p *plan) choiceOf(index int, selection *Selection) string {
	if excluded := selection.Exclusion(p.doc, p.doc.Blocks[index]); excluded != nil {
		return excluded.Reason
	}
	if p.ledger.Run().Results[index] == nil {
		return "runs"
	}
	return "lacks a requirement"
}

// keep adds a run to its unit's draft, and finishes that after the last. A refusal becomes a note.
func (r *Runner) keep(u *unit, run *outcome.Run, workspace *sandbox.Workspace) {
	if u.draft == nil {
		return
	}
	err := u.draft.Add(run)
	if err == nil && holdsSecret(run, r.options.Rules.Noise) {
		err = errors.New("a `secret` rule matches its output")
	}
	if err == nil && run.Document == u.plans[len(u.plans)-1].doc {
		err = u.finishDraft(workspace)
	}
	if err != nil {
		u.draft, run.Notes = nil, append(run.Notes, "not cached, since "+err.Error())
	}
}

func (u *unit) finishDraft(workspace *sandbox.Workspace) error {
	used, err := workspace.Inputs()
	for _, p := range u.plans {
		for _, job := range p.jobs {
			// What an engine made for one run stands for what it was made from.
			used = slices.DeleteFunc(used, func(in sandbox.Input) bool {
				return slices.ContainsFunc(job.Made, func(dir string) bool { return strings.HasPrefix(in.Path, dir) })
			})
			used, err = append(used, slices.Concat(job.Inputs...)...), errors.Join(err, job.Unrecorded)
		}
	}
	if err != nil {
		return err
	}
	return u.draft.Finish(used)
}

func holdsSecret(run *outcome.Run, rules *normal.Rules) (found bool) {
	if !rules.HasSecrets() {
		return false
	}
	texts := []any{run.Widgets}
	for name, content := range run.Files {
		texts = append(texts, name, string(content))
	}
	for _, result := range run.Results {
		texts = append(texts, result.Outputs, result.Error, outcome.Printed(result.Outputs, outcome.Stdout), outcome.Printed(result.Outputs, outcome.Stderr))
	}
	encoded, err := json.Marshal(texts)
	normal.MapStrings(string(encoded), func(text string) string {
		found = found || rules.FindsSecret(text)
		return text
	})
	return found || err != nil
}

// commit writes what was kept.
func (r *Runner) commit() {
	if r.cache == nil {
		return
	}
	for name, err := range r.cache.Commit() {
		r.options.Shared.Say("%s: not cached, since %v", name, err)
	}
}

// filesRead returns nothing where the sandbox cannot record.
func filesRead(workspace *sandbox.Workspace) (paths []string) {
	inputs, _ := workspace.Inputs()
	for _, input := range inputs {
		if input.Use == sandbox.Read || input.Use == sandbox.Listed && input.Names == "" {
			paths = append(paths, input.Path)
		}
	}
	return paths
}
