// Package autodoc finds the docstrings that Sphinx's autodoc and autosummary would write into a page,
// since `sphinx-build -b doctest` runs their examples too. It reads the project's source, and imports nothing.
package autodoc

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/disk"
	"nbcheck/internal/library"
	"nbcheck/internal/notebook"
	"nbcheck/internal/project"
	"nbcheck/internal/python"
	"nbcheck/internal/pyvalue"
	"nbcheck/internal/rst"
	"nbcheck/internal/source"
)

const maxModuleSize = 32 << 20

var directives = []string{"automodule", "autoclass", "autoexception", "autofunction", "autodecorator", "automethod", "autoproperty", "autoattribute", "autodata"}

// finder serves all the pages of a project.
type finder struct {
	scope   *project.Scope
	library *library.Project
	files   disk.Memo[*file]
}

type file struct {
	definitions []notebook.Definition
	hasAll      bool // it sets __all__
}

// Bring adds those docstrings' tests to each page that Sphinx's doctest builder would run.
func Bring(scope *project.Scope, docs []*notebook.Document) {
	f := &finder{scope: scope, library: library.NewProject(scope.Root, scope.Folders)}
	for _, doc := range docs {
		if doc.RST != nil && doc.Format.Fenced && !doc.EveryPrompt && doc.Sphinx.Uses("sphinx.ext.doctest") && scope.Sites.Publishes(scope.Rel(doc.Path)) {
			doc.BringDocstrings(scope.Config.Markers, (&page{f, doc, map[string]bool{}}).documented)
		}
	}
}

func (f *finder) file(path string) *file {
	return f.files.Get(path, func(path string) *file {
		content, _ := disk.ReadFile(path, maxModuleSize) // a compiled module has no source
		read := &file{hasAll: strings.Contains(content, "__all__")}
		// Docstrings that run under pytest's rules may count on their module's globals.
		if !f.scope.RunsDocstrings(path) {
			read.definitions = notebook.Definitions(source.File(path, content))
		}
		return read
	})
}

// named returns a name's first definition that has tests, if any has: a property's getter comes before
// its setter, and a function after its overloads.
func (f *file) named(name string) (named notebook.Definition, found bool) {
	for _, definition := range f.definitions {
		if definition.Name == name && !named.HasTests() {
			named, found = definition, true
		}
	}
	return named, found
}

type page struct {
	*finder
	doc        *notebook.Document
	summarized map[string]bool // what has its generated page already
}

// target is something that is documented.
type target struct {
	name       string         // in full, as a directive reaches it
	object     library.Object // nil for a property, and whatever else only its owner's source shows
	definition notebook.Definition
	path       string
	isAlias    bool // of a class, for which autodoc only names the original
}

// kind takes whatever has no members for a function.
func (t target) kind() library.Kind {
	if t.object == nil {
		return library.Function
	}
	return t.object.Info().Kind
}

func (p *page) documented(n *rst.Node) []notebook.Definition {
	return p.definitions(n, func(at source.Place) {
		if n.Name != "autoattribute" && n.Name != "autodata" { // most variables have no docstring
			p.doc.Problems.Unchecked = append(p.doc.Problems.Unchecked, diag.UncheckedAt(at.Locate(), "docstring", "autodoc takes it from an object that the project's source does not show"))
		}
	})
}

// definitions returns what a directive documents, and gives unknown each name that is not found.
func (p *page) definitions(n *rst.Node, unknown func(source.Place)) (all []notebook.Definition) {
	switch {
	case n.Kind != rst.Directive:
	case slices.Contains(directives, n.Name):
		if t, found := p.resolve(n, n.Argument); found {
			return p.expand(nil, n, t, 0)
		}
		unknown(n.Argument)
	case n.Name == "autosummary" && n.Has("toctree"):
		for _, entry := range n.Entries() {
			if t, found := p.resolve(n, entry); found {
				all = append(all, p.generated(n, t)...)
			} else {
				unknown(entry)
			}
		}
	}
	return all
}

// resolve finds what a directive names: by itself, or in the current class or module.
func (p *page) resolve(n *rst.Node, at source.Place) (target, bool) {
	written, module := notebook.ObjectName(strings.Replace(strings.TrimLeft(at.Value(), "~"), "::", ".", 1)), n.Module
	if n.Name == "automodule" {
		module = ""
	}
	for _, prefix := range []string{module + "." + notebook.EnclosingClass(n.Parent), module, notebook.EnclosingClass(n.Parent), ""} {
		words := strings.FieldsFunc(prefix+"."+written, func(r rune) bool { return r == '.' })
		if len(words) == 0 {
			break
		}
		t, found := p.targetOf(p.library.Locate(filepath.Dir(p.doc.Sphinx.Conf), words[0]))
		for i := 1; i < len(words) && found; i++ {
			t, found = p.member(t, words[i], i < len(words)-1 || n.Name == "automodule")
		}
		if found {
			t.name = strings.Join(words, ".")
			return t, true
		}
	}
	return target{}, false
}

