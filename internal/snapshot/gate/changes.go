package gate

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"nbcheck/internal/config"
	"nbcheck/internal/disk"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/snapshot"
	"nbcheck/internal/snapshot/store"
)

// This file looks for a reason to compare a document. Each function returns one, or "". Git answers
// for the files that it tracks, and the digests and versions in the manifest for all else.

// sourcesOf lists a document's own file, and those that its code is included from.
func (g *Gate) sourcesOf(doc *notebook.Document) []string {
	sources := []string{doc.Path}
	for _, block := range doc.Blocks {
		at := 0
		for line := range strings.Lines(block.Code.Value) {
			file, _ := block.Code.Origin(at)
			sources, at = append(sources, file.Path()), at+len(line)
		}
	}
	sources = slices.Compact(sources)
	for i := range sources {
		sources[i] = g.Project.Rel(sources[i])
	}
	return sources
}

// changedSource says what git has seen change of a document's code, settings or inputs.
func (g *Gate) changedSource(doc *notebook.Document) string {
	for _, source := range g.sourcesOf(doc) {
		if name := g.changedAt(source); name != "" {
			return name + " changed"
		}
	}
	if name := g.Project.Rel(doc.Path); g.earlier == nil || !reflect.DeepEqual(running(g.earlier, name), running(g.Project.Config, name)) {
		return "the settings in " + g.configFile + " changed"
	}

	// Through PYTHONPATH, an editable install or a link, code can reach any file of the repository.
	globs := doc.Settings.Inputs
	for _, name := range g.history.changed {
		isInput := config.Matches(globs, name) && (g.tracked[name] || g.history.had(name)) || len(globs) == 0 && !doc.Format.Rendered && !g.holdsRules(name)
		if isInput && !g.Inputs.IsOwn(name) {
			return name + " changed"
		}
	}
	for _, glob := range globs {
		files := g.Inputs.Files(glob)
		if len(files) == 0 {
			return fmt.Sprintf("its input `%s` matches no file", glob)
		}
		for _, file := range slices.DeleteFunc(slices.Clone(files), g.isUnseen) {
			if name := g.changedAt(file); name != "" {
				return name + " changed"
			}
		}
	}
	return ""
}

// resolve follows the links in a path from the project's root.
func (g *Gate) resolve(file string) string {
	target, err := filepath.EvalSymlinks(g.Project.Abs(file))
	if err != nil {
		return file
	}
	return disk.Rel(g.resolvedRoot, target)
}

// changedAt finds the change to a file under the names that git may know it by: its own, its
// link's target, or its submodule's.
func (g *Gate) changedAt(file string) string {
	for _, name := range []string{file, g.resolve(file)} {
		for ; name != path.Dir(name); name = path.Dir(name) {
			if g.history.hasChanged(name) {
				return name
			}
		}
	}
	return ""
}

func (g *Gate) isUnseen(file string) bool { return !g.tracked[g.resolve(file)] }

// changedUnseen holds what git does not track, such as a built page, or data that is ignored or
// outside the repository, against the manifest.
func (g *Gate) changedUnseen(doc *notebook.Document, m *store.Manifest) (string, error) {
	if slices.ContainsFunc(g.sourcesOf(doc), g.isUnseen) && snapshot.CodeDigest(doc) != m.Code {
		return "it is not as its baseline recorded it", nil
	}
	for _, glob := range doc.Settings.Inputs {
		if slices.ContainsFunc(g.Inputs.Files(glob), g.isUnseen) {
			if digest, err := g.Inputs.Digest(doc); digest != m.Inputs {
				return "its inputs are not as its baseline recorded them", err
			}
			break
		}
	}
	return "", nil
}

// changedEnvironment holds what is installed and given today against what the baseline's run had.
func (g *Gate) changedEnvironment(doc *notebook.Document, m *store.Manifest) (string, error) {
	if len(doc.Blocks) == 0 {
		return "", nil
	}
	if snapshot.GivenDigest(doc, g.SetEnv, g.Project.Config.Python) != m.Given {
		return "its parameters, seed, set-up code or --set-env are not those of its baseline", nil
	}
	if len(m.Environment) == 0 {
		return "its baseline does not say which versions made it", nil
	}
	for _, name := range slices.Sorted(maps.Keys(m.Environment)) {
		if m.Environment[name] == outcome.UnknownVersion {
			return "it uses " + name + ", whose version cannot be told", nil
		}
	}
	installed, err := g.Installed(doc, slices.Collect(maps.Keys(m.Environment)))
	return snapshot.Moved(m.Environment, installed, true), err
}

// changedRules names a file whose rules for a document have changed.
func (g *Gate) changedRules(document string) string {
	if !reflect.DeepEqual(comparing(g.earlier, document), comparing(g.Project.Config, document)) {
		return g.configFile
	}
	for _, file := range g.Project.Config.Snapshot.Rules.Sanitize {
		if name := g.changedAt(path.Clean(file)); name != "" {
			return name
		}
	}
	return ""
}

func (g *Gate) holdsRules(name string) bool {
	files := g.Project.Config.Snapshot.Rules.Sanitize
	return name == g.configFile || config.Matches(files, name) || config.Matches(g.earlier.Snapshot.Rules.Sanitize, name)
}

// running returns the settings that can change what a document's code does.
func running(cfg *config.Config, document string) []any {
	own := cfg.For(document)
	own.Rtol, own.Atol, own.Globals, own.Ignore, own.Excerpts = nil, nil, nil, nil, nil
	return []any{own, cfg.ForRunning()}
}

// comparing returns the settings that can change what is made of a document's outputs.
func comparing(cfg *config.Config, document string) []any {
	own := cfg.For(document)
	return []any{own.Rtol, own.Atol, cfg.Snapshot.Rules}
}
