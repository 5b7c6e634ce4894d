package python

// binder walks the tree in the order of evaluation. It makes the scopes and the list of uses.
type binder struct {
	*Module
	mode          Mode
	scope, newest *Scope

	lastFuture *Node // import

	inIterable   bool // of a comprehension
	inAnnotation bool
	inTarget     bool // of a comprehension's `for`
}

func bind(m *Module, mode Mode) {
	b := binder{Module: m, mode: mode}
	b.enter(ModuleScope, m.Body)
	m.Scope = b.scope
	b.children(m.Body)
	for scope := m.Scope.next; scope != nil; scope = scope.next {
		scope.resolve(mode)
	}
}

func (b *binder) enter(kind ScopeKind, n *Node) {
	scope := b.scopes.Next()
	*scope = Scope{Kind: kind, Node: n, Parent: b.scope}
	if b.scope != nil {
		scope.private, b.newest.next = b.scope.private, scope
	}
	b.scope, b.newest = scope, scope
}

func (b *binder) leave() { b.scope = b.scope.Parent }

// symbol returns a scope's symbol for a name, made if need be.
func (b *binder) symbol(scope *Scope, name string) *Symbol {
	name = scope.private.mangle(name)
	symbol := scope.find(name)
	if symbol == nil {
		symbol = b.symbols.Next()
		*symbol = Symbol{Name: name, Scope: scope, Index: b.SymbolCount}
		b.SymbolCount++
		scope.insert(symbol)
	}
	return symbol
}

func (b *binder) use(action Action, n *Node, roles role) *Symbol {
	symbol := b.symbol(b.scope, b.Text(n))
	symbol.roles |= roles
	b.record(action, n, symbol)
	return symbol
}

func (b *binder) record(action Action, n *Node, symbol *Symbol) {
	b.Uses = append(b.Uses, Use{Action: action, Node: n, Scope: b.scope, Symbol: symbol})
}

func (b *binder) children(n *Node) { b.siblings(n.First, nil) }

// siblings visits the nodes from one up to another.
func (b *binder) siblings(from, to *Node) {
	for n := from; n != to; n = n.Next {
		b.visit(n)
	}
}

func (b *binder) visit(n *Node) {
	switch n.Kind {
	case Constant, String, Identifier:
	case Name:
		b.name(n)
	case Attribute:
		b.visit(n.First)
	case Assign:
		b.visit(n.last)
		b.siblings(n.First, n.last)
	case AugAssign:
		b.augmented(n.First, n.last)
	case AnnAssign:
		b.annotated(n)
	case Annotation:
		outer := b.inAnnotation
		b.inAnnotation = true
		b.visit(n.First)
		b.inAnnotation = outer
	case For:
		b.checkPlacement(n)
		iterable := n.First.Next
		b.visit(iterable)
		b.visit(n.First)
		b.siblings(iterable.Next, nil)
	case Handler:
		b.handler(n)
	case Global:
		b.declare(n, declaredGlobal, "global")
	case Nonlocal:
		b.declare(n, declaredNonlocal, "nonlocal")
	case Alias:
		b.alias(n)
	case Import, ImportFrom:
		b.checkImport(n)
		if n.last.Kind == Wildcard {
			b.record(Opaque, n, nil)
		}
		b.children(n)
	case Escape, CellMagic:
		b.record(Opaque, n, nil)
	case FunctionDef, ClassDef, TypeAlias:
		b.definition(n)
	case Lambda:
		b.eachOfParameters(n.First, Default)
		b.function(n, n.First)
	case Comprehension, Generator:
		b.comprehension(n)
	case Walrus:
		b.walrus(n)
	case Conditional:
		test := n.First.Next
		b.visit(test)
		b.visit(n.First)
		b.visit(test.Next)
	case Return, Raise:
		if b.scope.Exit == 0 {
			b.scope.Exit = n.End
		}
		fallthrough
	case Break, Continue, Yield, YieldFrom, Await, Starred, With, While, Try:
		b.checkPlacement(n)
		b.children(n)
	default:
		b.children(n)
	}
}

func (b *binder) name(n *Node) {
	switch {
	case n.Is(Deleted):
		b.use(Unbind, n, assigned)
	case !n.Is(Stored) && b.inTarget:
		b.use(Read, n, read|iterated)
	case !n.Is(Stored) && b.inAnnotation:
		b.use(Read, n, 0) // since Python 3.14, a later `global` does not clash with it
	case !n.Is(Stored):
		b.use(Read, n, read)
	case b.inTarget:
		if symbol := b.use(Bind, n, assigned|iterated); symbol.roles&(declaredGlobal|declaredNonlocal) != 0 {
			failAt(n, reboundTarget, symbol.Name)
		}
	default:
		b.use(Bind, n, assigned)
	}
}

func (b *binder) augmented(target, value *Node) {
	if target.Kind != Name {
		b.siblings(target, nil)
		return
	}
	b.use(Read, target, 0)
	b.visit(value)
	b.use(Update, target, assigned)
}

