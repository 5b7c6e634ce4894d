package project

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/disk"
	"nbcheck/internal/docsbuild"
	"nbcheck/internal/notebook"
	"nbcheck/internal/site/settings"
)

// jupytext keeps one notebook in several files. Of those that a command covers, one stands for all.

// pairingConfig is the `formats` that jupytext's config gives the notebooks below a folder.
type pairingConfig struct{ dir, formats string }

var jupytextConfigs = []string{
	"jupytext.toml", "jupytext.yml", "jupytext.yaml", "jupytext.json",
	".jupytext.toml", ".jupytext.yml", ".jupytext.yaml", ".jupytext.json", "pyproject.toml",
}

func (p *Project) pairingAbove(dir string) pairingConfig {
	return p.pairings.Get(dir, func(dir string) pairingConfig {
		if values, found := jupytextSettings(p.firstFile(dir, jupytextConfigs)); found {
			return pairingConfig{dir, formatsOf(values)}
		}
		if disk.Holds(p.Root, dir) && dir != p.Root {
			return p.pairingAbove(filepath.Dir(dir))
		}
		return pairingConfig{dir: p.Root}
	})
}

func jupytextSettings(path string) (_ settings.Map, found bool) {
	switch filepath.Base(path) {
	case ".":
		return nil, false
	case "pyproject.toml":
		// Nearly every project has one, and few are worth parsing for this.
		if content, _ := disk.ReadFile(path, maxTextSize); !strings.Contains(content, "jupytext") {
			return nil, false
		}
		values := readSettings(path).Section("tool").Section("jupytext")
		return values, values != nil
	}
	return readSettings(path), true
}

// formatsOf spells a config's groups of formats as a notebook's metadata would.
func formatsOf(config settings.Map) string {
	groups := config.Texts("default_jupytext_formats")
	for _, group := range config.List("formats") {
		var formats []string
		byFolder := settings.AsMap(group)
		for _, folder := range slices.Sorted(maps.Keys(byFolder)) {
			formats = append(formats, strings.TrimPrefix(strings.TrimSuffix(folder, "/")+"///"+byFolder.Text(folder), "///"))
		}
		groups = append(groups, settings.AsText(group)+strings.Join(formats, ","))
	}
	return strings.Join(groups, ";")
}

// twinsOf lists the files that are paired with one, by its own `formats` or else by the config's.
func (p *Project) twinsOf(path, formats string) (twins []string) {
	config := p.pairingAbove(filepath.Dir(path))
	formats = cmp.Or(formats, config.formats)
	if formats == "" {
		return nil
	}
	for _, name := range docsbuild.Twins(disk.Rel(config.dir, path), formats) {
		twin := filepath.Join(config.dir, filepath.FromSlash(name))
		if disk.Holds(p.Root, twin) && notebook.FormatOf(twin).HasReader() && disk.IsFile(twin) {
			twins = append(twins, twin)
		}
	}
	return twins
}

// hasNotebookTwin reports whether the config pairs a text file with an .ipynb file that is there.
// Such a file may have no header to say what it is.
func (p *Project) hasNotebookTwin(path string) bool {
	return slices.ContainsFunc(p.twinsOf(path, ""), func(twin string) bool { return notebook.FormatOf(twin).JSON })
}

// pair finds whether a twin among the files stands for a document, and else reports those that differ from it.
func (p *Project) pair(doc *notebook.Document, files []File) {
	if !doc.CanPair {
		return
	}
	var unsynced []diag.Finding
	for _, path := range p.twinsOf(doc.Path, doc.PairedFormats) {
		_, listed := slices.BinarySearchFunc(files, path, func(f File, path string) int { return strings.Compare(f.Path, path) })
		if !listed && (p.Ignored(path) || p.Excluded(path)) {
			continue
		}
		twin := p.Load(File{Path: path})
		if !twin.CanPair {
			continue
		}
		here, there, differ := notebook.FirstDifference(doc, twin)
		givesWay := listed && cmp.Or(rank(twin)-rank(doc), strings.Compare(doc.Path, twin.Path)) > 0
		// A twin that does not know of this file would not report that they differ.
		if givesWay && (!differ || slices.Contains(p.twinsOf(path, twin.PairedFormats), doc.Path)) {
			doc.Twin = path
			return
		}
		if differ {
			finding := diag.Findingf(diag.UnsyncedPair, here, p.Rel(path),
				"the code differs from that of its twin %s; run `jupytext --sync` on the one that is right", p.Rel(path))
			finding.Notes = []diag.Note{{Location: there, Message: "the twin has this"}}
			unsynced = append(unsynced, finding)
		}
	}
	doc.Problems.Findings = append(doc.Problems.Findings, unsynced...)
}

// rank prefers the twin that the build takes. After that it is the text, from which jupytext takes
// the code, unless only the .ipynb file has the settings that say how it runs.
func rank(doc *notebook.Document) int {
	switch build := &doc.Build; {
	case build.Omitted != "" || doc.Settings.Skip != "":
		return 0
	case !doc.Format.JSON && build.Restricts():
		return 4
	case build.Restricts():
		return 3
	case !doc.Format.JSON:
		return 2
	}
	return 1
}
