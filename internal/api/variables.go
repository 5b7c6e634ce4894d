package api

// A variable is followed only where its value is plain. That is so when the last binding above a read
// is sure to have run, with no loop between them; or else when all its bindings say the same.

import (
	"slices"

	"nbcheck/internal/names"
	"nbcheck/internal/notebook"
	"nbcheck/internal/python"
	"nbcheck/internal/source"
)

// variableKey is a global's name, or a local's symbol in one tree.
type variableKey struct {
	name   string
	code   *names.Code
	symbol *python.Symbol
}

type variable struct {
	name     string
	bound    bool
	agreed   *term // what all its bindings give it, or nil
	volatile bool  // another function assigns it, at any time

	// Of the last binding:
	value  *term
	code   *names.Code
	offset int32
	until  int32 // where the branch that holds it ends; 0 if it is in none
}

func (a *analysis) variable(code *names.Code, use *python.Use, name string) *variable {
	key := variableKey{name: name}
	if use.Symbol != nil && use.Symbol.Variable != nil {
		key = variableKey{code: code, symbol: use.Symbol.Variable}
	}
	if a.variables[key] == nil {
		a.variables[key] = &variable{name: key.name}
	}
	return a.variables[key]
}

// isDeferred reports whether a use is in a function that does not own its variable.
func isDeferred(use *python.Use) bool {
	for scope := use.Scope; scope.Parent != nil; scope = scope.Parent {
		if use.Symbol != nil && use.Symbol.Variable != nil && scope == use.Symbol.Variable.Scope {
			return false
		}
		if scope.Kind == python.FunctionScope {
			return true
		}
	}
	return false
}

func (a *analysis) bind(code *names.Code, use *python.Use, name string, value *term) {
	v := a.variable(code, use, name)
	if !v.bound {
		v.agreed = value
	} else if !same(v.agreed, value) {
		v.agreed = nil
	}
	v.bound, v.volatile = true, v.volatile || isDeferred(use)
	v.value, v.code, v.offset, v.until = value, code, use.Node.Start, branchEnd(use.Node)
}

// branchEnd returns where the innermost run of statements around a node ends, of those that may not
// be run; or 0.
func branchEnd(n *python.Node) int32 {
	for ; n.Parent != nil; n = n.Parent {
		if n.Kind == python.Else || n.Kind == python.Block && n.Parent.Kind != python.With {
			return n.End
		}
	}
	return 0
}

// rebind takes note of a global that code outside any tree may bind. Such code rarely replaces an import.
func (a *analysis) rebind(name string) {
	if v := a.variables[variableKey{name: name}]; v != nil && v.bound && !v.value.isImport() {
		v.value, v.agreed = nil, nil
	}
}

// valueOf returns what a name that is read may be, or nil if it is nothing that is followed.
func (a *analysis) valueOf(code *names.Code, use *python.Use) *term {
	v := a.variable(code, use, use.Symbol.Name)
	switch {
	case v.bound && v.value == nil:
		return nil
	case v.bound && a.onPage && v.code.Block != code.Block && v.value.isImport() && slices.Contains(commonVariables, v.name):
		return nil // a module to one block, and an object to the next
	case v.bound && a.onPage && v.value.kind == member && fileOf(v.code.Block) != fileOf(code.Block) && v.code.Block != nil:
		return nil // an included example is a program of its own
	case v.bound && a.onPage && v.code.Block != code.Block:
		return &term{kind: anyValue, variable: v} // a page may show alternatives side by side
	case v.bound && !v.volatile && !isDeferred(use) && v.reaches(code, use.Node):
		return v.value
	case v.bound || a.anyOrder || isDeferred(use):
		return &term{kind: anyValue, variable: v}
	}
	return &term{kind: anyImport, variable: v}
}

// fileOf returns nil for code that is in no block.
func fileOf(block *notebook.Block) *source.Text {
	if block == nil {
		return nil
	}
	file, _ := block.Code.Origin(0)
	return file
}

// reaches reports whether the last binding is the one that a read gets.
func (v *variable) reaches(code *names.Code, read *python.Node) bool {
	if v.until != 0 && (v.code != code || read.Start >= v.until) {
		return false
	}
	for n := read; n != nil && (v.code != code || n.Start > v.offset); n = n.Parent {
		if n.Kind == python.For || n.Kind == python.While {
			return false
		}
	}
	return true
}

// isImport reports whether a term is a module or something in one, and no result of a call.
func (t *term) isImport() bool {
	for t != nil && (t.kind == member || t.kind == submodule) {
		t = t.of
	}
	return t != nil && t.kind == topLevel
}

// same reports whether two terms lead to the same object, or to instances of one class.
func same(a, b *term) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.kind == b.kind && a.variable == b.variable && (a.kind == call || a.name == b.name) && same(a.of, b.of)
}
