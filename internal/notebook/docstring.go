package notebook

// This file reads the examples in a Python module's docstrings. Only running the module tells which
// strings doctest would find, so every string that has a prompt outside a function's code is a block.

import (
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/lazy"
	"nbcheck/internal/python"
	"nbcheck/internal/pyvalue"
	"nbcheck/internal/source"
)

// Docstring says which string literal a block stands in.
type Docstring struct {
	Name   string // of what it describes, from the module down: "Pot.pour"; "" for the module itself
	Quotes string // that close it
	Raw    bool
	Copied bool // the block is the statement that assigns it from another object
}

var promptLine = lazy.Regexp(`(?m)^[ \t]*>>>(?: |$)`)

// readModule reads an ordinary Python file. One that does not parse has examples all the same, and
// importing it will say what is wrong.
func (r *reader) readModule() {
	if !MayHaveExamples(r.File.Value) {
		return
	}
	text := source.WithUnixLines(r.File)
	tree, fault := python.Parse(text.Value, 0)
	if fault != nil {
		if at := promptLine().FindStringIndex(text.Value); at != nil {
			r.addDocstring(text.Slice(at[0], nextLine(text.Value, at[0])), &Docstring{})
		}
		return
	}
	defer tree.Release()
	walkDefinitions(tree, tree.Body, "", false, func(node *python.Node, name string, inFunction bool) {
		switch node.Kind {
		case python.Assign:
			// A docstring that is copied has no prompt here, so the statement stands for it.
			target, assigned := strings.CutSuffix(tree.Text(node.First), ".__doc__")
			if assigned && !inFunction && strings.HasSuffix(tree.Text(node.Last()), ".__doc__") {
				r.addExamples(text.Slice(int(node.Start), int(node.End)), &Docstring{Name: strings.TrimPrefix(name+"."+target, "."), Copied: true})
			}
		case python.String:
			if (isDocstring(node) || !inFunction) && strings.Contains(tree.Text(node), ">>>") {
				content, docstring := docstringOf(text, node)
				docstring.Name = name
				if !isDocstring(node) {
					docstring.Name = strings.TrimPrefix(name+".<string>", ".")
				}
				r.addDocstring(content, docstring)
			}
		}
	})
}

// walkDefinitions visits each node with the dotted name of the definition that it is, or is in.
func walkDefinitions(tree *python.Module, node *python.Node, name string, inFunction bool, visit func(*python.Node, string, bool)) {
	if node.Kind == python.FunctionDef || node.Kind == python.ClassDef {
		name = strings.TrimPrefix(name+"."+tree.Text(node.Child(python.Name)), ".")
		inFunction = node.Kind == python.FunctionDef
	}
	visit(node, name, inFunction)
	for child := range node.Children() {
		walkDefinitions(tree, child, name, inFunction, visit)
	}
}

func isDocstring(node *python.Node) bool {
	return node.Kind == python.String && node.Parent.Kind == python.Block && node.Parent.First == node
}

// docstringOf returns the value of a string literal.
func docstringOf(text *source.Text, node *python.Node) (*source.Text, *Docstring) {
	start, end := int(node.Start), int(node.End)
	var content source.Builder
	docstring := &Docstring{}
	pyvalue.Pieces(text.Value[start:end], func(piece pyvalue.Piece) {
		docstring.Quotes, docstring.Raw = piece.Quotes, piece.Raw
		if at := start + piece.Offset; strings.HasPrefix(text.Value[at:], piece.Value) {
			content.Copy(text, at, at+len(piece.Value))
		} else {
			content.Replace(text, at, piece.Value)
		}
	})
	return content.Text(), docstring
}

// addDocstring adds a string's examples as one block, from its first prompt to its last output.
func (r *reader) addDocstring(content *source.Text, docstring *Docstring) {
	prompts := promptLine().FindAllStringIndex(content.Value, -1)
	if prompts == nil {
		return
	}
	start, end := prompts[0][0], prompts[len(prompts)-1][0]
	for end < len(content.Value) && !isBlank(content.Value[end:nextLine(content.Value, end)]) {
		end = nextLine(content.Value, end)
	}
	r.addExamples(content.Slice(start, end), docstring)
}

func (r *reader) addExamples(code *source.Text, docstring *Docstring) {
	r.Format = Module
	r.add(newBlock(Block{
		Code: code, Start: code.Slice(indentOf(code.Value), len(code.Value)), Language: PyCon, Docstring: docstring, Markers: Markers{Fresh: true},
	}))
}

// MayHaveExamples tells quickly that most files have none.
func MayHaveExamples(content string) bool {
	return strings.Contains(content, ">>>") || strings.Contains(content, ".__doc__ = ")
}

// UnrunDocstrings counts the examples of a module that this command does not run.
func (d *Document) UnrunDocstrings() (unrun []diag.Unchecked) {
	for _, block := range d.Docstrings {
		if !block.Docstring.Copied {
			unrun = append(unrun, diag.UncheckedAt(block.Location(), "docstring", "its examples run only under --docstrings"))
		}
	}
	return unrun
}
