package library

import "nbcheck/internal/python"

// outline is what a module's source defines. It outlives the syntax tree, and never changes.
type outline struct {
	names   map[string]*binding
	stars   []star
	imports []string // every module that it may import, anywhere in its code
	open    bool     // it may bind other names, or cannot be read
	lazy    bool     // its __getattr__ is lazy_loader's, which offers only the names listed here

	all         map[string]bool // of __all__; nil if it has none
	allComputed bool            // __all__ may hold other names

	handedTo []string // its decorators and the functions that it calls, which can find it
	changes  changes
}

// star is a `from module import *`.
type star struct {
	module string
	offset int32
	sure   bool
}

// binding is what a name may stand for at one point of a module or class. The next assignment makes
// a new one, so that `old = name` keeps its meaning.
type binding struct {
	definitions []definition
	offset      int32 // of the first
	sure        bool  // the name is bound on every path
}

// definition is a *functionDef, a *classDef or a *reference; nil stands for any other value.
type definition any

// reference is a dotted name: one that is imported, or that starts at a variable.
type reference struct {
	module string // of an import; it may be relative

	variable string
	bound    *binding // the variable's; nil if a star import or the builtins give it
	offset   int32

	attributes []string
}

// application is a decorator, or the value of a dataclass's field.
type application struct {
	target   *reference // nil if it is no dotted name
	called   bool
	keywords map[string]string // of the call, as written
}

type functionDef struct {
	owner      *module
	signature  Signature
	decorators []application

	onlyRaises   bool         // it is a stub, which something else stands in for
	returnsFirst bool         // every return gives back its first parameter
	touchesFirst bool         // it hands that parameter on, or reaches into it
	returned     *functionDef // the nested function that every return gives back
}

type classDef struct {
	owner      *module
	info       Info
	bases      []*reference // nil for one that is computed
	metaclass  []*reference // empty if none is named
	decorators []application

	names           map[string]*binding
	fields          []field
	attributes      map[string]bool // those that are declared, or that methods set
	open            bool            // its code sets attributes whose names are computed
	fillsSubclasses bool            // it does so only as a subclass is defined
	handedTo        []string        // the functions to which its methods pass their instance or class
}

// field is a name that a class's body annotates.
type field struct {
	name       string
	annotation string // as written
	value      string // as written; empty if it has none
	call       application
	sure       bool
}

// dotted returns the words of `a.b.c`, or nil if a node is something else.
func dotted(m *python.Module, n *python.Node) []string {
	switch n.Kind {
	case python.Name:
		return []string{m.Text(n)}
	case python.Attribute:
		if words := dotted(m, n.First); words != nil {
			return append(words, m.Text(n.Last()))
		}
	}
	return nil
}
