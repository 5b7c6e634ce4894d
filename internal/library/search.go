package library

import (
	"slices"
	"strings"
)

// value is what a name turns out to be: a *module, *classDef, *functionDef, an external, an uncheckable
// or absent. nil stands for any other.
type value any

type (
	// external is the full name of something in the standard library that decorates or is derived from.
	external string
	// uncheckable is a reason why nothing can be said of a name, not even that it exists.
	uncheckable string
	absent      struct{}
)

// knownModules are those whose names become externals.
var knownModules = []string{"abc", "contextlib", "dataclasses", "enum", "functools", "typing", "warnings"}

// search follows one name through imports and aliases. It shares nothing with other searches, so
// that a cycle of imports is cut at the same place whatever was asked before.
type search struct {
	members     map[member]value
	hierarchies map[*classDef]*hierarchy
	depth       int
}

type member struct {
	module *module
	name   string
}

// maxDepth bounds a chain of aliases.
const maxDepth = 200

func newSearch() *search {
	return &search{members: map[member]value{}, hierarchies: map[*classDef]*hierarchy{}}
}

// resolve follows a reference in a module's code.
func (s *search) resolve(in *module, ref *reference) value {
	if ref == nil || s.depth > maxDepth {
		return nil
	}
	s.depth++
	defer func() { s.depth-- }()
	var current value
	if ref.module != "" {
		current = in.imported(ref.module)
	} else {
		current = s.global(in, ref.variable, ref.bound, ref.offset)
		if current == (absent{}) {
			current = external(ref.variable)
		}
	}
	for _, name := range ref.attributes {
		switch owner := current.(type) {
		case external:
			current = owner + "." + external(name)
		case *module:
			current = s.member(owner, name)
		case *classDef:
			current, _ = s.hierarchy(owner).find(s, name).(*classDef)
			if current == (*classDef)(nil) {
				return nil
			}
		default:
			return nil
		}
	}
	switch current.(type) {
	case absent, uncheckable: // the code that names it knows better
		return nil
	}
	return current
}

// imported returns the module that an import in m names.
func (m *module) imported(dotted string) value {
	if known := strings.Replace(dotted, "typing_extensions", "typing", 1); slices.Contains(knownModules, known) {
		return external(known)
	}
	if found := m.locate(dotted); found != nil {
		return found
	}
	return nil
}

// member finds a module's attribute, or else its submodule.
func (s *search) member(m *module, name string) value {
	key := member{m, name}
	if known, asked := s.members[key]; asked {
		return known
	}
	// `from . import name` in a package asks again, and means the submodule.
	var submodule value = absent{}
	if child := m.child(name); child != nil {
		submodule = child
	}
	s.members[key] = submodule
	found := s.global(m, name, m.outline().names[name], maxOffset)
	if _, isUnchecked := found.(uncheckable); found == (absent{}) || isUnchecked && submodule != (absent{}) {
		found = submodule
	}
	if found == (absent{}) && m.whyUnchecked(name) != "" {
		found = uncheckable(m.whyUnchecked(name))
	}
	s.members[key] = found
	return found
}

const maxOffset = 1<<31 - 1

// global finds what a name means at an offset of a module, where it has a binding or none.
func (s *search) global(m *module, name string, bound *binding, offset int32) value {
	var candidates []value
	unchecked := value(absent{})
	for _, star := range slices.Backward(m.outline().stars) {
		if star.offset > offset {
			continue
		}
		if bound != nil && bound.sure && star.offset < bound.offset {
			break
		}
		given, sure := s.exported(m.locate(star.module), name)
		switch given.(type) {
		case absent:
			continue
		case uncheckable:
			unchecked = given
			if other := m.locate(star.module); other == nil || other.path == "" {
				candidates = append(candidates, given) // as when a compiled module replaces a slow definition
			}
			continue
		}
		candidates = append(candidates, given)
		if sure && star.sure && (bound == nil || star.offset > bound.offset) {
			return agreed(candidates)
		}
	}
	if bound != nil {
		candidates = append(candidates, s.bound(m, bound))
	}
	if len(candidates) == 0 {
		return unchecked
	}
	return agreed(candidates)
}

// exported finds what `import *` from a module gives a name, and whether it surely does.
func (s *search) exported(from *module, name string) (given value, sure bool) {
	if from == nil {
		return uncheckable(uncheckedDynamicModule), false
	}
	o := from.outline()
	switch {
	case o.all[name]:
		known, asked := s.members[member{from, name}]
		if asked && known == (absent{}) { // a circle of `import *` leads back to the module that is asking
			return known, false
		}
		given = s.member(from, name)
		if given == (absent{}) {
			return nil, false
		}
		return given, true
	case o.all != nil && !o.allComputed, o.all == nil && strings.HasPrefix(name, "_"):
		return absent{}, false
	}
	given = s.member(from, name)
	_, isModule := given.(*module) // a submodule is there only once something has imported it
	return given, o.all == nil && !isModule
}

// bound follows the definitions that a name may have.
func (s *search) bound(in *module, bound *binding) value {
	var candidates []value
	for _, def := range bound.definitions {
		if ref, isReference := def.(*reference); isReference {
			candidates = append(candidates, s.resolve(in, ref))
		} else {
			candidates = append(candidates, def)
		}
	}
	return agreed(candidates)
}

// agreed returns the value that all the candidates are, or nil.
func agreed(candidates []value) value {
	if len(slices.Compact(candidates)) > 1 {
		return nil
	}
	return candidates[0]
}

// answer puts a value that belongs to no class as an Answer.
func (s *search) answer(found value) Answer {
	switch found := found.(type) {
	case absent:
		return Answer{Missing: true}
	case uncheckable:
		return Answer{Unchecked: string(found)}
	case *module:
		return Answer{Object: found}
	case *classDef:
		return Answer{Object: &class{def: found, hierarchy: s.hierarchy(found)}}
	case *functionDef:
		return s.function(found, nil)
	}
	return Answer{}
}
