package library

// Importing a module shows what it and its classes have at first. These answer for what their code
// may add later.

import (
	"path/filepath"
	"slices"
	"strings"
)

// moduleAt returns the module whose source is at a path, or nil.
func (p *Project) moduleAt(path string) *module {
	stem := strings.TrimSuffix(path, ".py")
	if filepath.Base(stem) == "__init__" {
		stem = filepath.Dir(stem)
	}
	if found := p.child(filepath.Dir(stem), filepath.Base(stem)); filepath.IsAbs(path) && found != nil && found.path == path {
		return found
	}
	return nil
}

// ModuleAt returns the module whose source is at a path, or nil.
func (p *Project) ModuleAt(path string) Object {
	if found := p.moduleAt(path); found != nil {
		return found
	}
	return nil
}

// WhyUncheckedGlobal returns why the module at a path may come to have a name, or "".
func (p *Project) WhyUncheckedGlobal(path, name string) string {
	if m := p.moduleAt(path); m != nil && m.outline().names[name] != nil && !m.outline().names[name].sure {
		return "its source binds it later, or on other systems"
	}
	return ""
}

// WhyUncheckedAttribute returns why the code of some classes may give an instance an attribute, or "".
func (p *Project) WhyUncheckedAttribute(classes []Info, name string) string {
	h := new(hierarchy)
	for _, info := range classes {
		def := p.classAt(info)
		switch {
		case def == nil:
			return "the source of a base class cannot be read"
		case def.open:
			return uncheckedDynamicClass
		}
		h.classes = append(h.classes, def)
	}
	return p.WhyUnchecked(p.root, nil, &class{hierarchy: h}, name, false)
}

func (p *Project) classAt(info Info) *classDef {
	m := p.moduleAt(info.Path)
	if m == nil {
		return nil
	}
	def, _ := newSearch().member(m, info.Name).(*classDef)
	return def
}

// HasAttribute reports whether the methods of some classes set an attribute by name.
func (p *Project) HasAttribute(classes []Info, name string) bool {
	return slices.ContainsFunc(classes, func(info Info) bool {
		def := p.classAt(info)
		return def != nil && def.attributes[name]
	})
}
