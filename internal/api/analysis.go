package api

import (
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/lazy"
	"nbcheck/internal/library"
	"nbcheck/internal/names"
	"nbcheck/internal/notebook"
	"nbcheck/internal/python"
)

// term is an expression that may lead to a library's object. Each but the first of a chain is also a
// question: is there such a member, and does this call fit?
type term struct {
	kind termKind
	of   *term
	name string

	block    *notebook.Block
	span     diag.Span // of the name in the block; a call has its function's
	inImport bool
	excused  string // why a fault here would be no error

	variable  *variable
	arguments library.Arguments
	keywords  []diag.Span
	isSetUp   bool // a call with no arguments, whose result is assigned
}

type termKind uint8

const (
	topLevel  termKind = iota // a module
	anyValue                  // of a variable, if all its bindings agree
	anyImport                 // likewise, if they are imports or there are none
	submodule
	member
	call
	entered // what `with` makes of a context manager
)

// analysis turns a document's code into terms, one use of a name at a time.
type analysis struct {
	exports func(module string) []string // what `import *` binds

	questions []*term
	imports   []string        // the modules that it imports
	unused    map[string]bool // the names that a plain `import` has bound, and nothing has read since
	assigned  map[string]bool // the attributes that it sets, or asks about
	altered   []*term         // the objects on which it may set any
	altersAny bool            // one of those is not known

	outermost *python.Node // of the attributes and calls that are being followed
	variables map[variableKey]*variable
	values    map[expression]*term // those that are about to be assigned
	anyOrder  bool                 // a block may see what a later one binds
	onPage    bool
}

// expression is a node of one tree. A node's memory is used again for the next.
type expression struct {
	code *names.Code
	node *python.Node
}

func (a *analysis) observe() *names.Observer {
	a.unused, a.assigned, a.values = map[string]bool{}, map[string]bool{}, map[expression]*term{}
	return &names.Observer{
		Start:  func() { a.variables = map[variableKey]*variable{} },
		Use:    a.use,
		Rebind: a.rebind,
	}
}

func (a *analysis) use(code *names.Code, use *python.Use) {
	a.outermost = use.Node
	for isLink(a.outermost) {
		a.outermost = a.outermost.Parent
	}
	switch n := use.Node; {
	case use.Action == python.Read:
		a.read(code, use)
	case n.Kind == python.ImportFrom:
		a.importAll(code, use)
	case n.Kind == python.Alias:
		a.bind(code, use, use.Symbol.Name, a.importOne(code, n))
	case use.Action == python.Bind:
		a.bind(code, use, use.Symbol.Name, a.assignedValue(code, n))
	case use.Action == python.Update || use.Action == python.Catch:
		a.bind(code, use, use.Symbol.Name, nil)
	}
}

// ask adds a question about the word at a node.
func (a *analysis) ask(code *names.Code, kind termKind, of *term, word *python.Node) *term {
	t := &term{kind: kind, of: of, name: code.Text(word), block: code.Block, span: code.Span(word), inImport: word.Parent.Kind == python.Path}
	t.excused = excuse(code, a.outermost, kind == call)
	a.questions = append(a.questions, t)
	return t
}

const uncheckedHandled = "the code handles or shows the error"

var environmentTest = lazy.Regexp(`(?i)version|platform|os\.name|TYPE_CHECKING`)

// excuse returns why a fault at a node would be no error, or "".
func excuse(code *names.Code, n *python.Node, inCall bool) string {
	if code.Handles(n, inCall) {
		return uncheckedHandled
	}
	for ; n.Parent != nil; n = n.Parent {
		if choice := n.Parent; choice.Kind == python.If && n != choice.First && environmentTest().MatchString(code.Text(choice.First)) {
			return "the code tests a version or the platform first"
		}
	}
	return ""
}

// module asks about each part of an import's path, and returns the first and the last; nil if it is relative.
func (a *analysis) module(code *names.Code, path *python.Node) (top, last *term) {
	if strings.HasPrefix(code.Text(path), ".") {
		return nil, nil
	}
	top = a.ask(code, topLevel, nil, path.First)
	last = top
	for part := path.First.Next; part != nil; part = part.Next {
		last = a.ask(code, submodule, last, part)
	}
	a.imports = append(a.imports, code.Dotted(path))
	return top, last
}

// importOne returns what an Alias binds.
func (a *analysis) importOne(code *names.Code, alias *python.Node) *term {
	statement := alias.Parent
	if statement.Kind == python.Import {
		top, last := a.module(code, alias.First)
		if alias.First == alias.Last() {
			if top != nil {
				a.unused[top.name] = true
			}
			return top
		}
		return last
	}
	from := expression{code, statement}
	if alias == statement.First.Next {
		_, a.values[from] = a.module(code, statement.First)
	}
	if a.values[from] == nil {
		return nil
	}
	a.imports = append(a.imports, code.Dotted(statement.First)+"."+code.Text(alias.First))
	return a.ask(code, member, a.values[from], alias.First.First)
}

