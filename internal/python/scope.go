package python

import "strings"

// ScopeKind says what made a scope.
type ScopeKind uint8

// The kinds of scope.
const (
	ModuleScope ScopeKind = iota
	ClassScope
	FunctionScope      // of a def or a lambda
	ComprehensionScope // of a comprehension or a generator expression
	TypeParamScope     // holds a definition's type parameters
	LazyTypeScope      // a type alias's value, or a type parameter's bound or default
)

// Scope is a namespace.
type Scope struct {
	Kind   ScopeKind
	Exit   int32 // where its first return or raise ends, or 0
	Node   *Node
	Parent *Scope

	awaits      bool
	valueReturn *Node
	private     privacy

	symbols *Symbol // a list; index takes over when it grows long
	count   int
	index   map[string]*Symbol
	next    *Scope // in order of creation
}

// Symbol is a name as one scope sees it.
type Symbol struct {
	Name  string // mangled, if it is private to a class
	Scope *Scope // where it is written
	Index int32  // below the module's SymbolCount
	// Variable is the symbol that owns the value: itself, an enclosing scope's, or nil for a global.
	Variable *Symbol

	roles       role
	declaration *Node // its `nonlocal`
	next        *Symbol
}

type role uint8

const (
	read role = 1 << iota
	assigned
	imported
	parameter
	annotated
	iterated // by a comprehension's `for`
	declaredGlobal
	declaredNonlocal

	local = assigned | imported | parameter
)

// Action is what a Use does.
type Action uint8

// The actions.
const (
	Read     Action = iota
	Bind            // Node's parent says how; an import's Node is its Alias
	Update          // the assignment in +=, which follows a Read
	Unbind          // del
	Annotate        // `x: int`, which makes a name local and gives it no value
	Catch           // the start of `except E as x`
	Uncatch         // the end of that handler, which deletes the name
	Opaque          // a star import or IPython's syntax, which have no Symbol
)

// Use is one thing that code does with a name.
type Use struct {
	Action Action
	Node   *Node
	Scope  *Scope
	Symbol *Symbol
}

const longScope = 16

func (s *Scope) find(name string) *Symbol {
	if s.index != nil {
		return s.index[name]
	}
	symbol := s.symbols
	for symbol != nil && symbol.Name != name {
		symbol = symbol.next
	}
	return symbol
}

func (s *Scope) insert(symbol *Symbol) {
	symbol.next, s.symbols = s.symbols, symbol
	s.count++
	if s.count == longScope {
		s.index = make(map[string]*Symbol, 3*longScope)
		for listed := symbol; listed != nil; listed = listed.next {
			s.index[listed.Name] = listed
		}
	} else if s.index != nil {
		s.index[symbol.Name] = symbol
	}
}

// Mentions reports whether the scope's own code has a name.
func (s *Scope) Mentions(name string) bool { return s.find(name) != nil }

// privacy says how a scope mangles private names.
type privacy struct {
	class string          // the innermost one
	only  map[string]bool // in a generic class's header, its type parameters
}

// mangle turns __name into _Class__name.
func (p privacy) mangle(name string) string {
	if !strings.HasPrefix(name, "__") || strings.HasSuffix(name, "__") || p.only != nil && !p.only[name] {
		return name
	}
	if class := strings.TrimLeft(p.class, "_"); class != "" {
		return "_" + class + name
	}
	return name
}

// Lookup returns the variable that a name means in the scope, or nil if it is a global.
// A class's names are hidden from the scopes in it, but for those of types directly in its body.
func (s *Scope) Lookup(name string) *Symbol {
	if variable, decided := s.own(name); decided {
		return variable
	}
	around := s
	for around.Kind >= TypeParamScope {
		around = around.Parent
	}
	if around != s && around.Kind == ClassScope {
		if variable, decided := around.own(name); decided {
			return variable
		}
	}
	for scope := s.Parent; scope != nil; scope = scope.Parent {
		if scope.Kind != ClassScope || name == classCell {
			if variable, decided := scope.own(name); decided {
				return variable
			}
		}
	}
	return nil
}

// own returns the scope's variable of a name, and whether the search for that name ends here.
func (s *Scope) own(name string) (variable *Symbol, decided bool) {
	if s.Kind == ModuleScope {
		return nil, true
	}
	switch symbol := s.find(name); {
	case symbol == nil:
		return nil, false
	case symbol.roles&declaredGlobal != 0:
		return nil, true
	default:
		return symbol, symbol.roles&local != 0 && symbol.roles&declaredNonlocal == 0
	}
}

// classCell is the name by which methods see their class.
const classCell = "__class__"

// resolve gives every symbol of the scope its variable.
func (s *Scope) resolve(mode Mode) {
	for symbol := s.symbols; symbol != nil; symbol = symbol.next {
		symbol.Variable = s.Lookup(symbol.Name)
		switch {
		case symbol.declaration == nil || mode&Fragment != 0:
		case symbol.Variable == nil:
			failAt(symbol.declaration, "no binding for nonlocal '%s' found", symbol.Name)
		case symbol.Variable.Scope.Kind == TypeParamScope:
			failAt(symbol.declaration, "nonlocal binding not allowed for type parameter '%s'", symbol.Name)
		}
	}
}
