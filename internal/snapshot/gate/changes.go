package gate

import (
	"fmt"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"nbcheck/internal/config"
	"nbcheck/internal/disk"
	"nbcheck/internal/notebook"
	"nbcheck/internal/snapshot"
	"nbcheck/internal/snapshot/store"
)

// changedSource says what git has seen change of a document's code, settings or inputs.
func (g *Gate) changedSource(doc *notebook.Document) string {
	sources := []string{doc.Path}
	for _, block := range doc.Blocks {
		at := 0
		for line := range strings.Lines(block.Code.Value) { // each may be included from another file
			file, _ := block.Code.Origin(at)
			sources, at = append(sources, file.Path()), at+len(line)
		}
	}
	for _, source := range slices.Compact(sources) {
		if name := g.changedAt(g.project.Rel(source)); name != "" {
			return name + " changed"
		}
	}
	if name := g.project.Rel(doc.Path); g.earlier == nil || !reflect.DeepEqual(running(g.earlier, name), running(g.project.Config, name)) {
		return "the settings in " + g.configFile + " changed"
	}

	globs := doc.Settings.Inputs
	for _, name := range g.history.changed {
		if !filepath.IsLocal(name) {
			continue
		} else if len(globs) == 0 && doc.Format != notebook.HTML && !g.holdsRules(name) && !g.inputs.IsOwn(name) || config.Matches(globs, name) && !g.inputs.IsOwn(name) {
			return name + " changed"
		}
	}
	if len(globs) == 0 && doc.Format != notebook.HTML {
		if name := g.changedBehindLink(); name != "" {
			return name + " changed"
		}
	}
	for _, glob := range globs {
		files := g.inputs.Files(glob)
		if len(files) == 0 {
			return fmt.Sprintf("its input `%s` matches no file", glob)
		}
		for _, file := range files {
			if name := g.changedAt(file); name != "" {
				return name + " changed"
			}
		}
	}
	return ""
}

// changedBehindLink finds a change elsewhere in the repository that a link brings into the project.
func (g *Gate) changedBehindLink() string {
	for _, link := range g.history.links {
		target := g.resolve(link)
		for _, name := range g.history.changed {
			if !filepath.IsLocal(name) && (name == target || strings.HasPrefix(name, target+"/")) {
				return name
			}
		}
	}
	return ""
}

// resolve follows the links in a path from the project's root.
func (g *Gate) resolve(file string) string {
	target, err := filepath.EvalSymlinks(g.project.Abs(file))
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

// changedUnseen holds what git may not see, such as a built page, or data that is ignored or behind a link,
// against the manifest.
func (g *Gate) changedUnseen(doc *notebook.Document, m *store.Manifest) (string, error) {
	if g.project.Ignored(doc.Path) && snapshot.CodeDigest(doc) != m.Code {
		return "it is not as its baseline recorded it", nil
	}
	isUnseen := func(file string) bool {
		target := g.resolve(file)
		return !filepath.IsLocal(target) || g.project.Ignored(g.project.Abs(file)) || g.project.Ignored(g.project.Abs(target))
	}
	for _, glob := range doc.Settings.Inputs {
		if slices.ContainsFunc(g.inputs.Files(glob), isUnseen) {
			if digest, err := g.inputs.Digest(doc); digest != m.Inputs {
				return "its inputs are not as its baseline recorded them", err
			}
			break
		}
	}
	return "", nil
}

// changedRules names a file whose rules for a document have changed.
func (g *Gate) changedRules(document string) string {
	if !reflect.DeepEqual(comparing(g.earlier, document), comparing(g.project.Config, document)) {
		return g.configFile
	}
	for _, file := range g.project.Config.Snapshot.Rules.Sanitize {
		if name := g.changedAt(path.Clean(file)); name != "" {
			return name
		}
	}
	return ""
}

func (g *Gate) holdsRules(name string) bool {
	files := g.project.Config.Snapshot.Rules.Sanitize
	return name == g.configFile || config.Matches(files, name) || config.Matches(g.earlier.Snapshot.Rules.Sanitize, name)
}

// running returns the settings that can change what a document's code does.
func running(cfg *config.Config, document string) []any {
	own := cfg.For(document)
	own.Rtol, own.Atol, own.Globals, own.Ignore = nil, nil, nil, nil
	return []any{own, cfg.Markers, cfg.Requires, cfg.Reading, cfg.Timeout, cfg.Python, cfg.Go, cfg.Shell, cfg.Sandbox}
}

// comparing returns the settings that can change what is made of a document's outputs.
func comparing(cfg *config.Config, document string) []any {
	own := cfg.For(document)
	return []any{own.Rtol, own.Atol, cfg.Snapshot.Rules}
}
