package library

import (
	"cmp"

	"nbcheck/internal/python"
)

// function reads a def. The uses in its body have all been seen.
func (r *reader) function(def *python.Node, scope *python.Scope) *functionDef {
	f := r.functionAt(def)
	f.signature.Info, f.decorators = r.info(Function, def), r.decorators(def, scope)
	for n := range def.Child(python.Parameters).Children() {
		parameter := Parameter{Name: cmp.Or(r.mangled[n.First], r.Text(n.First)), Passing: passing(n)}
		if value := n.Child(python.Default); value != nil {
			parameter.Default = r.Text(value.First)
		}
		f.signature.Parameters = append(f.signature.Parameters, parameter)
	}
	r.noteReturns(f, def)
	return f
}

func (r *reader) functionAt(def *python.Node) *functionDef {
	if r.functions[def] == nil {
		r.functions[def] = &functionDef{owner: r.owner}
	}
	return r.functions[def]
}

func passing(parameter *python.Node) Passing {
	switch {
	case parameter.Is(python.Variadic) && parameter.Is(python.KeywordOnly):
		return VarKeyword
	case parameter.Is(python.Variadic):
		return VarPositional
	case parameter.Is(python.KeywordOnly):
		return KeywordOnly
	case parameter.Is(python.PositionalOnly):
		return PositionalOnly
	}
	return PositionalOrKeyword
}

// noteReturns recognizes a stub, and a decorator that gives back what it is given, or that makes such a decorator.
func (r *reader) noteReturns(f *functionDef, def *python.Node) {
	last := def.Last().Last()
	f.onlyRaises = last.Kind == python.Raise && last == def.Last().First
	if last.Kind != python.Return || def.Is(python.Yields) {
		return
	}
	name := r.copied(def, last.First)
	if name == "" || !r.returnsOnly(def, def.Last(), name) {
		return
	}
	if first := def.Child(python.Parameters).First; first != nil && r.Text(first.First) == name {
		f.returnsFirst = !first.Is(python.Variadic)
	}
	for nested := range def.Last().Children() {
		if nested.Kind == python.FunctionDef && r.Text(nested.First) == name {
			f.returned = r.functions[nested]
		}
	}
}

// copied returns the parameter or nested function that an expression in a def is, through any cast()
// or variable; or "".
func (r *reader) copied(def, n *python.Node) string {
	if n != nil && n.Kind == python.Call && r.LastWord(n.First) == "cast" {
		n = n.Last()
	}
	if n == nil || n.Kind != python.Name {
		return ""
	}
	if original, assigned := r.rebound[variable{def, r.Text(n)}]; assigned {
		if _, again := r.rebound[variable{def, original}]; again {
			return ""
		}
		return original
	}
	return r.Text(n)
}

// noteAssignment records what a function's variable is a copy of, if it is assigned only once.
func (r *reader) noteAssignment(use *python.Use) {
	key, original := variable{use.Symbol.Variable.Scope.Node, use.Symbol.Name}, ""
	if _, again := r.rebound[key]; !again && use.Node.Parent.Kind == python.Assign && !r.isFirstParameter(use) {
		original = r.copied(key.function, use.Node.Parent.Last())
	}
	r.rebound[key] = original
}

// returnsOnly reports whether every return in some statements gives back a name.
func (r *reader) returnsOnly(def, n *python.Node, name string) bool {
	if n.Kind == python.Return {
		return r.copied(def, n.First) == name
	}
	if n.Kind == python.FunctionDef || n.Kind >= python.Name {
		return true
	}
	for child := range n.Children() {
		if !r.returnsOnly(def, child, name) {
			return false
		}
	}
	return true
}

// class returns the definition that a class's body is filling.
func (r *reader) class(def *python.Node) *classDef {
	if r.classes[def] == nil {
		r.classes[def] = &classDef{owner: r.owner, names: map[string]*binding{}, attributes: map[string]bool{}}
	}
	return r.classes[def]
}

// finishClass reads a class's header.
func (r *reader) finishClass(def *python.Node, scope *python.Scope) *classDef {
	c := r.class(def)
	c.info, c.decorators = r.info(Class, def), r.decorators(def, scope)
	arguments := def.Child(python.Arguments)
	if arguments == nil {
		return c
	}
	for n := range arguments.Children() {
		switch {
		case n.Kind == python.Subscript:
			c.bases = append(c.bases, r.reference(n.First, scope))
		case n.Kind != python.Keyword:
			c.bases = append(c.bases, r.reference(n, scope))
		case r.Text(n.First) == "metaclass":
			c.metaclass = append(c.metaclass, r.reference(n.Last(), scope))
		}
	}
	return c
}

// noteMember looks at a binding in a class's body for what it declares.
func (r *reader) noteMember(use *python.Use) {
	c, statement := r.class(use.Scope.Node), use.Node.Parent
	if use.Symbol.Name == "__slots__" && use.Action != python.Unbind {
		slots, complete := r.strings(statement.Last())
		c.open = c.open || !complete
		for _, slot := range slots {
			c.attributes[slot] = true
		}
	}
	if statement.Kind != python.AnnAssign {
		return
	}
	annotation := use.Node.Next
	declared := field{name: use.Symbol.Name, annotation: r.Text(annotation.First), sure: isSure(use.Node, use.Scope)}
	if value := annotation.Next; value != nil {
		declared.value, declared.call = r.Text(value), r.application(value, use.Scope)
	}
	c.fields, c.attributes[declared.name] = append(c.fields, declared), true
}
