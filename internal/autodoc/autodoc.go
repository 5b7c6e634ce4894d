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
			doc.BringDocstrings(scope.Config.Markers, (&page{f, doc}).documented)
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

type page struct {
	*finder
	doc *notebook.Document
}

// target is something that is documented.
type target struct {
	object     library.Object // nil for a property, and whatever else only its owner's source shows
	definition notebook.Definition
	path       string
	isAlias    bool // of a class, for which autodoc only names the original
}

func (p *page) documented(n *rst.Node) (all []notebook.Definition) {
	switch {
	case n.Kind != rst.Directive:
	case slices.Contains(directives, n.Name):
		for _, t := range p.resolve(n, n.Argument) {
			all = p.expand(all, n, t, 0)
		}
	case n.Name == "autosummary" && n.Has("toctree"):
		for _, entry := range n.Entries() {
			for _, t := range p.resolve(n, entry) {
				t.definition.Group = entry.Value()
				all = append(all, t.definition)
			}
		}
	}
	return all
}

// resolve finds what a directive names: by itself, or in the current class or module.
func (p *page) resolve(n *rst.Node, at source.Place) []target {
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
			return []target{t}
		}
	}
	if n.Name == "autoattribute" || n.Name == "autodata" { // most variables have no docstring
		return nil
	}
	p.doc.Problems.Unchecked = append(p.doc.Problems.Unchecked, diag.UncheckedAt(at.Locate(), "docstring", "autodoc takes it from an object that the project's source does not show"))
	return nil
}

func (p *page) targetOf(object library.Object) (t target, found bool) {
	if object == nil || object.Info().Kind == library.Instance {
		return t, false
	}
	info := object.Info()
	t = target{object: object, path: info.Path}
	for _, definition := range p.file(info.Path).definitions {
		if definition.Line == info.Line {
			t.definition = definition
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
	name = strings.TrimPrefix(owner.definition.Name+"."+name, ".")
	definitions := p.file(owner.path).definitions
	if i := slices.IndexFunc(definitions, func(d notebook.Definition) bool { return d.Name == name }); i >= 0 {
		return target{definition: definitions[i], path: owner.path}, true
	}
	return target{}, false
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
	all = append(all, t.definition)
	if t.object == nil || t.object.Info().Kind == library.Function || depth == maxDepth {
		return all
	}
	if content, _ := p.doc.Sphinx.Setting("autoclass_content").Str("class"); content != "class" && t.object.Info().Kind == library.Class {
		constructor, _ := p.member(t, "__init__", false)
		all = append(all, constructor.definition)
	}
	for _, member := range p.members(n, t, depth) {
		all = p.expand(all, n, member, depth+1)
	}
	return all
}

func (p *page) members(n *rst.Node, owner target, depth int) (members []target) {
	named, wanted := p.option(n, "members")
	if !wanted {
		return nil
	}
	isModule := owner.object.Info().Kind == library.Module
	candidates := owner.object.Names(false)
	_, foreign := p.option(n, "inherited-members")
	if isModule {
		_, foreign = p.option(n, "imported-members")
	}
	isListed := depth == 0 && len(named) > 0
	if isListed {
		candidates, foreign = named, true
	} else if isModule && p.file(owner.path).hasAll && !n.Has("ignore-module-all") {
		candidates, _ = owner.object.Exports()
		foreign = true
	}
	excluded, _ := p.option(n, "exclude-members")
	for _, name := range slices.Sorted(slices.Values(candidates)) {
		if slices.Contains(excluded, name) || !isListed && !p.shows(n, name) {
			continue
		}
		t, found := p.member(owner, name, false)
		own := t.path == owner.path && t.definition.Name == strings.TrimPrefix(owner.definition.Name+"."+name, ".")
		if found && (own || foreign) && (t.object == nil || t.object.Info().Kind != library.Module) {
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
	if strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__") {
		option = "special-members"
	}
	named, given := p.option(n, option)
	return !strings.HasPrefix(name, "_") || given && (len(named) == 0 || slices.Contains(named, name))
}
