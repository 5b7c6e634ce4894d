package api

// Pages leave their imports out. A name that a page never binds is taken for the project's package
// if it is that package's name, or the alias under which the project's pages import it.

import (
	"slices"
	"strings"

	"nbcheck/internal/lazy"
	"nbcheck/internal/library"
	"nbcheck/internal/names"
	"nbcheck/internal/notebook"
	"nbcheck/internal/project"
	"nbcheck/internal/python"
)

// commonVariables lists packages' names that an excerpt more likely uses for an object.
var commonVariables = strings.Fields(`agent api app backend bot cli client config core data database db engine lib
	model models server service settings src util utils`)

// implied returns what a name that the document never binds stands for, or nil.
func (d *document) implied(name string) *term {
	if d.Format.IsDocument() && !d.Format.Fenced {
		return nil
	}
	module := d.impliedModule(name)
	if d.Format.IsDocument() {
		return module
	}
	// A docstring's examples see its module's globals, unless their runner binds the name otherwise.
	switch own := d.ours(thisModule).Object; {
	case own == nil || !isDefinition(own.Member(name).Object):
		return module
	case module != nil:
		return nil
	}
	return &term{kind: member, of: &term{kind: topLevel, name: thisModule}, name: name}
}

// impliedModule returns the project's module that goes by a name, or nil.
func (d *document) impliedModule(name string) *term {
	if slices.Contains(d.Settings.Globals, name) || slices.Contains(commonVariables, name) {
		return nil
	}
	if module := d.ours(name).Object; module != nil && (isPackage(module) || d.source.IsDistributed(name)) {
		return &term{kind: topLevel, name: name}
	}
	if !d.source.HasPackages(d.folder) {
		return nil
	}
	words := strings.Split(d.shown().aliased(name), ".")
	if words[0] == "" || d.ours(words[0]).Object == nil {
		return nil
	}
	module := &term{kind: topLevel, name: words[0]}
	for _, word := range words[1:] {
		module = &term{kind: submodule, of: module, name: word}
	}
	return module
}

func isDefinition(object library.Object) bool {
	return object != nil && object.Info().Kind != library.Module
}

// observeUnlabelled takes a fence with no language for Python, if it parses as that and imports the
// project's code. It is then a listing no more.
func (d *document) observeUnlabelled() {
	d.observer.Start()
	d.Listings = slices.DeleteFunc(d.Listings, func(listing *notebook.Block) bool {
		if listing.Written != "" || listing.Markers.Skip || !d.importsOurs(listing) {
			return false
		}
		block := *listing
		block.Language = notebook.Python
		if len(python.Examples(block.Code.Value)) > 0 {
			block.Language = notebook.PyCon
		}
		if !names.Observe(&block, d.observer) {
			return false
		}
		d.verdict.Checked.Blocks++
		return true
	})
}

var placeholder = lazy.Regexp(`^([mM]y|[yY]our|MY|YOUR)([A-Z_]|module|package|func|class|app|plugin|$)|^Some[A-Z]|^(?i:x|x{3,}|xyz)$|^Foo$|spam$|^(old|new)_(sub)?(module|package)$|^(LIB|MODULE|PACKAGE|PLUGIN)_?NAME$`)

// isPlaceholder reports whether a name stands for one that the reader is to choose.
func isPlaceholder(name string) bool { return placeholder().MatchString(name) }

// mayBeInstance reports whether a member that an implied package lacks is one of the class that is
// named like the package, as when `redis` is a Redis, or of such a module; or the project's pages give that name to an object.
func (d *document) mayBeInstance(j *judge, t *term) bool {
	isDirect := t.of != nil && t.of.of == nil
	for t.of != nil && t.of.of != nil { // a submodule may be named like the object's attribute
		t = t.of
	}
	if t.kind != member || t.of.variable == nil || t.of.variable.bound && t.of.kind != anyImport {
		return false
	}
	implied := j.evaluate(t.of).object
	modules := []library.Object{implied}
	for _, name := range implied.Names(true) {
		modules = append(modules, implied.Submodule(name).Object)
	}
	namesake := strings.ReplaceAll(implied.Info().Name, "_", "")
	for _, module := range modules {
		if class := classNamed(module, namesake); class != nil && !class.Member(t.name).Missing {
			return true
		}
	}
	if inner := implied.Submodule(implied.Info().Name).Object; inner != nil && !inner.Member(t.name).Missing { // from tea import tea
		return true
	}
	return isDirect && !t.of.variable.bound && d.objects.Get(t.of.variable.name, func(name string) bool {
		return slices.ContainsFunc(d.pages(), func(page project.File) bool {
			text := textOf(page.Path)
			return strings.Contains(text, "\n"+name+" = ") || strings.Contains(text, " "+name+" = ")
		})
	})
}

// classNamed returns a module's class of a name in any case, or nil. The module may be nil.
func classNamed(module library.Object, name string) library.Object {
	if module == nil {
		return nil
	}
	for _, member := range module.Names(false) {
		if !strings.EqualFold(member, name) {
			continue
		}
		if class := module.Member(member).Object; class != nil && class.Info().Kind == library.Class {
			return class
		}
	}
	return nil
}
