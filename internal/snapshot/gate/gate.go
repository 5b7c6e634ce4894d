// Package gate decides, from what has changed since a git ref, how much each document must be checked.
package gate

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"nbcheck/internal/config"
	"nbcheck/internal/notebook"
	"nbcheck/internal/project"
	"nbcheck/internal/snapshot"
	"nbcheck/internal/snapshot/store"
)

// Action is what the gate asks for one document.
type Action string

// The actions.
const (
	Skip       Action = "skip"
	Replay     Action = "replay"
	Compare    Action = "compare"
	Authorised Action = "authorised"
	Fail       Action = "fail"
)

// Decision is an action and its reason.
type Decision struct {
	Action Action
	Reason string
}

func because(action Action, format string, args ...any) Decision {
	return Decision{action, fmt.Sprintf(format, args...)}
}

// Gate holds a project against one commit.
type Gate struct {
	project *project.Project
	store   *store.Store
	inputs  *snapshot.Inputs
	history *history

	resolvedRoot string
	configFile   string
	earlier      *config.Config // nil if this release cannot read it
}

// Open asks git what has changed since ref.
func Open(ctx context.Context, ref string, p *project.Project, baselines *store.Store, inputs *snapshot.Inputs) (*Gate, error) {
	h, err := readHistory(ctx, p.Root, ref)
	if err != nil {
		return nil, err
	}
	g := &Gate{project: p, store: baselines, inputs: inputs, history: h, configFile: config.FileName, earlier: p.Config}
	if g.resolvedRoot, err = filepath.EvalSymlinks(p.Root); err != nil {
		return nil, err
	}
	if p.Config.Path != "" {
		g.configFile = p.Rel(p.Config.Path)
	}
	if h.hasChanged(g.configFile) {
		var data []byte
		data, err = h.read(ctx, g.configFile)
		g.earlier, _ = config.Parse(data, g.configFile, p.Root)
	}
	return g, err
}

// Decide judges a document, whose outputs may depend on those of its group too.
func (g *Gate) Decide(ctx context.Context, doc *notebook.Document, group []*notebook.Document) (Decision, error) {
	name := g.project.Rel(doc.Path)
	now, err := g.store.Manifest(ctx, name)
	if now == nil {
		return because(Compare, "it has no sound baseline"), unlessDamaged(err)
	}
	if decision, err := g.judgeBaseline(ctx, name, now); decision.Action != "" || err != nil {
		return decision, err
	}
	for _, member := range group {
		if reason := g.changedSource(member); reason != "" {
			return because(Compare, "%s", reason), nil
		}
	}
	if reason, err := g.changedUnseen(doc, now); reason != "" || err != nil {
		return because(Compare, "%s", reason), err
	}
	if file := g.changedRules(name); file != "" {
		return because(Replay, "only rules changed, in %s", file), nil
	}
	if slices.ContainsFunc(append(slices.Clip(now.Objects), now.Raw), func(object string) bool { return g.hasChangedInStore(store.ObjectFile(object)) }) ||
		g.hasChangedInStore(store.ManifestFile(name)) {
		return because(Replay, "only its manifest or its objects changed"), nil
	}
	return because(Skip, "nothing that it depends on changed"), nil
}

func (g *Gate) hasChangedInStore(file string) bool { return g.history.hasChanged(g.store.Path(file)) }

// judgeBaseline decides only where the baseline or its version has changed.
func (g *Gate) judgeBaseline(ctx context.Context, name string, now *store.Manifest) (Decision, error) {
	if !g.hasChangedInStore(store.ManifestFile(name)) && !g.hasChangedInStore(store.PageFile(name)) {
		return Decision{}, nil
	}
	data, err := g.history.read(ctx, path.Join(cmp.Or(g.earlier, g.project.Config).Snapshot.Folder(), store.ManifestFile(name)))
	if err != nil {
		return Decision{}, err
	}
	before, err := store.ParseManifest(data, name)
	switch {
	case err != nil:
		return because(Authorised, "its baseline is new"), unlessDamaged(err)
	case now.Version < before.Version:
		return because(Fail, "its version fell from %d to %d", before.Version, now.Version), nil
	case now.Version > before.Version:
		return because(Authorised, "its version was raised from %d to %d", before.Version, now.Version), nil
	}
	baseline, err := g.store.Load(ctx, name, false)
	switch {
	case now.Page != before.Page || baseline != nil && baseline.Edited():
		return because(Fail, "its baseline changed, and its version is still %d", now.Version), nil
	case err != nil:
		return because(Compare, "it has no sound baseline"), unlessDamaged(err)
	}
	return Decision{}, nil
}

// unlessDamaged leaves a damaged baseline to be reported where it is compared.
func unlessDamaged(err error) error {
	if store.IsDamaged(err) {
		return nil
	}
	return err
}
