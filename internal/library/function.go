package library

import "slices"

// function is a def, as it is reached: through a module, a class or an instance.
type function struct {
	leaf
	info Info
	call Call
}

func (f *function) Info() Info           { return f.info }
func (f *function) Member(string) Answer { return Answer{} }
func (f *function) Names(bool) []string  { return nil }
func (f *function) Call() Call           { return f.call }

// harmless lists the decorators that change neither a signature nor a class's members.
var harmless = []external{
	"abc.abstractmethod", "contextlib.asynccontextmanager", "contextlib.contextmanager", "enum.unique", "enum.verify",
	"functools.cache", "functools.lru_cache", "functools.total_ordering", "typing.deprecated", "typing.final",
	"typing.no_type_check", "typing.override", "typing.runtime_checkable", "warnings.deprecated",
}

// givesBack returns the project's function that a decorator amounts to, if that returns what it is given.
func (s *search) givesBack(decorator value, applied application) *functionDef {
	def, _ := decorator.(*functionDef)
	if def != nil && len(def.decorators) > 0 {
		return nil
	}
	if def != nil && applied.called {
		def = def.returned
	}
	if def == nil || !def.returnsFirst {
		return nil
	}
	return def
}

// function applies a def's decorators, and binds it if it is reached through a class or an instance.
func (s *search) function(def *functionDef, through *class) Answer {
	f := &function{info: def.signature.Info}
	takesClass, static := def.signature.Name == "__new__", through == nil
	for _, applied := range def.decorators {
		decorator := s.resolve(def.owner, applied.target)
		name, _ := decorator.(external)
		switch {
		case name == "property" || name == "functools.cached_property":
			return Answer{}
		case name == "classmethod":
			takesClass = true
		case name == "staticmethod":
			static = true
		case !slices.Contains(harmless, name) && s.givesBack(decorator, applied) == nil:
			f.call.Unchecked = uncheckedDecorator
			return Answer{Object: f}
		}
	}
	switch {
	case def.onlyRaises && def.signature.Name == "__new__":
		f.call.Unchecked = "its class cannot be called, so it stands for something else"
	case static && (!takesClass || through == nil):
		f.call.Signatures = []Signature{def.signature}
	case takesClass || through.instance:
		f.call.Signatures = []Signature{def.signature.bound()}
	default: // docs write Class.method(argument) for a call on any instance
		f.call.Signatures = []Signature{def.signature.bound(), def.signature}
	}
	if name := def.signature.Name; through != nil && def.returnsFirst && (name == "__enter__" || name == "__aenter__") {
		f.call.Result = through
	}
	return Answer{Object: f}
}
