package library

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"nbcheck/internal/disk"
	"nbcheck/internal/python"
)

// module is an importable part of the project. With neither a path nor a folder, it is compiled.
type module struct {
	project      *Project
	stem         string // its path without an extension
	path         string // its source: name.py, or a package's __init__.py
	folder       string // a package's
	outline      func() *outline
	dependencies func() []*module
	answers      disk.Memo[Answer]
}

func (p *Project) newModule(stem, path, folder string) *module {
	m := &module{project: p, stem: stem, path: path, folder: folder}
	m.outline, m.dependencies = sync.OnceValue(m.read), sync.OnceValue(m.findDependencies)
	return m
}

func (m *module) read() *outline {
	o := &outline{names: map[string]*binding{}}
	if m.path == "" {
		return o
	}
	o.read(m, m.path)
	o.open = o.open || m.isBeside(isBuilt)
	if !m.isBeside(hasStub) {
		return o
	}
	// A stub shows names that the code makes as it runs. Only lazy_loader's says what they are.
	stub := &outline{names: map[string]*binding{}}
	stub.read(m, m.path+"i")
	o.open = o.open || o.lazy && stub.open
	for name, bound := range stub.names {
		if o.names[name] == nil && o.lazy {
			o.names[name] = bound
		} else if o.names[name] == nil && name != "__getattr__" {
			o.names[name] = &binding{definitions: []definition{nil}}
		}
	}
	if o.lazy {
		o.imports = append(o.imports, stub.imports...)
	}
	return o
}

// isBeside reports whether the source has a file of the same name and another kind beside it.
func (m *module) isBeside(kind holding) bool {
	return m.project.list(filepath.Dir(m.path))[strings.TrimSuffix(filepath.Base(m.path), ".py")]&kind != 0
}

func (m *module) child(name string) *module {
	if m.folder == "" {
		return nil
	}
	return m.project.child(m.folder, name)
}

// importsFrom returns the folder from which an import in the module starts.
func (m *module) importsFrom(dotted string) string {
	if strings.HasPrefix(dotted, ".") {
		return filepath.Dir(m.path)
	}
	return m.project.Home(filepath.Dir(m.path))
}

// locate finds the module that an import in this one names, or nil.
func (m *module) locate(dotted string) *module {
	return m.project.locate(m.importsFrom(dotted), dotted)
}

func (m *module) isCompiled() bool {
	return m.path == "" && (m.folder == "" || m.project.list(m.folder)["__init__"] != 0)
}

// whyUnchecked returns why the module may have a name that neither its source nor its folder shows.
func (m *module) whyUnchecked(name string) string {
	o := m.outline()
	switch {
	case m.isCompiled():
		return uncheckedCompiled
	case o.open || o.names["__getattr__"] != nil && !o.lazy:
		return uncheckedDynamicModule
	case m.folder == "":
		return ""
	case slices.ContainsFunc(o.imports, func(imported string) bool { return strings.HasPrefix(imported, "."+name+".") }):
		return uncheckedCompiled // the package imports from it, so its build makes it
	case name == "_version" || name == "version" || strings.Contains(name, "_pb2"):
		return uncheckedGenerated
	case m.project.list(m.folder)[name]&hasNotebook != 0:
		return uncheckedNotebook
	}
	return ""
}

// isShared reports whether the module is a namespace to which other distributions may add.
func (m *module) isShared() bool {
	if m.path != "" || m.folder == "" {
		return false
	}
	if parent := filepath.Dir(m.stem); m.project.IsPackage(parent) { // it may extend its __path__, as for plugins
		outer := m.project.child(filepath.Dir(parent), filepath.Base(parent))
		return outer != nil && outer.outline().open
	}
	return m.project.holdsOnlyPackages(m.folder)
}

func (m *module) Info() Info {
	return Info{Kind: Module, Name: filepath.Base(m.stem), Path: cmp.Or(m.path, m.folder)}
}

func (m *module) Member(name string) Answer {
	return m.answers.Get(name, func(name string) Answer {
		s := newSearch()
		answer := s.answer(s.member(m, name))
		if answer.Object == nil && python.IsDunder(name) || answer.Missing && m.isShared() {
			return Answer{}
		}
		return answer
	})
}

func (m *module) Submodule(name string) Answer {
	if child := m.child(name); child != nil {
		return Answer{Object: child}
	}
	bound := m.outline().names[name]
	switch {
	case m.isShared():
		return Answer{}
	case m.whyUnchecked(name) != "":
		return Answer{Unchecked: m.whyUnchecked(name)}
	case bound != nil: // as os.path is
		return Answer{Unchecked: uncheckedDynamicModule}
	case m.folder != "" && strings.HasPrefix(name, "_"):
		return Answer{Unchecked: uncheckedGenerated}
	}
	return Answer{Missing: true}
}

func (m *module) Names(submodules bool) []string {
	names := map[string]bool{}
	if submodules {
		m.addSubmodules(names)
	} else {
		m.addNames(names, map[*module]bool{})
	}
	return slices.Collect(maps.Keys(names))
}

func (m *module) Exports() ([]string, bool) {
	names := map[string]bool{}
	more := m.addExports(names, map[*module]bool{})
	return slices.Collect(maps.Keys(names)), more
}

func (m *module) Call() Call { return Call{} }

func (m *module) addSubmodules(names map[string]bool) {
	if m.folder != "" {
		for name := range m.project.list(m.folder) {
			names[name] = true
		}
	}
}

// addNames adds the module's attributes to a set, and reports whether it may have more.
func (m *module) addNames(names map[string]bool, seen map[*module]bool) (more bool) {
	o := m.outline()
	for name := range o.names {
		names[name] = true
	}
	m.addSubmodules(names) // importing a submodule binds it in its package
	more = o.open || m.isCompiled()
	for _, star := range o.stars {
		more = m.locate(star.module).addExports(names, seen) || more
	}
	return more
}

func (m *module) addExports(names map[string]bool, seen map[*module]bool) (more bool) {
	if m == nil || seen[m] {
		return m == nil
	}
	seen[m] = true
	o := m.outline()
	maps.Copy(names, o.all)
	if o.all != nil && !o.allComputed {
		return false
	}
	all := map[string]bool{}
	more = m.addNames(all, seen) || o.all != nil && m.whyUnchecked("") != ""
	for name := range all {
		if o.all != nil || !strings.HasPrefix(name, "_") {
			names[name] = true
		}
	}
	return more
}
