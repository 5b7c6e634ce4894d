package names

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/disk"
	"nbcheck/internal/notebook"
	"nbcheck/internal/python"
)

// expand puts what each star import and %run binds after it, and tells the observer what no tree shows.
func (d *document) expand(events []event) []event {
	var expanded []event
	for i, e := range events {
		if expanded != nil {
			expanded = append(expanded, e)
		}
		switch e.kind {
		case changePath:
			d.observer.MovesPath = true
		case writeFile:
			firstTime(&d.observer.Written, moduleName(e.detail))
		case maybeBind:
			d.work.rebind(e.name)
		case starImport, runFile, runModule:
			if expanded == nil {
				expanded = slices.Clone(events[:i+1])
			}
			expanded = d.appendIncluded(expanded, e)
		}
	}
	if expanded == nil {
		return events
	}
	return expanded
}

func moduleName(path string) string { return strings.TrimSuffix(filepath.Base(path), ".py") }

func (d *document) appendIncluded(events []event, e event) []event {
	given := offering{names: map[string]bool{}, entered: map[string]bool{}}
	d.include(&given, filepath.Dir(d.Path), e)
	if given.open || d.observer.Written[moduleName(e.detail)] || d.isGraph() {
		reason := "after a %run whose names cannot all be found in the project"
		if e.kind == starImport {
			reason = "after an `import *` whose names cannot all be found in the project"
		}
		events = append(events, event{kind: maybeBindAny, detail: reason})
	}
	if !d.isGraph() {
		for name := range given.names {
			events = append(events, event{kind: bind, start: e.start, end: e.end, name: name})
			d.work.rebind(name)
		}
	}
	return events
}

// offering is the names that files give to the code that includes them.
type offering struct {
	names   map[string]bool
	open    bool            // there may be more
	entered map[string]bool // the files, which may run each other
}

// include adds what a star import or a %run in a folder binds.
func (c *Checker) include(to *offering, folder string, e event) {
	path := ""
	if e.kind == runFile {
		path = c.findScript(folder, e.detail)
	} else if module := c.library.Locate(folder, e.detail); module != nil && e.kind == starImport {
		names, more := module.Exports()
		for _, name := range names {
			to.names[name] = true
		}
		to.open = to.open || more
		return
	} else if module != nil {
		path = module.Info().Path
	}
	if e.kind == runModule && filepath.Base(path) == "__init__.py" {
		path = filepath.Join(filepath.Dir(path), "__main__.py")
	}
	if !firstTime(&to.entered, path) {
		return
	}
	file := c.scripts.Get(path, readScript)
	maps.Copy(to.names, file.names)
	to.open = to.open || file.open
	for _, e := range file.includes {
		c.include(to, filepath.Dir(path), e)
	}
}

// findScript returns the file that %run is given, which may lack its extension; or "".
func (c *Checker) findScript(folder, argument string) string {
	path := filepath.FromSlash(argument)
	path = disk.Resolve(folder, path)
	if !disk.Holds(c.root, path) && filepath.Dir(path) != folder {
		return ""
	}
	for _, suffix := range []string{"", ".py", ".ipynb"} {
		if disk.IsFile(path + suffix) {
			return path + suffix
		}
	}
	return ""
}

// script is what a file that is run binds at its top level.
type script struct {
	names    map[string]bool
	includes []event // its own star imports and %runs
	open     bool    // it may bind other names, or cannot be read
}

// maxScriptSize is the largest file that is read for its names.
const maxScriptSize = 256 << 20

func readScript(path string) *script {
	file := &script{names: map[string]bool{}}
	content, err := disk.ReadFile(path, maxScriptSize)
	if err != nil {
		file.open = true
		return file
	}
	summarizer := newWorkspace()
	defer summarizer.release()
	switch strings.ToLower(filepath.Ext(path)) {
	case ".ipynb":
		doc := notebook.Read(path, content, notebook.Options{})
		file.open = len(doc.Blocks) == 0
		for _, block := range doc.Blocks {
			if block.Language.Checker() == notebook.PythonChecker {
				file.add(summarizer.block(block))
			}
		}
	case ".ipy":
		file.add(summarizer.summarize(content, python.TopLevelAwait|python.IPython))
	default:
		file.add(summarizer.summarize(content, python.TopLevelAwait))
	}
	return file
}

func (f *script) add(code summary) {
	f.open = f.open || code.fault != nil
	for _, e := range code.events {
		switch e.kind {
		case bind, maybeBind:
			f.names[strings.Clone(e.name)] = true
		case unbind:
			if !e.is(deferred | conditional) {
				delete(f.names, e.name)
			}
		case maybeBindAny:
			f.open = true
		case starImport, runFile, runModule:
			f.includes = append(f.includes, event{kind: e.kind, detail: strings.Clone(e.detail)})
		}
	}
}
