package library

import (
	"slices"
	"strings"

	"nbcheck/internal/python"
)

// idiom recognizes, at the read of a name, the ways in which code makes names and attributes other
// than by defining them.
func (r *reader) idiom(use *python.Use) {
	n := use.Node
	if use.Symbol.Variable == nil {
		r.globalIdiom(use)
	}
	if use.Scope.Kind == python.ModuleScope && n.IsCallee() {
		r.handedTo = append(r.handedTo, use.Symbol.Name)
		if method := n.Parent.Parent; method.Kind == python.Attribute && method.IsCallee() {
			r.handedTo = append(r.handedTo, r.LastWord(method))
		}
	}
	for n.Parent.First == n && (n.Parent.Kind == python.Attribute || n.Parent.Kind == python.Subscript || n.Parent.Kind == python.Call) {
		if n.Parent.Kind == python.Attribute {
			r.attributeIdiom(use, n)
		}
		n = n.Parent
	}
	switch {
	case n.Parent.Kind == python.Call:
		r.argumentIdiom(use, n)
	case use.Scope.Kind == python.ModuleScope && isIterated(n):
		r.set(use, n, "")
	}
}

// isIterated reports whether a node is an item of the list that a `for` goes through.
func isIterated(n *python.Node) bool {
	list := n.Parent
	return (list.Kind == python.List || list.Kind == python.Tuple) && (list.Parent.Kind == python.For || isIterated(list))
}

func (r *reader) globalIdiom(use *python.Use) {
	n, atTop := use.Node, use.Scope.Kind == python.ModuleScope
	switch use.Symbol.Name {
	case "__path__":
		r.open = r.open || n.Parent.Kind == python.Attribute
	case "__all__":
		r.allComputed = r.allComputed || n.Parent.Kind == python.Attribute || n.Parent.Kind == python.Call
		if call := n.Parent.Parent; n.Parent.Kind == python.Attribute && call.Kind == python.Call {
			r.export(call)
		}
	case "__name__":
		// A call that is given the module's name, and whose result is dropped, may fill the module.
		call := n.Parent
		if call.Kind == python.Keyword {
			call = call.Parent
		}
		r.open = r.open || atTop && call.Kind == python.Call && call.Parent.Kind == python.Block
	case "globals":
		r.open = r.open || n.IsCallee() && r.mayChange(n.Parent)
	case "locals", "vars", "exec":
		if !n.IsCallee() || use.Symbol.Name == "vars" && n.Next != nil || use.Symbol.Name != "exec" && !r.mayChange(n.Parent) {
			return
		}
		r.open = r.open || atTop
		if use.Scope.Kind == python.ClassScope {
			r.class(use.Scope.Node).open = true
		}
	case "global_enum":
		r.open = true
	}
}

// mayChange reports whether code may add to the dictionary that an expression gives.
func (r *reader) mayChange(dictionary *python.Node) bool {
	switch parent := dictionary.Parent; parent.Kind {
	case python.Subscript:
		return parent.Is(python.Stored)
	case python.Attribute:
		return !slices.Contains([]string{"get", "keys", "items", "values", "copy", "pop"}, r.LastWord(parent))
	case python.Call:
		return !slices.Contains([]string{"eval", "print", "list", "sorted", "len", "dict", "set", "update", "copy", "deepcopy", "format_map", "repr", "testmod"}, r.LastWord(parent.First))
	case python.Comparison, python.DoubleStarred, python.For, python.Clause, python.Operation, python.Interpolation, python.Block:
		return false
	}
	return true
}

// attributeIdiom looks at an attribute of an object, which is an expression that starts with a use.
func (r *reader) attributeIdiom(use *python.Use, object *python.Node) {
	attribute := object.Parent
	switch name := r.Text(attribute.Last()); {
	case attribute.Is(python.Stored) && name != "__dict__":
		r.set(use, object, name)
	case name == "__dict__" && r.mayChange(attribute):
		r.set(use, object, r.key(attribute))
	case name == "__setattr__" && attribute.IsCallee() && use.Symbol.Name != "object":
		key, _ := r.PlainString(attribute.Next)
		r.set(use, object, key)
	case name == "__globals__", name == "f_globals", name == "f_back", name == "getmodule", name == "modules" && strings.Contains(r.Text(attribute.Parent), "__module__"):
		for scope := use.Scope; scope != nil; scope = scope.Parent {
			if scope.Node.Kind == python.FunctionDef {
				r.changes.note(fillsModule, r.Text(scope.Node.Child(python.Name)))
			}
		}
	case name == "modules" && attribute.Parent.Kind == python.Subscript:
		r.modulesIdiom(attribute)
	case name == "global_enum", name == "meta_path", name == "modules" && attribute.Parent.Kind == python.Attribute && strings.Contains(r.Text(attribute.Parent.Parent), "__name__"):
		r.open = true
	}
}

// key returns the plain string with which a dictionary is indexed, or "".
func (r *reader) key(dictionary *python.Node) string {
	if dictionary.Parent.Kind != python.Subscript {
		return ""
	}
	key, _ := r.PlainString(dictionary.Next)
	return key
}

