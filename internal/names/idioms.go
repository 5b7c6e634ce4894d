package names

import (
	"strings"

	"nbcheck/internal/python"
)

// idiom recognizes, at a read of a global, the ways in which code reaches its namespace sideways.
func (u *unit) idiom(use *python.Use, at context) {
	n, name := use.Node, use.Symbol.Name
	switch parent := n.Parent; {
	case n.IsCallee():
		u.callIdiom(name, parent, use.Scope, at)
	case parent.Kind == python.Attribute:
		u.attributeIdiom(name, parent, at)
	}
	switch name {
	case "builtins", "__builtins__", "__builtin__", "__main__":
		u.moduleIdiom(n, at)
	}
}

func (u *unit) callIdiom(name string, call *python.Node, scope *python.Scope, at context) {
	argument := call.First.Next
	switch name {
	case "exec", "execfile":
		// With a namespace of its own, exec binds nothing here; globals() as that is judged below.
		if argument != nil && argument.Next == nil {
			u.emit(maybeBindAny, call, at, "", "after exec()")
		}
	case "globals":
		u.namespaceIdiom(call, at)
	case "locals", "vars":
		if argument == nil && scope.Kind <= python.ClassScope {
			u.namespaceIdiom(call, at)
		}
	case "dir":
		u.membership(call, at)
	case "get_ipython":
		if call.Parent.Kind == python.Attribute {
			u.shellIdiom(call.Parent, at)
		}
	case "var", "init_session":
		u.sympyIdiom(call, at)
	}
}

func (u *unit) attributeIdiom(name string, attribute *python.Node, at context) {
	last := attribute
	for last.Parent.Kind == python.Attribute {
		last = last.Parent
	}
	if last.Is(python.Stored) {
		u.noteAssignment(last)
	}
	switch member := u.Text(attribute.Last()); {
	case name == "sys" && member == "path", name == "os" && member == "chdir":
		u.emit(changePath, attribute, at, "", "")
	case name == "sys" && member == "modules" && attribute.Parent.Kind == python.Subscript:
		key, _ := u.PlainString(attribute.Next)
		if key == "__main__" || u.LastWord(attribute.Next) == "__name__" {
			u.moduleIdiom(attribute.Parent, at)
		}
	case name == "gettext" && (member == "install" || member == "translation"):
		u.emit(maybeBind, attribute, at, "_", "perhaps installed by gettext")
	case member == "var" && (name == "sympy" || name == "sp" || name == "sym" || name == "sy") || member == "init_session":
		if attribute.IsCallee() {
			u.sympyIdiom(attribute.Parent, at)
		}
	case member == "user_ns", member == "run_line_magic", member == "run_cell_magic", member == "run_cell":
		u.shellIdiom(attribute, at)
	}
}

// membership recognizes `"name" in namespace`.
func (u *unit) membership(namespace *python.Node, at context) bool {
	test := namespace.Parent
	if test.Kind != python.Comparison {
		return false
	}
	if name, ok := u.PlainString(test.First); ok {
		u.emit(probe, test, at, name, "")
	}
	return true
}

// namespaceIdiom judges what is done with the dictionary of globals.
func (u *unit) namespaceIdiom(namespace *python.Node, at context) {
	switch parent := namespace.Parent; parent.Kind {
	case python.Subscript:
		if !parent.Is(python.Stored) {
			return
		}
		if name, ok := u.PlainString(namespace.Next); ok {
			u.emit(maybeBind, parent, at, name, "bound through globals()")
			return
		}
	case python.Attribute:
		switch u.Text(parent.Last()) {
		case "get":
			if name, ok := u.PlainString(parent.Next); ok {
				u.emit(probe, parent, at, name, "")
			}
			return
		case "keys":
			u.membership(parent.Parent, at)
			return
		case "items", "values", "copy", "pop":
			return
		}
	case python.Call:
		switch callee(u.Module, parent) {
		case "eval", "print", "list", "sorted", "len", "dict", "set", "format_map":
			return
		}
	case python.Comparison:
		u.membership(namespace, at)
		return
	case python.DoubleStarred, python.For, python.Clause, python.Operation, python.Block:
		return
	}
	u.emit(maybeBindAny, namespace, at, "", "after globals() may have been changed")
}

// moduleIdiom judges what is done with a module whose attributes are the globals or the builtins.
func (u *unit) moduleIdiom(module *python.Node, at context) {
	switch parent := module.Parent; {
	case parent.Kind == python.Attribute && parent.Is(python.Stored):
		u.emit(maybeBind, parent, at, u.Text(parent.Last()), "bound through a module's attribute")
	case parent.Kind == python.Attribute && u.Text(parent.Last()) == "__dict__":
		u.namespaceIdiom(parent, at)
	case parent.Kind == python.Call && callee(u.Module, parent) == "setattr",
		parent.Kind == python.Assign, module.Is(python.Stored), parent.Kind == python.Subscript && parent.Is(python.Stored):
		u.emit(maybeBindAny, module, at, "", "after a module's attributes may have been set")
	}
}

// shellIdiom judges a method of IPython's shell.
func (u *unit) shellIdiom(method *python.Node, at context) {
	switch u.Text(method.Last()) {
	case "run_line_magic", "run_cell_magic", "magic":
		if line, ok := u.PlainString(method.Next); ok {
			if name, _, _ := strings.Cut(strings.TrimLeft(line, "%"), " "); inertMagics(name) || name == "config" || name == "load_ext" || name == "reload_ext" {
				return
			}
		}
	case "user_ns", "user_global_ns", "push", "ex", "run_cell":
	default:
		return
	}
	u.emit(maybeBindAny, method, at, "", "after code that drives IPython's shell")
}

// sympyIdiom knows the functions of SymPy that put symbols into their caller's namespace.
func (u *unit) sympyIdiom(call *python.Node, at context) {
	const reason = "perhaps bound by SymPy"
	spec, plain := u.PlainString(call.First.Next)
	if plain && !strings.Contains(spec, ":") {
		for _, name := range strings.Fields(strings.ReplaceAll(spec, ",", " ")) {
			u.emit(maybeBind, call, at, name, reason)
		}
	} else if plain || call.Parent.Kind == python.Block && (call.First.Kind == python.Attribute || callee(u.Module, call) != "var") {
		u.emit(maybeBindAny, call, at, "", reason)
	}
}
