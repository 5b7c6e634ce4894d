package pyvalue

import (
	"slices"

	"nbcheck/internal/python"
)

// Settings are the names that a file binds at its top level. The zero value is an empty file's.
type Settings struct {
	values map[string]Value
	// Open is set if the file may bind any other name too: by `import *`, exec() or globals(), or
	// because it cannot be parsed.
	Open bool
}

// Get returns what a name holds once the file has run. A function, such as setup, is Unknown.
func (s Settings) Get(name string) Value {
	value, set := s.values[name]
	if !set && s.Open {
		return Value{Kind: Unknown}
	}
	return value
}

// Binds reports whether the file itself assigns a name.
func (s Settings) Binds(name string) bool {
	_, set := s.values[name]
	return set
}

// Read follows a file's assignments, and the changes that it makes to its lists and dicts by name.
func Read(src string) (Settings, *python.SyntaxError) {
	module, err := python.Parse(src, 0)
	if err != nil {
		return Settings{Open: true}, err
	}
	defer module.Release()
	r := reader{module: module, Settings: Settings{values: map[string]Value{}}}
	for statement := range module.Body.Children() {
		r.follow(statement, certainly)
	}
	return r.Settings, nil
}

type reader struct {
	Settings
	module *python.Module
}

// reach says how a piece of code bears on the file's names.
type reach uint8

const (
	certainly reach = iota
	possibly        // in a branch or a loop
	locally         // in a scope of its own, whose assignments are not the file's
)

func (r *reader) follow(n *python.Node, how reach) {
	switch n.Kind {
	case python.Assign, python.AnnAssign:
		if value := n.Last(); value.Kind != python.Annotation {
			r.follow(value, max(how, possibly))
			held := r.evaluate(value)
			for target := n.First; target != value && target.Kind != python.Annotation; target = target.Next {
				r.assign(target, held, how)
			}
		}
		return
	case python.AugAssign:
		if operator := r.operatorAfter(n.First); n.First.Kind == python.Name && (operator == "+=" || operator == "|=") {
			r.add(r.module.Text(n.First), r.evaluate(n.Last()), how)
			return
		}
		r.assign(n.First, Value{Kind: Unknown}, how)
	case python.Call:
		r.call(n, how)
	case python.Wildcard:
		r.Open = r.Open || n.Parent.Kind == python.ImportFrom
	case python.Alias:
		name := n.Last()
		if name.Kind == python.Path {
			name = name.First
		}
		r.bind(r.module.Text(name), Value{Kind: Unknown}, how)
		return
	case python.Global:
		for name := range n.Children() {
			r.bind(r.module.Text(name), Value{Kind: Unknown}, certainly)
		}
	case python.FunctionDef, python.ClassDef:
		r.bind(r.module.Text(n.Child(python.Name)), Value{Kind: Unknown}, how)
		how = locally
	case python.Lambda, python.Comprehension, python.Generator:
		how = locally
	case python.Name, python.Subscript:
		if n.Is(python.Stored | python.Deleted) {
			r.assign(n, Value{Kind: Unknown}, how)
			return
		}
	}
	for child := range n.Children() {
		r.follow(child, max(how, possibly))
	}
}

func (r *reader) assign(target *python.Node, value Value, how reach) {
	switch target.Kind {
	case python.Name:
		r.bind(r.module.Text(target), value, how)
	case python.Subscript:
		r.follow(target.First, max(how, possibly))
		name, key := r.module.Text(target.First), r.evaluate(target.Last())
		if r.values[name].Kind == Dict {
			r.add(name, Value{Kind: Dict, Items: []Value{key}, Values: []Value{value}}, how)
		} else {
			r.forget(target)
		}
	default:
		r.follow(target, max(how, possibly))
	}
}

func (r *reader) bind(name string, value Value, how reach) {
	old := r.values[name]
	switch {
	case how == certainly:
		r.values[name] = value
	case how == locally:
	case value.Kind == List && old.Kind == List:
		r.values[name] = plus(perhaps(old), perhaps(value))
	default:
		r.values[name] = plus(Value{Kind: Unknown, Offset: value.Offset}, perhaps(value))
	}
}

// add extends the string, list or dict that a name holds.
func (r *reader) add(name string, more Value, how reach) {
	old, set := r.values[name]
	switch {
	case !set && how == locally:
		return
	case !set, how != certainly && old.Kind == String:
		old = Value{Kind: Unknown}
	}
	if how != certainly {
		more = perhaps(more)
	}
	r.values[name] = plus(old, more)
}

// forget gives up on the name at the root of a[b] or a.b, part of whose value was changed.
func (r *reader) forget(n *python.Node) {
	for n.Kind == python.Subscript || n.Kind == python.Attribute {
		n = n.First
	}
	if old, set := r.values[r.module.Text(n)]; set {
		r.values[r.module.Text(n)] = Value{Kind: Unknown, Offset: old.Offset}
	}
}

var changers = []string{"append", "add", "insert", "extend", "update", "setdefault", "remove", "discard", "pop", "popitem", "clear"}

func (r *reader) call(n *python.Node, how reach) {
	function := n.First
	if name := r.module.Text(function); name == "exec" || name == "globals" || name == "locals" && how != locally {
		r.Open = true
	}
	if function.Kind != python.Attribute || !slices.Contains(changers, r.module.Text(function.Last())) {
		return
	}
	if function.First.Kind != python.Name {
		r.forget(function)
		return
	}
	name := r.module.Text(function.First)
	switch r.module.Text(function.Last()) {
	case "append", "add", "insert":
		r.add(name, Value{Kind: List, Items: []Value{r.evaluate(n.Last())}}, how)
	case "extend":
		r.add(name, r.evaluate(n.Last()), how)
	case "update":
		entries := Value{Kind: Dict}
		r.addArguments(&entries, function.Next)
		r.add(name, entries, how)
	case "setdefault":
		r.add(name, Value{Kind: Unknown}, how)
	default:
		if old, set := r.values[name]; set {
			r.values[name] = perhaps(old)
		}
	}
}
