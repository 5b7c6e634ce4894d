package notebook

// This file reads the examples in a Python module's docstrings. Only running the module tells which
// strings doctest would find, so every string that has a prompt outside a function's code is a block.

import (
	"slices"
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

// LooseString ends the Name of a string that stands where no docstring does.
const LooseString = "<string>"

// promptLine matches what doctest takes for a prompt, though it then refuses one without a space.
var promptLine = lazy.Regexp(`(?m)^[ \t]*>>>`)

// markerLine matches a marker in the prose of a docstring, which may be reStructuredText or Markdown.
var markerLine = lazy.Regexp(`(?m)^[ \t]*(?:\.\. +nbcheck:([^:\n].*)|<!-- *nbcheck:(.*?)-->[ \t]*)$`)

// readModule reads an ordinary Python file. One that does not parse has examples all the same, and
// importing it will say what is wrong.
func (r *reader) readModule() {
	if !MayHaveExamples(r.File.Value) && !mayShowCode(r.File.Value) {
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
			target, assigned := strings.CutSuffix("."+tree.Text(node.First), ".__doc__")
			if assigned && !inFunction && strings.HasSuffix(tree.Text(node.Last()), ".__doc__") {
				r.addExamples(text.Slice(int(node.Start), int(node.End)), &Docstring{Name: strings.TrimPrefix(name+target, "."), Copied: true}, Markers{})
			}
		case python.String:
			if isDocstring(node) && mayShowCode(tree.Text(node)) {
				content, _ := docstringOf(text, node)
				r.addShownCode(content)
			}
			if (isDocstring(node) || !inFunction) && strings.Contains(tree.Text(node), ">>>") {
				content, docstring := docstringOf(text, node)
				docstring.Name = name
				if !isDocstring(node) {
					docstring.Name = strings.TrimPrefix(name+"."+LooseString, ".")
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
	var markers Markers
	for _, at := range markerLine().FindAllStringSubmatchIndex(content.Value, -1) {
		where := content.Slice(max(at[2], at[4]), max(at[3], at[5]))
		r.readBlockMarkers(&markers, where.Value, where)
	}
	r.addExamples(content.Slice(start, end), docstring, markers)
}

func (r *reader) addExamples(code *source.Text, docstring *Docstring, markers Markers) {
	r.Format, markers.Fresh = Module, true
	r.add(newBlock(Block{
		Code: code, Start: code.Slice(indentOf(code.Value), len(code.Value)), Language: PyCon, Docstring: docstring, Markers: markers,
	}))
}

// MayHaveExamples tells quickly that most files have none.
func MayHaveExamples(content string) bool {
	return strings.Contains(content, ">>>") || strings.Contains(content, "__doc__ = ")
}

const unrunDocstring = "its examples run only under --docstrings"

// UnrunDocstrings counts the examples of a module that this command does not run.
func (d *Document) UnrunDocstrings() (unrun []diag.Unchecked) {
	for _, block := range d.Docstrings {
		if !block.Docstring.Copied {
			unrun = append(unrun, diag.UncheckedAt(block.Location(), "docstring", unrunDocstring))
		}
	}
	return unrun
}

// WithoutBrought takes off that count the docstrings that autodoc has brought into a page.
func WithoutBrought(unchecked []diag.Unchecked, pages []*Document) []diag.Unchecked {
	brought := map[diag.Unchecked]bool{}
	for _, page := range pages {
		for _, block := range page.Blocks {
			if block.Docstring != nil {
				brought[diag.UncheckedAt(startOf(block.Code), "docstring", unrunDocstring)] = true
			}
		}
	}
	return slices.DeleteFunc(unchecked, func(entry diag.Unchecked) bool { return brought[entry] })
}
