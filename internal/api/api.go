// Package api finds examples that have drifted from their library, without running them.
//
// While package names reads a document, an analysis turns the same trees into questions: does this
// module or class have this member, and does this call fit? It follows imports, aliases and new
// instances, and infers no types. The project's source answers first, and then, if they are to be
// asked, the installed packages. What neither can settle is counted as unchecked.
package api

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"nbcheck/internal/api/installed"
	"nbcheck/internal/diag"
	"nbcheck/internal/disk"
	"nbcheck/internal/excerpt"
	"nbcheck/internal/library"
	"nbcheck/internal/names"
	"nbcheck/internal/notebook"
	"nbcheck/internal/project"
	"nbcheck/internal/python"
)

// Checker checks the Python of one project's documents. It is safe for concurrent use.
type Checker struct {
	project   *project.Project
	names     *names.Checker
	source    *library.Project
	installed *installed.Packages // nil unless they are to be asked

	// These come from all the project's pages, and not only those that are checked, so that a hook
	// and CI agree. They are read only if a document needs them.
	shown    func() shownImports
	declared func() map[string]bool
	pages    func() []project.File
	objects  disk.Memo[bool] // whether a page assigns a name
	pins     disk.Memo[bool] // by notebook
	habits   disk.Memo[int]  // by a name and a page
}

// New returns a Checker. The packages may be nil.
func New(p *project.Project, packages *installed.Packages) *Checker {
	source := library.NewProject(p.Root, p.Folders)
	if packages != nil { // so that a module which both reach is read once
		source = packages.Source()
	}
	pages := sync.OnceValue(func() []project.File {
		files, _ := p.Find(nil, project.FindOptions{}) // only a path that is named can fail
		return slices.DeleteFunc(files, func(file project.File) bool { return !notebook.FormatOf(file.Path).Fenced })
	})
	c := &Checker{
		project: p, source: source, installed: packages, pages: pages,
		shown:    sync.OnceValue(func() shownImports { return readImports(pages(), source.Packages()) }),
		declared: sync.OnceValue(func() map[string]bool { return declaredObjects(p, pages()) }),
	}
	c.names = names.New(p.Root, source, p.Config.Python.Preamble, c)
	return c
}

// document is the state of one check.
type document struct {
	*Checker
	*notebook.Document
	analysis
	observer *names.Observer
	folder   string // where its imports are looked for first
	verdict  diag.Verdict
	said     map[statement]bool
}

// Check reports what package names finds, and every use of an API that cannot work.
func (c *Checker) Check(doc *notebook.Document, page *excerpt.Page) diag.Verdict {
	d := &document{Checker: c, Document: doc, folder: filepath.Dir(doc.Path)}
	if doc.Format.Fenced && c.source.IsPackage(d.folder) { // its readers import the package, and are not in it
		d.folder = c.source.Home(d.folder)
	}
	if c.installed != nil || doc.Format.Fenced || slices.ContainsFunc(doc.Blocks, d.importsOurs) {
		d.startAnalysis()
	}
	d.verdict = c.names.Check(doc, page, d.observer)
	if d.observer != nil {
		d.observeUnlabelled()
		d.answer()
	}
	d.checkReferences()
	return d.verdict
}

// CheckDocstrings judges the uses of APIs in a module's examples.
func (c *Checker) CheckDocstrings(doc *notebook.Document) diag.Verdict {
	d := &document{Checker: c, Document: doc, folder: c.source.Home(filepath.Dir(doc.Path))}
	d.startAnalysis()
	for _, block := range slices.Concat(doc.Docstrings, doc.DocstringCode) {
		d.observer.Start()
		if names.Observe(block, d.observer) {
			d.verdict.Checked.Blocks++
		} else {
			d.leave(diag.UncheckedAt(block.Location(), "docstring", "some of its examples do not parse"))
		}
	}
	d.answer()
	return d.verdict
}

func (d *document) startAnalysis() {
	d.analysis = analysis{exports: d.exports, onPage: d.Format.Fenced, anyOrder: d.Format.Visibility == notebook.Graph}
	d.observer, d.said = d.observe(), map[statement]bool{}
}

// importsOurs reports whether a block may import one of the project's modules. Most notebooks import
// none, and are spared the analysis.
func (d *document) importsOurs(block *notebook.Block) bool {
	for line := range importLines(block.Code.Value) {
		for start := 0; start < len(line); start++ {
			end := python.WordEnd(line, start)
			if end > start && d.source.Offers(d.folder, line[start:end]) {
				return true
			}
			start = end
		}
	}
	return false
}

// readersModules lists names that a page more likely uses for its reader's modules than for ours.
var readersModules = strings.Fields("benchmarks conftest doc docs examples main scripts setup test tests tools")

// thisModule stands for the module whose docstrings are checked.
const thisModule = "."

// ours finds the project's module of a name, if an import of it can mean no other.
func (d *document) ours(name string) library.Answer {
	if name == thisModule {
		return library.Answer{Object: d.source.ModuleAt(d.Path)}
	}
	// A package's own typing.py or json.py is not what that name imports.
	isNamesake := names.UsualImport(name).Module() == name && d.source.IsPackage(d.folder) && !d.source.Offers(d.source.Home(d.folder), name)
	if isNamesake || d.Format.Fenced && slices.Contains(readersModules, name) {
		return library.Answer{}
	}
	module := d.source.Locate(d.folder, name)
	switch {
	case module == nil, module.Info().Path == d.Path && d.Format.IsDocument():
	case d.observer != nil && (d.observer.Written[name] || d.observer.MovesPath && !isPackage(module)):
	default:
		return library.Answer{Object: module}
	}
	return library.Answer{}
}

func isPackage(module library.Object) bool {
	return filepath.Base(module.Info().Path) != module.Info().Name+".py"
}

// asksInstalled is false for a document that another interpreter runs.
func (d *document) asksInstalled() bool { return d.installed != nil && d.Settings.Python == "" }

// theirs finds the installed module of a name. Of the project's own, only a package is imported, as
// a lone module may be a script; and it must be the same that the source shows.
func (d *document) theirs(name string) library.Answer {
	own := d.source.Locate(d.folder, name)
	if name == thisModule || d.observer.Written[name] || own != nil && (d.ours(name).Object == nil || !isPackage(own)) {
		return library.Answer{}
	}
	answer := d.installed.Import(name)
	if own != nil && (answer.Object == nil || answer.Object.Info().Path != own.Info().Path) {
		return library.Answer{}
	}
	return answer
}

// exports returns the names that `import *` takes from a module.
func (d *document) exports(dotted string) []string {
	words := strings.Split(dotted, ".")
	module := d.ours(words[0]).Object
	if module == nil && d.asksInstalled() {
		module = d.theirs(words[0]).Object
	}
	for _, word := range words[1:] {
		if module != nil {
			module = module.Submodule(word).Object
		}
	}
	if module == nil {
		return nil
	}
	exported, _ := module.Exports()
	return exported
}
