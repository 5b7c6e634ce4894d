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

	"nbcheck/internal/diag"
	"nbcheck/internal/disk"
	"nbcheck/internal/excerpt"
	"nbcheck/internal/library"
	"nbcheck/internal/names"
	"nbcheck/internal/notebook"
	"nbcheck/internal/python"
)

// Checker checks the Python of one project's documents. It is safe for concurrent use.
type Checker struct {
	root    string
	names   *names.Checker
	source  *library.Project
	aliases func() map[string]string // the module that each usual alias stands for
}

// Options is what a Checker needs to know of a project.
type Options struct {
	Root     string
	Folders  *disk.Folders
	Preamble string          // code that runs before the first block of every page
	Pages    func() []string // every page of the project, whether or not it is checked
}

// New returns a Checker.
func New(options Options) *Checker {
	source := library.NewProject(options.Root, options.Folders)
	return &Checker{
		root: options.Root, source: source, names: names.New(options.Root, source, options.Preamble),
		aliases: sync.OnceValue(func() map[string]string { return usualAliases(options.Pages()) }),
	}
}

// document is the state of one check.
type document struct {
	*Checker
	*notebook.Document
	analysis
	observer *names.Observer
	folder   string
	verdict  diag.Verdict
	said     map[statement]bool
}

// statement is something that has been reported or counted, so that it is not again.
type statement struct {
	about string
	block *notebook.Block
}

// Check reports what package names finds, and every use of an API that cannot work.
func (c *Checker) Check(doc *notebook.Document, page *excerpt.Page) diag.Verdict {
	d := &document{Checker: c, Document: doc, folder: filepath.Dir(doc.Path)}
	if !doc.Format.Fenced && !slices.ContainsFunc(doc.Blocks, d.importsOurs) {
		return c.names.Check(doc, page, nil)
	}
	d.analysis = analysis{exports: d.exports, anyOrder: doc.Format.Visibility == notebook.Graph}
	d.observer, d.said = d.observe(), map[statement]bool{}
	d.verdict = c.names.Check(doc, page, d.observer)
	d.answer()
	return d.verdict
}

// importsOurs reports whether a block may import one of the project's modules. Most notebooks import
// none, and are spared the analysis.
func (d *document) importsOurs(block *notebook.Block) bool {
	for code := block.Code.Value; ; {
		at := strings.Index(code, "import ")
		if at < 0 {
			return false
		}
		line, _, _ := strings.Cut(code[strings.LastIndexByte(code[:at], '\n')+1:], "\n")
		for start := 0; start < len(line); start++ {
			end := python.WordEnd(line, start)
			if end > start && d.source.Offers(d.folder, line[start:end]) {
				return true
			}
			start = end
		}
		_, code, _ = strings.Cut(code[at:], "\n")
	}
}

// readersModules lists names that a page more likely uses for its reader's modules than for ours.
var readersModules = strings.Fields("benchmarks conftest doc docs examples main scripts setup test tests tools")

// ours finds the project's module of a name, if an import of it can mean no other.
func (d *document) ours(name string) library.Answer {
	if d.observer.Written[name] || d.Format.Fenced && slices.Contains(readersModules, name) {
		return library.Answer{}
	}
	module := d.source.Locate(d.folder, name)
	if module == nil || module.Info().Path == d.Path || d.observer.MovesPath && !isPackage(module) {
		return library.Answer{}
	}
	return library.Answer{Object: module}
}

func isPackage(module library.Object) bool {
	return filepath.Base(module.Info().Path) != module.Info().Name+".py"
}

func (d *document) exports(dotted string) []string {
	top, rest, _ := strings.Cut(dotted, ".")
	module := d.ours(top).Object
	for part := range strings.SplitSeq(rest, ".") {
		if module != nil && part != "" {
			module = module.Submodule(part).Object
		}
	}
	if module == nil {
		return nil
	}
	exported, _ := module.Exports()
	return exported
}

// answer judges every question.
func (d *document) answer() {
	if len(d.questions) == 0 {
		return
	}
	source := &judge{analysis: &d.analysis, module: d.ours, free: d.implied, outcomes: map[*term]*outcome{}}
	source.doubt = func(owner library.Object, name string, found bool) string {
		if d.observer.Written[name] {
			return "the document writes that module"
		}
		return d.source.Doubt(d.folder, d.imports, owner, name, found)
	}
	silenced := names.Silencer(d.Document)
	for _, t := range d.questions {
		if t.block == nil {
			continue
		}
		switch result := source.evaluate(t); {
		case result.fault != nil:
			d.report(t, result.fault, silenced)
		case result.doubt != "":
			d.count(t, result.doubt)
		}
	}
}

// report adds a finding, unless something excuses it.
func (d *document) report(t *term, f *fault, silenced func(*notebook.Block, int, diag.Rule) bool) {
	finding, span := d.finding(t, f)
	about := statement{finding.Message, t.block}
	if finding.Rule == diag.MissingImport {
		about.block = nil // like a name, it is reported at its first use
	}
	switch excuse := d.excuse(t, f); {
	case excuse != "":
		d.count(t, excuse)
	case !d.said[about] && !silenced(t.block, span.Start, finding.Rule):
		d.said[about] = true
		finding.Location = t.block.Code.Locate(span.Start, span.End)
		d.verdict.Findings = append(d.verdict.Findings, finding)
	}
}

// excuse returns why a fault is no error, or "".
func (d *document) excuse(t *term, f *fault) string {
	switch {
	case t.excused != "":
		return t.excused
	case t.block.IsExcused() || t.block.Markers.Fragment:
		return "its block is marked to be skipped, to raise, or as a fragment"
	case isAboutAnotherVersion(d.root, d.Document, t.block, t.span.Start):
		return doubtVersion
	case d.mayBeInstance(t, f):
		return "the name may be a variable, and not the package"
	}
	return ""
}

// count notes a question that was not settled, once for each name and reason.
func (d *document) count(t *term, reason string) {
	what := "member"
	switch {
	case t.kind == call:
		what = "call"
	case t.inImport:
		what = "import"
	}
	if about := (statement{about: what + " " + t.name + " " + reason}); !d.said[about] {
		d.said[about] = true
		d.verdict.Unchecked = append(d.verdict.Unchecked, diag.UncheckedAt(t.block.Code.Locate(t.span.Start, t.span.End), what, reason))
	}
}