func (a *analysis) importAll(code *names.Code, use *python.Use) {
	if _, from := a.module(code, use.Node.First); from != nil {
		for _, name := range a.exports(code.Dotted(use.Node.First)) {
			a.bind(code, use, name, &term{kind: member, of: from, name: name})
		}
	}
}

// assignedValue returns the term that a plain assignment or a `with` gives a name, if there is one.
func (a *analysis) assignedValue(code *names.Code, target *python.Node) *term {
	switch statement := target.Parent; statement.Kind {
	case python.Assign, python.AnnAssign:
		return a.values[expression{code, statement.Last()}]
	case python.WithItem:
		if manager := a.values[expression{code, statement.First}]; manager != nil {
			method := "__enter__"
			if statement.Parent.Is(python.Async) {
				method = "__aenter__"
			}
			return &term{kind: entered, of: manager, name: method}
		}
	case python.FunctionDef:
		if statement.First.Kind == python.Decorator { // which may make it a method
			a.assigned[code.Text(target)] = true
		}
	}
	return nil
}

// read follows the attributes and calls that start at a name.
func (a *analysis) read(code *names.Code, use *python.Use) {
	n, word := use.Node, use.Node
	delete(a.unused, code.Text(n))
	current := a.valueOf(code, use)
	for ; n != a.outermost; n = n.Parent {
		if n.Parent.Kind == python.Attribute {
			word = n.Parent.Last()
			current = a.attribute(code, current, n.Parent)
		} else {
			current = a.call(code, current, n.Parent, word)
		}
	}
	switch parent := n.Parent; parent.Kind {
	case python.Assign, python.AnnAssign, python.WithItem:
		if current != nil {
			a.values[expression{code, n}] = current
		}
	case python.Call:
		_, named := code.PlainString(n.Next)
		callee := code.LastWord(parent.First)
		if callee == "vars" || parent.First.Next == n && !named && slices.Contains(reflective, callee) {
			a.altered = append(a.altered, current)
			a.altersAny = a.altersAny || callee == "setattr" && current == nil && use.Symbol.Name != "self"
		}
	}
}

// isLink reports whether a node has an attribute taken from it, or is called.
func isLink(n *python.Node) bool {
	return n.Parent.First == n && (n.Parent.Kind == python.Attribute || n.Parent.Kind == python.Call)
}

// reflective lists functions that are given an attribute's name as text.
var reflective = []string{"setattr", "hasattr", "getattr", "patch", "object"}

func (a *analysis) attribute(code *names.Code, of *term, attribute *python.Node) *term {
	name := code.Text(attribute.Last())
	switch {
	case attribute.Is(python.Stored) && attribute.Parent.Kind != python.AugAssign:
		a.assigned[name] = true
		if name == "__class__" && of != nil {
			a.altered = append(a.altered, of)
		}
	case of == nil || code.IsUnevaluated(a.outermost):
	case name == "__dict__":
		a.altered = append(a.altered, of)
	default:
		return a.ask(code, member, of, attribute.Last())
	}
	return nil
}

func (a *analysis) call(code *names.Code, function *term, n, word *python.Node) *term {
	if callee := code.Text(word); slices.Contains(reflective, callee) || strings.HasPrefix(callee, "register") {
		for argument := range n.Children() {
			if text, plain := code.PlainString(argument); plain {
				a.assigned[text[strings.LastIndexByte(text, '.')+1:]] = true
			}
		}
	}
	if function == nil {
		return nil
	}
	t := a.ask(code, call, function, word)
	t.isSetUp = n.First.Next == nil && n.Parent.Kind == python.Assign
	end := n.First.End
	for argument := n.First.Next; ; argument = argument.Next {
		// A comment on a line of its own may stand for arguments that are left out.
		next := n.End
		if argument != nil {
			next = argument.Start
		}
		t.arguments.Unpacked = t.arguments.Unpacked || isElision(code.Written(end, next), argument == nil)
		switch {
		case argument == nil:
			return t
		case argument.Kind == python.Keyword:
			t.arguments.Keywords = append(t.arguments.Keywords, code.Text(argument.First))
			t.keywords = append(t.keywords, code.Span(argument.First))
		case argument.Kind == python.Starred || argument.Kind == python.DoubleStarred || code.Text(argument) == "...":
			t.arguments.Unpacked = true
		default:
			t.arguments.Positional++
		}
		end = argument.End
	}
}

// isElision reports whether what lies between two arguments, or after the last, stands for more.
func isElision(gap string, last bool) bool {
	if strings.Contains(gap, "...") || strings.Contains(gap, "…") || last && !strings.HasSuffix(gap, ")") {
		return true
	}
	first, below, _ := strings.Cut(gap, "\n")
	return last && (strings.Contains(below, "#") || strings.Contains(first, "(") && strings.Contains(first, "#"))
}
