package autodoc

// autosummary gives each entry of a table a page, from a template. Of Jinja, only names and loops
// over members are followed here: what stands under a condition counts as if that held.

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/disk"
	"nbcheck/internal/lazy"
	"nbcheck/internal/library"
	"nbcheck/internal/notebook"
	"nbcheck/internal/rst"
	"nbcheck/internal/source"
)

// stockTemplates have the effect of Sphinx's own.
var stockTemplates = map[string]string{
	"autosummary/base.rst":   ".. autofunction:: {{fullname}}\n",
	"autosummary/class.rst":  ".. autoclass:: {{fullname}}\n\n   .. automethod:: __init__\n",
	"autosummary/module.rst": ".. automodule:: {{fullname}}\n\n.. autosummary::\n   :toctree:\n   :recursive:\n{% for m in modules %}\n   {{m}}{% endfor %}\n",
}

var (
	jinjaExtends = lazy.Regexp(`\{%-?\s*extends\b.*?%\}`)
	jinjaLoop    = lazy.Regexp(`(?s)\{%-?\s*for\s+(\w+)\s+in\s+(\w+).*?%\}(.*?)\{%-?\s*endfor\s*-?%\}`)
	jinjaName    = lazy.Regexp(`\{\{-?\s*(\w+)\s*-?\}\}`)
	jinjaTag     = lazy.Regexp(`(?s)\{%.*?%\}|\{#.*?#\}`)
)

// generated returns the definitions on an entry's page, and on those that are generated from it.
func (p *page) generated(table *rst.Node, t target) (all []notebook.Definition) {
	if p.summarized[t.name] {
		return nil
	}
	p.summarized[t.name] = true
	for _, n := range rst.Parse(source.File(p.doc.Path, p.render(table, t)), rst.Options{Sphinx: p.doc.Sphinx}).Nodes {
		for _, definition := range p.definitions(n, func(source.Place) {}) {
			definition.Group = cmp.Or(definition.Group, t.name)
			all = append(all, definition)
		}
	}
	return all
}

func (p *page) render(table *rst.Node, t target) string {
	kind := string(t.kind())
	text := jinjaLoop().ReplaceAllStringFunc(p.template(table, kind), func(loop string) (unrolled string) {
		parts := jinjaLoop().FindStringSubmatch(loop)
		for _, item := range p.listed(table, t, parts[2]) {
			unrolled += fill(parts[3], map[string]string{parts[1]: item})
		}
		return unrolled
	})
	dot := strings.LastIndex(t.name, ".")
	return fill(jinjaTag().ReplaceAllString(text, ""), map[string]string{
		"fullname": t.name, "module": t.name[:max(dot, 0)], "objname": t.name[dot+1:], "name": t.name[dot+1:], "objtype": kind,
	})
}

func fill(text string, values map[string]string) string {
	return jinjaName().ReplaceAllStringFunc(text, func(use string) string {
		if value, known := values[jinjaName().FindStringSubmatch(use)[1]]; known {
			return value
		}
		return use
	})
}

// template returns the one that a table names, or else the one for a kind of object.
func (p *page) template(table *rst.Node, kind string) string {
	name, _ := table.Option("template")
	name = cmp.Or(name, kind)
	folders, _ := p.doc.Sphinx.Setting("templates_path").Strings()
	for _, file := range []string{name, "autosummary/" + name + ".rst", "autosummary/base.rst"} {
		for _, folder := range folders {
			if text, err := disk.ReadFile(filepath.Join(p.doc.Sphinx.Root, folder, file), maxModuleSize); err == nil {
				return jinjaExtends().ReplaceAllLiteralString(text, cmp.Or(stockTemplates["autosummary/"+kind+".rst"], stockTemplates["autosummary/base.rst"]))
			}
		}
		if text := stockTemplates[file]; text != "" {
			return text
		}
	}
	return ""
}

// listed returns the public names in one of a template's lists.
func (p *page) listed(table *rst.Node, owner target, list string) (names []string) {
	if owner.object == nil {
		return nil
	}
	wanted := map[string]library.Kind{"modules": library.Module, "classes": library.Class, "functions": library.Function, "methods": library.Function}[strings.TrimPrefix(list, "all_")]
	imported, _ := p.doc.Sphinx.Setting("autosummary_imported_members").Truth(false)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(owner.object.Names(wanted == library.Module)))) {
		t, found := p.member(owner, name, wanted == library.Module)
		switch {
		case !found || strings.HasPrefix(name, "_") || t.kind() != wanted && list != "members":
		case t.kind() == library.Module:
			if table.Has("recursive") && owner.object.Submodule(name).Object != nil {
				names = append(names, owner.name+"."+name)
			}
		case owner.kind() == library.Class || t.path == owner.path || imported:
			names = append(names, name)
		}
	}
	return names
}
