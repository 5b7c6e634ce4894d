package api

// Pages leave their imports out. A name that a page never binds is taken for the project's package
// if it is that package's name, or the alias under which the project's pages import it.

import (
	"iter"
	"slices"
	"strings"

	"nbcheck/internal/disk"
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
	words := strings.Split(d.aliases()[name], ".")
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

var placeholder = lazy.Regexp(`^([mM]y|[yY]our|MY|YOUR)([A-Z_]|module|package|func|class|app|plugin)|^Some[A-Z]|^(?i:x|x{3,}|xyz)$|^Foo$|spam$|^(old|new)_(sub)?(module|package)$|^(LIB|MODULE|PACKAGE|PLUGIN)_?NAME$`)

// isPlaceholder reports whether a name stands for one that the reader is to choose.
func isPlaceholder(name string) bool { return placeholder().MatchString(name) }

// importLines iterates over the lines of a text that may be imports.
func importLines(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := strings.Index(text, "import "); at >= 0; at = strings.Index(text, "import ") {
			var line string
			line, text, _ = strings.Cut(text[strings.LastIndexByte(text[:at], '\n')+1:], "\n")
			if !yield(line) {
				return
			}
		}
	}
}

// mayBeInstance reports whether a member that an implied package lacks is one of the class that is
// named like the package, as when `redis` is a Redis; or the project's pages give that name to an object.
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
	return isDirect && !t.of.variable.bound && d.objects.Get(t.of.variable.name, func(name string) bool {
		return slices.ContainsFunc(d.pages(), func(page project.File) bool {
			text, _ := disk.ReadFile(page.Path, python.MaxSize) // its own check says if it cannot be read
			return strings.Contains(text, "\n"+name+" = ")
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

var aliasedImport = lazy.Regexp(`^[\s>]*(?:from +([\w.]+) +)?import +([\w.]+) +as +(\w+)`)

// usualAliases returns the module that each alias stands for in nearly all imports on some pages and
// in the packages' own docstrings, or else by common use.
func usualAliases(pages []project.File, packages map[string]library.Object) map[string]string {
	var paths []string
	for _, page := range pages {
		paths = append(paths, page.Path)
	}
	for _, module := range packages {
		paths = append(paths, module.Info().Path)
	}
	counts := map[string]map[string]int{}
	for _, path := range paths {
		text, _ := disk.ReadFile(path, python.MaxSize) // its own check says if it cannot be read
		for line := range importLines(text) {
			if !strings.Contains(line, " as ") {
				continue
			}
			if match := aliasedImport().FindStringSubmatch(line); match != nil {
				alias, module := strings.Clone(match[3]), strings.TrimPrefix(match[1]+"."+match[2], ".")
				if counts[alias] == nil {
					counts[alias] = map[string]int{}
				}
				counts[alias][module]++
			}
		}
	}
	aliases := names.UsualAliases()
	for alias, modules := range counts {
		total := 0
		for _, count := range modules {
			total += count
		}
		for module, count := range modules {
			// A single letter is as often a variable.
			if 10*count >= 9*total && len(alias) > 1 {
				aliases[alias] = module
			}
		}
	}
	return aliases
}
