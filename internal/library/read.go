package library

import (
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/disk"
	"nbcheck/internal/python"
	"nbcheck/internal/source"
)

// reader makes a module's outline.
type reader struct {
	*python.Module
	*outline
	owner     *module
	text      *source.Text
	classes   map[*python.Node]*classDef
	functions map[*python.Node]*functionDef
	rebound   map[variable]string     // functions' variables, each with the name that it copies
	mangled   map[*python.Node]string // the real names of private parameters
	volatile  []string                // globals that functions assign
}

// variable is a name in a function.
type variable struct {
	function *python.Node
	name     string
}

// read adds a file's definitions to an outline.
func (o *outline) read(owner *module, path string) {
	content, err := disk.ReadFile(path, python.MaxSize)
	if err != nil {
		o.open = true
		return
	}
	tree, fault := python.Parse(content, python.TopLevelAwait)
	if fault != nil {
		o.open = true
		return
	}
	defer tree.Release()
	r := reader{
		Module: tree, outline: o, owner: owner, text: source.File(path, content),
		classes: map[*python.Node]*classDef{}, functions: map[*python.Node]*functionDef{},
		rebound: map[variable]string{}, mangled: map[*python.Node]string{},
	}
	for i := range tree.Uses {
		r.use(&tree.Uses[i])
	}
	for _, name := range r.volatile {
		o.names[name] = &binding{definitions: []definition{nil}}
	}
}

func (r *reader) use(use *python.Use) {
	n := use.Node
	if n.Kind == python.Alias {
		r.noteImport(n)
	}
	switch {
	case use.Action == python.Read:
		r.idiom(use)
	case use.Action == python.Opaque:
		r.stars = append(r.stars, star{r.Dotted(n.First), n.Start, n.Parent == r.Body})
		r.imports = append(r.imports, r.Dotted(n.First))
	case use.Symbol.Variable == nil && use.Scope.Kind != python.ModuleScope:
		r.volatile = append(r.volatile, use.Symbol.Name)
	case use.Symbol.Variable == nil:
		r.bind(r.names, use)
		r.noteGlobal(use)
	case use.Scope.Kind == python.ClassScope:
		r.bind(r.class(use.Scope.Node).names, use)
		r.noteMember(use)
	case n.Parent.Kind == python.FunctionDef:
		r.function(n.Parent, use.Scope)
	case n.Parent.Kind != python.Parameter:
		r.noteAssignment(use)
	case strings.HasPrefix(r.Text(n), "__"):
		r.mangled[n] = use.Symbol.Name
	}
}

func (r *reader) noteImport(alias *python.Node) {
	imported := r.Dotted(alias.First)
	if statement := alias.Parent; statement.Kind == python.ImportFrom {
		imported = join(r.Dotted(statement.First), imported)
	}
	r.imports = append(r.imports, imported)
}

// join adds a name to a module's path, which may end in the dots of a relative import.
func join(module, name string) string {
	if strings.HasSuffix(module, ".") {
		return module + name
	}
	return module + "." + name
}

// isSure reports whether the statement around a name runs whenever its scope's code does.
func isSure(n *python.Node, scope *python.Scope) bool {
	for n.Parent.Kind != python.Block {
		n = n.Parent
		if n.Kind == python.Else || n.Kind == python.Finally || n.Kind == python.For || n.Kind == python.Walrus || n.Kind == python.Case {
			return false
		}
	}
	return n.Parent.Parent == nil || n.Parent.Parent == scope.Node
}

func (r *reader) bind(names map[string]*binding, use *python.Use) {
	name, sure := use.Symbol.Name, isSure(use.Node, use.Scope)
	switch use.Action {
	case python.Annotate, python.Catch, python.Uncatch:
	case python.Unbind:
		if sure {
			delete(names, name)
		}
	default:
		next := &binding{definitions: []definition{r.definition(use)}, offset: use.Node.Start, sure: sure}
		if old := names[name]; old != nil && !sure {
			next.definitions = slices.Concat(old.definitions, next.definitions)
			next.offset, next.sure = old.offset, old.sure
			if len(old.definitions) >= maxDefinitions {
				next.definitions = []definition{nil}
			}
		}
		names[name] = next
	}
}

// maxDefinitions is how many alternatives for a name are kept.
const maxDefinitions = 8

// definition says what a binding gives its name.
func (r *reader) definition(use *python.Use) definition {
	n := use.Node
	switch statement := n.Parent; {
	case n.Kind == python.Alias:
		return r.imported(n)
	case r.isForTypeCheckers(statement):
	case statement.Kind == python.FunctionDef:
		return r.function(statement, use.Scope)
	case statement.Kind == python.ClassDef:
		return r.finishClass(statement, use.Scope)
	case statement.Kind == python.Assign:
		if alias := r.reference(statement.Last(), use.Scope); alias != nil {
			return alias
		}
	}
	return nil
}

// isForTypeCheckers reports whether a statement stands under `if TYPE_CHECKING:`, where it may lie.
func (r *reader) isForTypeCheckers(statement *python.Node) bool {
	block := statement.Parent
	return block.Kind == python.Block && block.Parent != nil && block.Parent.Kind == python.If &&
		strings.HasSuffix(r.Text(block.Parent.First), "TYPE_CHECKING")
}