// modulesIdiom looks at `sys.modules[key]`.
func (r *reader) modulesIdiom(modules *python.Node) {
	entry, key := modules.Parent, r.key(modules)
	last := key[strings.LastIndexByte(key, '.')+1:]
	switch {
	case key == "":
		r.open = r.open || entry.Is(python.Stored) || strings.Contains(r.Text(entry), "__name__")
	case entry.Is(python.Stored):
		r.changes.note(provides, last)
	default:
		r.changes.note(exposes, last)
	}
}

// argumentIdiom looks at a call to which an object is passed.
func (r *reader) argumentIdiom(use *python.Use, object *python.Node) {
	call := object.Parent
	callee := r.LastWord(call.First)
	switch {
	case (callee == "setattr" || callee == "__setattr__") && call.First.Next == object:
		key, _ := r.PlainString(object.Next)
		r.set(use, object, key)
	case callee == "classmethod" && use.Scope.Node.Kind == python.ClassDef && use.Symbol.Variable == nil: // a function from outside gets the class
		r.class(use.Scope.Node).open = true
	case callee == "vars" && r.mayChange(call):
		r.set(use, object, r.key(call))
	case use.Scope.Kind == python.ModuleScope && call.Parent.Kind == python.Block && callee != "register":
		r.set(use, object, "")
	case object == use.Node && r.isFirstParameter(use):
		r.functionAt(use.Symbol.Variable.Scope.Node).touchesFirst = true
		if class := r.receiver(use); class != nil {
			class.open = class.open || callee == "update_wrapper"
			class.handedTo = append(class.handedTo, callee)
		}
	}
}

func (r *reader) isFirstParameter(use *python.Use) bool {
	variable := use.Symbol.Variable
	if variable == nil || variable.Scope.Node.Kind != python.FunctionDef {
		return false
	}
	parameters := variable.Scope.Node.Child(python.Parameters)
	return parameters.First != nil && r.Text(parameters.First.First) == variable.Name
}

// receiver returns the class, if a use is of the first parameter of one of its methods.
func (r *reader) receiver(use *python.Use) *classDef {
	if !r.isFirstParameter(use) {
		return nil
	}
	def := use.Symbol.Variable.Scope.Node
	if first := def.First; first.Kind == python.Decorator && r.LastWord(first.First) == "staticmethod" {
		return nil
	}
	around := def.Parent
	for around != nil && around.Kind != python.ClassDef && around.Kind != python.FunctionDef {
		around = around.Parent
	}
	if around == nil || around.Kind != python.ClassDef {
		return nil
	}
	return r.class(around)
}

// copiesState lists the methods that give an instance only what another had, or what its user sets.
var copiesState = []string{"__setstate__", "__getstate__", "__setattr__", "__copy__", "__deepcopy__", "__reduce__", "__reduce_ex__", "set_params"}

// set notes that an object is given an attribute; any attribute, if the name is empty.
func (r *reader) set(use *python.Use, object *python.Node, name string) {
	owner := r.LastWord(object)
	if r.isFirstParameter(use) && name != "__doc__" && name != "__module__" {
		r.functionAt(use.Symbol.Variable.Scope.Node).touchesFirst = true
	}
	function := use.Scope
	for function.Parent != nil && function.Node.Kind != python.FunctionDef {
		function = function.Parent
	}
	within := ""
	if function.Parent != nil {
		within = r.Text(function.Node.Child(python.Name))
	}
	class := r.receiver(use)
	if object != use.Node && owner != "__class__" {
		class = nil
	}
	switch {
	case slices.Contains(copiesState, within) && name == "":
	case class != nil && name == "" && within == "__init_subclass__":
		class.fillsSubclasses = true
	case class != nil && (name == "" || name == "__class__"):
		class.open = true
	case class != nil:
		class.attributes[name] = true
	case name != "":
		r.changes.note(assigns, name)
		r.changes.note(assigns, r.original(owner)+"."+name)
	case owner != "" && (use.Symbol.Variable == nil || r.isImported(use.Symbol.Variable)):
		r.changes.note(exposes, r.original(owner))
	default:
		r.changes.note(setter, within)
		if around := function.Parent; around != nil && around.Kind == python.ClassScope && (within == "__new__" || function.Node.First.Kind == python.Decorator) {
			r.class(around.Node).open = true // it may be an instance that a class method has made
		}
	}
}

// isImported reports whether an import binds a function's variable.
func (r *reader) isImported(variable *python.Symbol) bool {
	return slices.ContainsFunc(r.Uses, func(use python.Use) bool {
		return use.Action == python.Bind && use.Node.Kind == python.Alias && use.Symbol.Variable == variable
	})
}

// original returns the name that a global had before an import renamed it.
func (r *reader) original(name string) string {
	if bound := r.names[name]; bound != nil {
		if alias, ok := bound.definitions[0].(*reference); ok {
			path := strings.Join(append([]string{alias.module, alias.variable}, alias.attributes...), ".")
			path = strings.TrimRight(path, ".")
			return path[strings.LastIndexByte(path, '.')+1:]
		}
	}
	return name
}