func (p *page) targetOf(object library.Object) (t target, found bool) {
	if object == nil || object.Info().Kind == library.Instance {
		return t, false
	}
	info := object.Info()
	t = target{object: object, path: info.Path}
	for _, definition := range p.file(info.Path).definitions {
		if definition.Line == info.Line {
			t.definition, _ = p.file(info.Path).named(definition.Name)
		}
	}
	return t, true
}

func (p *page) member(owner target, name string, preferModule bool) (target, bool) {
	if owner.object == nil {
		return target{}, false
	}
	object := owner.object.Member(name).Object
	if module := owner.object.Submodule(name).Object; module != nil && (preferModule || object == nil) {
		object = module
	}
	if t, found := p.targetOf(object); found {
		t.isAlias = object.Info().Kind == library.Class && !strings.HasSuffix("."+t.definition.Name, "."+name)
		return t, true
	}
	definition, found := p.file(owner.path).named(strings.TrimPrefix(owner.definition.Name+"."+name, "."))
	return target{definition: definition, path: owner.path}, found
}

// option returns a directive's option, or else its default in conf.py, as a list of names.
func (p *page) option(n *rst.Node, name string) (names []string, given bool) {
	text, given := n.Option(name)
	if fallback := p.doc.Sphinx.Setting("autodoc_default_options").Get(name); !given && !n.Has("no-"+name) {
		given = fallback.Kind == pyvalue.String || fallback.Kind == pyvalue.None || fallback.Text == "True"
		if fallback.Kind == pyvalue.String {
			text = fallback.Text
		}
	}
	return strings.Fields(strings.ReplaceAll(text, ",", " ")), given
}

// maxDepth ends the nesting of classes that name each other.
const maxDepth = 3

// expand appends a target's definition, and those of the members that the directive asks for.
func (p *page) expand(all []notebook.Definition, n *rst.Node, t target, depth int) []notebook.Definition {
	if t.isAlias {
		return all
	}
	if t.kind() == library.Function || n.Name == "autofunction" || depth == maxDepth {
		return append(all, t.definition)
	}
	from, _ := p.option(n, "class-doc-from")
	content, _ := p.doc.Sphinx.Setting("autoclass_content").Str("class")
	content = cmp.Or(append(from, content)...)
	var constructor target
	if content != "class" && t.kind() == library.Class {
		constructor, _ = p.member(t, "__init__", false)
	}
	if content != "init" || !constructor.definition.HasTests() {
		all = append(all, t.definition)
	}
	all = append(all, constructor.definition)
	for _, member := range p.members(n, t, depth) {
		all = p.expand(all, n, member, depth+1)
	}
	return all
}

func (p *page) members(n *rst.Node, owner target, depth int) (members []target) {
	named, wanted := p.option(n, "members")
	bases, foreign := p.option(n, "inherited-members")
	wanted = wanted || foreign
	candidates := owner.object.Names(false)
	if owner.kind() == library.Class { // whose names leave out the special ones
		for _, definition := range p.file(owner.path).definitions {
			candidates = append(candidates, definition.Name[strings.LastIndex(definition.Name, ".")+1:])
		}
	} else if _, foreign = p.option(n, "imported-members"); p.file(owner.path).hasAll && !n.Has("ignore-module-all") {
		candidates, _ = owner.object.Exports()
		foreign = true
	}
	isListed := depth == 0 && (len(named) > 0 || !wanted)
	if isListed {
		private, _ := p.option(n, "private-members")
		special, _ := p.option(n, "special-members")
		candidates, foreign, bases = slices.Concat(named, private, special), true, nil
	} else if !wanted {
		return nil
	}
	excluded, _ := p.option(n, "exclude-members")
	for _, name := range slices.Compact(slices.Sorted(slices.Values(candidates))) {
		if slices.Contains(excluded, name) || !isListed && !p.shows(n, name) {
			continue
		}
		t, found := p.member(owner, name, false)
		own := t.path == owner.path && t.definition.Name == strings.TrimPrefix(owner.definition.Name+"."+name, ".")
		if found && (own || foreign && !slices.Contains(bases, strings.TrimSuffix(t.definition.Name, "."+name))) && t.kind() != library.Module {
			members = append(members, t)
		}
	}
	order, _ := p.option(n, "member-order")
	fallback, _ := p.doc.Sphinx.Setting("autodoc_member_order").Str("")
	if cmp.Or(append(order, fallback)...) == "bysource" {
		slices.SortStableFunc(members, func(a, b target) int { return a.definition.Line - b.definition.Line })
	}
	return members
}

// shows reports whether a directive takes a member that it does not name.
func (p *page) shows(n *rst.Node, name string) bool {
	option := "private-members"
	if python.IsDunder(name) {
		option = "special-members"
	}
	named, given := p.option(n, option)
	return !strings.HasPrefix(name, "_") || given && (len(named) == 0 || slices.Contains(named, name))
}