func (r *reader) imported(alias *python.Node) *reference {
	path := r.Dotted(alias.First)
	switch {
	case alias.Parent.Kind == python.ImportFrom:
		return &reference{module: r.Dotted(alias.Parent.First), attributes: []string{path}}
	case alias.First == alias.Last():
		path, _, _ = strings.Cut(path, ".")
	}
	return &reference{module: path}
}

// reference returns what an expression in a scope names, or nil if it is no dotted name.
func (r *reader) reference(n *python.Node, scope *python.Scope) *reference {
	words := dotted(r.Module, n)
	if words == nil {
		return nil
	}
	bound := r.names[words[0]]
	if scope.Kind == python.ClassScope && r.class(scope.Node).names[words[0]] != nil {
		bound = r.class(scope.Node).names[words[0]]
	}
	return &reference{variable: words[0], bound: bound, offset: n.Start, attributes: words[1:]}
}

func (r *reader) application(n *python.Node, scope *python.Scope) application {
	if n.Kind != python.Call {
		return application{target: r.reference(n, scope)}
	}
	applied := application{target: r.reference(n.First, scope), called: true, keywords: map[string]string{}}
	for argument := n.First.Next; argument != nil; argument = argument.Next {
		switch argument.Kind {
		case python.Keyword:
			applied.keywords[r.Text(argument.First)] = r.Text(argument.Last())
		case python.DoubleStarred:
			applied.keywords[unpacked] = ""
		}
	}
	return applied
}

// unpacked stands among an application's keywords for those that cannot be seen.
const unpacked = "**"

func (r *reader) decorators(def *python.Node, scope *python.Scope) []application {
	var all []application
	for n := def.First; n.Kind == python.Decorator; n = n.Next {
		all = append(all, r.application(n.First, scope))
	}
	return all
}

func (r *reader) info(kind Kind, def *python.Node) Info {
	name := def.Child(python.Name)
	line, _ := r.text.LineAt(int(name.Start))
	return Info{Kind: kind, Name: r.Text(name), Path: r.text.Path(), Line: line}
}

// noteGlobal looks at the bindings that mean something to the import system.
func (r *reader) noteGlobal(use *python.Use) {
	if use.Action == python.Annotate { // it tells type checkers of a name that is made some other way
		r.changes.note(assigns, filepath.Base(r.owner.stem)+"."+use.Symbol.Name)
	}
	switch statement := use.Node.Parent; use.Symbol.Name {
	case "__all__":
		if use.Action == python.Bind || use.Action == python.Update {
			r.export(statement.Last())
		}
	case "__path__":
		r.open = true
	case "__getattr__":
		if statement.Kind == python.Tuple {
			r.attachLazily(statement.Parent.Last())
		}
	}
	def := use.Node.Parent
	if def.First.Kind != python.Decorator {
		return
	}
	if def.Kind == python.FunctionDef {
		r.changes.decorated = append(r.changes.decorated, r.functionAt(def))
	}
	for n := def.First; n.Kind == python.Decorator; n = n.Next {
		decorator := n.First
		if decorator.Kind == python.Call {
			decorator = decorator.First
		}
		r.handedTo = append(r.handedTo, r.LastWord(decorator))
	}
}

// export adds a list's strings to __all__.
func (r *reader) export(list *python.Node) {
	if r.all == nil {
		r.all = map[string]bool{}
	}
	names, complete := r.strings(list)
	r.allComputed = r.allComputed || !complete
	for _, name := range names {
		r.all[name] = true
	}
}

// strings returns the plain strings in a list, tuple or set, and whether it is one with nothing else.
func (r *reader) strings(list *python.Node) (items []string, complete bool) {
	complete = list.Kind == python.List || list.Kind == python.Tuple || list.Kind == python.Set
	for item := range list.Children() {
		if text, plain := r.PlainString(item); plain {
			items = append(items, text)
		} else {
			more, _ := r.strings(item)
			items, complete = append(items, more...), false
		}
	}
	return items, complete
}

// attachLazily knows lazy_loader's attach_stub, which takes a package's names from its .pyi file,
// and its attach, which lists them.
func (r *reader) attachLazily(call *python.Node) {
	if call.Kind != python.Call {
		return
	}
	switch r.LastWord(call.First) {
	case "attach_stub":
		r.lazy = r.owner.isBeside(hasStub)
	case "attach":
		r.lazy = true
		for argument := range call.Children() {
			if argument.Kind == python.Keyword {
				argument = argument.Last()
			}
			if argument != call.First && argument != call.First.Next {
				r.lazy = r.attachListed(argument) && r.lazy
			}
		}
	}
}

// attachListed binds the names in attach's {submodule: names}, and reports whether an argument is plain.
func (r *reader) attachListed(argument *python.Node) bool {
	if argument.Kind != python.Dict {
		_, complete := r.strings(argument)
		return complete
	}
	for key := argument.First; key != nil; key = key.Next.Next {
		submodule, plain := r.PlainString(key)
		if !plain {
			return false
		}
		names, complete := r.strings(key.Next)
		if !complete {
			return false
		}
		for _, name := range names {
			r.names[name] = &binding{definitions: []definition{&reference{module: "." + submodule, attributes: []string{name}}}, sure: true}
		}
	}
	return true
}
