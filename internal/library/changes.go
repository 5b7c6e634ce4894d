package library

// Python lets any code give a module or a class an attribute, so a definition alone cannot show that
// one is missing. Each outline notes what its code does to other objects. Those are known by their
// last word and are not resolved, which errs towards leaving a use unchecked. The notes are looked at only before a
// finding, since that takes reading all that the package imports.

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/python"
)

// changes is what a module's code may do to objects that are defined elsewhere.
type changes struct {
	notes     map[change]bool
	decorated []*functionDef // a decorator may make a method of a function
}

type change struct {
	kind changeKind
	name string
}

type changeKind uint8

const (
	assigns     changeKind = iota // an attribute, noted both as `name` and as `owner.name`
	exposes                       // a global, to code that may give it any attribute
	setter                        // a function that sets computed attributes on what it is given
	fillsModule                   // a function that reaches into the module of what it is given
	provides                      // a module, through sys.modules
)

func (c *changes) note(kind changeKind, name string) {
	if c.notes == nil {
		c.notes = map[change]bool{}
	}
	c.notes[change{kind, name}] = true
}

// WhyUnchecked returns why a member may be other than its owner's definition shows, or "". The code that
// asks is in a folder and has imported some modules. A member that was found is unchecked only if it
// is assigned by name.
func (p *Project) WhyUnchecked(folder string, imports []string, owner Object, name string, found bool) string {
	reached := map[*module]bool{}
	for _, dotted := range imports {
		p.innermost(folder, dotted).reach(reached)
	}
	var owners, handedTo []string
	var assignsItself bool
	switch owner := owner.(type) {
	case *module:
		owners, handedTo = []string{filepath.Base(owner.stem)}, owner.outline().handedTo
		assignsItself = owner.outline().changes.notes[change{assigns, name}] // perhaps through a second name
		owner.reach(reached)
	case *class:
		for _, def := range owner.hierarchy.classes {
			owners, handedTo = append(owners, def.info.Name), append(handedTo, def.handedTo...)
			def.owner.reach(reached)
		}
	}
	anyNote := func(kind changeKind, names []string, suffix string) bool {
		for m := range reached {
			if slices.ContainsFunc(names, func(name string) bool { return m.outline().changes.notes[change{kind, name + suffix}] }) {
				return true
			}
		}
		return false
	}
	_, isClass := owner.(*class)
	switch {
	case anyNote(assigns, owners, "."+name), !isClass && anyNote(assigns, []string{"module", "mod"}, "."+name),
		isClass && !python.IsDunder(name) && anyNote(assigns, []string{name}, ""), assignsItself && !found:
		return uncheckedAssigned
	case found:
	case !isClass && (anyNote(exposes, owners, "") || anyNote(provides, []string{name}, "") || anyNote(fillsModule, handedTo, "")):
		return uncheckedDynamicModule
	case !isClass && strings.HasPrefix(name, "_") && slices.ContainsFunc(slices.Collect(maps.Keys(reached)), (*module).isCompiled):
		return "a compiled module may set it"
	case isClass && (anyNote(exposes, owners, "") || anyNote(setter, handedTo, "") || mayBePatchedIn(reached, name)):
		return uncheckedDynamicClass
	}
	return ""
}

// innermost returns the last module on a dotted path, whose further words may be members; or nil.
func (p *Project) innermost(folder, dotted string) *module {
	for {
		found := p.locate(folder, dotted)
		parent := strings.TrimSuffix(dotted[:strings.LastIndexByte(dotted, '.')+1], ".")
		if found != nil || strings.Trim(parent, ".") == "" {
			return found
		}
		dotted = parent
	}
}

// findDependencies lists the modules that importing this one runs first, or that its code imports.
func (m *module) findDependencies() []*module {
	var all []*module
	if folder := filepath.Dir(m.stem); m.project.IsPackage(folder) {
		all = append(all, m.project.locate(folder, "."))
	}
	for _, dotted := range m.outline().imports {
		all = append(all, m.project.innermost(m.importsFrom(dotted), dotted))
	}
	return all
}

// reach adds a module to a set, with all that it may run.
func (m *module) reach(reached map[*module]bool) {
	if m != nil && !reached[m] {
		reached[m] = true
		for _, next := range m.dependencies() {
			next.reach(reached)
		}
	}
}

// mayBePatchedIn reports whether a function of a name has a decorator that could make it a method.
func mayBePatchedIn(modules map[*module]bool, name string) bool {
	for m := range modules {
		for _, def := range m.outline().changes.decorated {
			if def.signature.Name == name && slices.ContainsFunc(def.decorators, func(applied application) bool {
				_, known := newSearch().resolve(m, applied.target).(external)
				return !known
			}) {
				return true
			}
		}
	}
	return false
}