func (b *binder) annotated(n *Node) {
	target, annotation := n.First, n.First.Next
	b.siblings(annotation.Next, nil)
	switch {
	case target.Kind == Name && !target.Is(Parenthesized):
		action := Bind
		if annotation.Next == nil {
			action = Annotate
		}
		symbol := b.use(action, target, assigned|annotated)
		if symbol.roles&(declaredGlobal|declaredNonlocal) != 0 && b.scope.Kind != ModuleScope {
			failAt(target, "annotated name '%s' can't be global or nonlocal", symbol.Name)
		}
	case target.Kind == Subscript && annotation.Next == nil && target.Child(Starred) != nil:
		failAt(target.Child(Starred), "can't use starred expression here")
	case target.Kind != Name || annotation.Next != nil:
		b.visit(target)
	}
	b.visit(annotation)
}

func (b *binder) handler(n *Node) {
	name := n.First.Next
	if name == nil || name.Kind != Name {
		b.children(n)
		return
	}
	b.visit(n.First)
	b.use(Catch, name, assigned)
	b.visit(n.last)
	b.use(Uncatch, name, 0)
}

func (b *binder) alias(n *Node) {
	name := n.last
	if name.Kind == Path {
		name = name.First
	}
	symbol := b.symbol(b.scope, b.Text(name))
	symbol.roles |= imported
	b.record(Bind, n, symbol)
}

func (b *binder) declare(n *Node, as role, keyword string) {
	if b.scope.Kind == ModuleScope {
		if as == declaredNonlocal {
			b.misplaced(n, "nonlocal declaration not allowed at module level")
		}
		if b.mode&IPython != 0 {
			return // IPython compiles each statement on its own
		}
	}
	for name := range n.Children() {
		symbol := b.symbol(b.scope, b.Text(name))
		switch roles := symbol.roles; {
		case roles&parameter != 0:
			failAt(name, "name '%s' is parameter and %s", symbol.Name, keyword)
		case roles&read != 0:
			failAt(name, "name '%s' is used prior to %s declaration", symbol.Name, keyword)
		case roles&annotated != 0:
			failAt(name, "annotated name '%s' can't be %s", symbol.Name, keyword)
		case roles&assigned != 0:
			failAt(name, "name '%s' is assigned to before %s declaration", symbol.Name, keyword)
		case roles&(declaredGlobal|declaredNonlocal)&^as != 0:
			failAt(name, "name '%s' is nonlocal and global", symbol.Name)
		}
		symbol.roles |= as
		if as == declaredNonlocal {
			symbol.declaration = name
		}
	}
}

// definition visits a def, a class or a type alias.
func (b *binder) definition(n *Node) {
	name, parameters := n.Child(Name), n.Child(Parameters)
	b.siblings(n.First, name)
	if parameters != nil {
		b.eachOfParameters(parameters, Default)
	}
	outer, rest := b.scope, name.Next
	if rest.Kind == TypeParams {
		b.typeParams(rest, name)
		rest = rest.Next
	}
	switch n.Kind {
	case FunctionDef:
		b.eachOfParameters(parameters, Annotation)
		b.siblings(parameters.Next, n.last)
		b.function(n, parameters)
	case ClassDef:
		b.siblings(rest, n.last)
		b.enter(ClassScope, n)
		b.scope.private = privacy{class: b.Text(name)}
		b.symbol(b.scope, classCell).roles = imported
		b.visit(n.last)
	default:
		b.lazyType(n.last)
	}
	b.scope = outer
	b.visit(name)
}

// eachOfParameters visits the parameters' defaults, or their annotations.
func (b *binder) eachOfParameters(parameters *Node, kind Kind) {
	for parameter := range parameters.Children() {
		if part := parameter.Child(kind); part != nil {
			b.visit(part)
		}
	}
}

func (b *binder) parameter(name *Node, duplicate string) {
	if b.symbol(b.scope, b.Text(name)).roles&parameter != 0 {
		failAt(name, duplicate, b.Text(name))
	}
	b.use(Bind, name, parameter)
}

func (b *binder) function(n, parameters *Node) {
	inAnnotation, inTarget := b.inAnnotation, b.inTarget
	b.inAnnotation, b.inTarget = false, false
	b.enter(FunctionScope, n)
	for parameter := range parameters.Children() {
		b.parameter(parameter.First, "duplicate argument '%s' in function definition")
	}
	b.visit(n.last)
	if n.Is(Yields) && n.Is(Async) && b.scope.valueReturn != nil {
		failAt(b.scope.valueReturn, "'return' with value in async generator")
	}
	b.leave()
	b.inAnnotation, b.inTarget = inAnnotation, inTarget
}

// typeParams enters their scope, and leaves it open for the definition.
func (b *binder) typeParams(n, name *Node) {
	b.enter(TypeParamScope, n)
	if n.Parent.Kind == ClassDef {
		b.scope.private = privacy{class: b.Text(name), only: map[string]bool{}}
		for parameter := range n.Children() {
			b.scope.private.only[b.Text(parameter.First)] = true
		}
	}
	for parameter := range n.Children() {
		b.parameter(parameter.First, "duplicate type parameter '%s'")
		for part := parameter.First.Next; part != nil; part = part.Next {
			b.lazyType(part.First)
		}
	}
}

func (b *binder) lazyType(n *Node) {
	b.enter(LazyTypeScope, n)
	b.visit(n)
	b.leave()
}
