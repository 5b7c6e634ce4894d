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
	"nbcheck/internal/git"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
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

// Sources is what a gate looks at.
type Sources struct {
	Project *project.Project
	Store   *store.Store
	Inputs  *snapshot.Inputs
	SetEnv  []string

	// Installed returns the versions of all that a document could load today, the recorded names among them.
	Installed func(doc *notebook.Document, recorded []string) (outcome.Versions, error)
}

// Gate holds a project against one commit.
type Gate struct {
	Sources
	history *history
	stored  map[string]*history // by the store's folder, which may be in a submodule, and may have moved
	tracked map[string]bool

	resolvedRoot string
	configFile   string
	earlier      *config.Config // nil if this release cannot read it
}

// Open asks git what has changed since ref.
func Open(ctx context.Context, ref string, sources Sources) (*Gate, error) {
	p := sources.Project
	h, err := readHistory(ctx, git.Repo{Dir: p.Root}, ref, "")
	if err != nil {
		return nil, err
	}
	g := &Gate{Sources: sources, history: h, stored: map[string]*history{}, tracked: map[string]bool{}, configFile: config.FileName, earlier: p.Config}
	tracked, err := h.repo.Tracked(ctx)
	if err != nil {
		return nil, err
	}
	for _, file := range tracked {
		g.tracked[file] = true
	}
	if g.resolvedRoot, err = filepath.EvalSymlinks(p.Root); err != nil {
		return nil, err
	}
	if p.Config.Path != "" {
		g.configFile = p.Rel(p.Config.Path)
	}
	if h.hasChanged(g.configFile) {
		data, err := h.read(ctx, g.configFile)
		if err != nil {
			return nil, err
		}
		g.earlier, _ = config.Parse(data, g.configFile, p.Root)
	}
	return g, nil
}

// storeOf returns the folder in which a config keeps its baselines, and the history of that.
func (g *Gate) storeOf(ctx context.Context, cfg *config.Config) (folder string, h *history, err error) {
	folder = g.resolve(path.Clean(cfg.Snapshot.Folder()))
	if g.stored[folder] == nil {
		g.stored[folder], err = g.history.holding(ctx, folder)
	}
	return folder, g.stored[folder], err
}

// Decide judges a document, whose outputs may depend on those of its group too.
func (g *Gate) Decide(ctx context.Context, doc *notebook.Document, group []*notebook.Document) (Decision, error) {
	name := g.Project.Rel(doc.Path)
	now, err := g.Store.Manifest(ctx, name)
	if now == nil {
		return because(Compare, "it has no sound baseline"), store.UnlessDamaged(err)
	}
	folder, stored, err := g.storeOf(ctx, g.Project.Config)
	if err != nil {
		return Decision{}, err
	}
	hasChanged := func(file string) bool { return stored.hasChanged(path.Join(folder, file)) }
	manifest := store.ManifestFile(name)
	if hasChanged(manifest) || hasChanged(store.PageFile(name)) || !stored.had(path.Join(folder, manifest)) {
		if decision, err := g.judgeBaseline(ctx, name, now); decision.Action != "" || err != nil {
			return decision, err
		}
	}
	for _, member := range group {
		if reason := g.changedSource(member); reason != "" {
			return because(Compare, "%s", reason), nil
		}
	}
	if reason, err := g.changedUnseen(doc, now); reason != "" || err != nil {
		return because(Compare, "%s", reason), err
	}
	if reason, err := g.changedEnvironment(doc, now); reason != "" || err != nil {
		return because(Compare, "%s", reason), err
	}
	if file := g.changedRules(name); file != "" {
		return because(Replay, "only rules changed, in %s", file), nil
	}
	objects := append(slices.Clip(now.Objects), now.Raw)
	if hasChanged(manifest) || slices.ContainsFunc(objects, func(object string) bool { return hasChanged(store.ObjectFile(object)) }) {
		return because(Replay, "only its manifest or its objects changed"), nil
	}
	if g.Store.Lacks(objects) {
		return because(Compare, "it has no sound baseline"), nil
	}
	return because(Skip, "nothing that it depends on changed"), nil
}

// judgeBaseline decides for a baseline whose files have changed, unless its page and version have not.
func (g *Gate) judgeBaseline(ctx context.Context, name string, now *store.Manifest) (Decision, error) {
	folder, stored, err := g.storeOf(ctx, cmp.Or(g.earlier, g.Project.Config))
	if err != nil {
		return Decision{}, err
	}
	data, err := stored.read(ctx, path.Join(folder, store.ManifestFile(name)))
	if err != nil {
		return Decision{}, err
	}
	before, err := store.ParseManifest(data, name)
	switch {
	case err != nil:
		return because(Authorised, "its baseline is new"), store.UnlessDamaged(err)
	case now.Version < before.Version:
		return because(Fail, "its version fell from %d to %d", before.Version, now.Version), nil
	case now.Version > before.Version:
		return because(Authorised, "its version was raised from %d to %d", before.Version, now.Version), nil
	}
	baseline, err := g.Store.Load(ctx, name)
	switch {
	case now.Page != before.Page || baseline != nil && baseline.Edited():
		return because(Fail, "its baseline changed, and its version is still %d", now.Version), nil
	case err != nil:
		return because(Compare, "it has no sound baseline"), store.UnlessDamaged(err)
	}
	return Decision{}, nil
}
