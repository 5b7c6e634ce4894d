package library

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"nbcheck/internal/python"
)

// class is a class or an instance of it. The two have the same members here, since docs name an
// instance's attributes through its class.
type class struct {
	leaf
	def       *classDef
	hierarchy *hierarchy
	instance  bool
}

func (c *class) Info() Info {
	info := c.def.info
	if c.instance {
		info.Kind = Instance
	}
	return info
}

func (c *class) Member(name string) Answer {
	s := newSearch()
	switch found := c.hierarchy.find(s, name).(type) {
	case *functionDef:
		if c.hierarchy.redefined {
			return Answer{Object: &function{info: found.signature.Info, call: Call{Unchecked: uncheckedDecorator}}}
		}
		return s.function(found, c)
	case absent:
		// Python and its library give classes private members of many names.
		if strings.HasPrefix(name, "_") || name == "mro" || name == "register" && c.isAbstract() {
			return Answer{}
		}
		return Answer{Missing: c.hierarchy.unchecked == "", Unchecked: c.hierarchy.unchecked}
	case *classDef:
		if !c.derivesFrom("enum.") {
			return s.answer(found)
		}
	}
	return Answer{}
}

func (c *class) isAbstract() bool {
	return c.derivesFrom("abc.") || c.derivesFrom("typing.Protocol") ||
		slices.ContainsFunc(c.hierarchy.classes, func(def *classDef) bool { return len(def.metaclass) > 0 })
}

func (c *class) derivesFrom(prefix string) bool {
	return slices.ContainsFunc(c.hierarchy.order, func(base value) bool {
		name, _ := base.(external)
		return strings.HasPrefix(string(name), prefix)
	})
}

func (c *class) Names(bool) []string {
	var names []string
	for _, def := range c.hierarchy.classes {
		names = slices.AppendSeq(slices.AppendSeq(names, maps.Keys(def.names)), maps.Keys(def.attributes))
	}
	return slices.DeleteFunc(names, python.IsDunder)
}

func (c *class) Call() Call {
	instance := &class{def: c.def, hierarchy: c.hierarchy, instance: true}
	if c.instance {
		return instance.method("__call__")
	}
	if c.derivesFrom("enum.") {
		return Call{}
	}
	if c.hierarchy.rebuilt != "" {
		return Call{Unchecked: c.hierarchy.rebuilt}
	}
	var call Call
	if c.hierarchy.find(newSearch(), "__new__") != (absent{}) {
		call = instance.method("__new__") // which may return anything
	} else {
		call = instance.initializer()
		call.Result = instance
	}
	for i := range call.Signatures {
		call.Signatures[i].Name = c.def.info.Name
	}
	return call
}

// method returns what is known of a call of a special method.
func (c *class) method(name string) Call {
	if method := c.Member(name).Object; method != nil && method.Info().Kind == Function {
		return method.Call()
	}
	return Call{Unchecked: cmp.Or(c.hierarchy.unchecked, uncheckedAmbiguous)}
}

// initializer finds __init__, which a dataclass and a named tuple have without writing it.
func (c *class) initializer() Call {
	if slices.ContainsFunc(c.hierarchy.order, func(base value) bool { _, unknown := base.(unknownBase); return unknown }) {
		return Call{Unchecked: uncheckedBase} // its metaclass sees the arguments first
	}
	namedTuple := slices.Index(c.hierarchy.order, value(external("typing.NamedTuple"))) - 1 // its subclasses add no field
	for i, base := range c.hierarchy.order {
		switch base := base.(type) {
		case *classDef:
			options, isDataclass := c.hierarchy.dataclasses[base]
			switch {
			case base.names["__init__"] != nil || base.attributes["__init__"]:
				return c.method("__init__")
			case isDataclass && options.keywords["init"] != "False", i == namedTuple:
				return newSearch().generatedInitializer(base)
			}
		case external:
			if knownBases[base] != "" {
				return Call{Unchecked: uncheckedBase}
			}
		}
	}
	return Call{Signatures: []Signature{{Info: c.def.info}}}
}
