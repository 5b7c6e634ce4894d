package notebook

// This file adds to a page the tests in the docstrings that autodoc writes into it. Sphinx runs those
// at the directive's place, in the page's groups, and not in their module's globals.

import (
	"slices"
	"strings"

	"nbcheck/internal/config"
	"nbcheck/internal/diag"
	"nbcheck/internal/python"
	"nbcheck/internal/rst"
	"nbcheck/internal/source"
)

// Definition is a module, a class, a function, or a variable that has a docstring below it.
type Definition struct {
	Name string // dotted, within the module
	Line int    // of that name; 0 for the module, and -1 for a variable

	// Group, if set, takes the place of the default one: the docstring has a generated page to itself.
	Group string

	text      *source.Text // of its docstring, if that may hold a test
	docstring *Docstring
}

// HasTests reports whether its docstring may hold any.
func (d Definition) HasTests() bool { return d.text != nil }

// Definitions lists those of a Python file, in its order.
func Definitions(file *source.Text) []Definition {
	text := source.WithUnixLines(file)
	tree, fault := python.Parse(text.Value, 0)
	if fault != nil {
		return nil
	}
	defer tree.Release()
	all := []Definition{{}}
	walkDefinitions(tree, tree.Body, "", false, func(node *python.Node, name string, inFunction bool) {
		mayTest := node.Kind == python.String && (strings.Contains(tree.Text(node), ">>>") || strings.Contains(tree.Text(node), ".. test"))
		variable := ""
		if mayTest && !inFunction {
			variable = assignedAbove(tree, node)
		}
		if variable != "" {
			name = strings.TrimPrefix(name+"."+variable, ".")
			all = append(all, Definition{Name: name, Line: -1})
		}
		latest := &all[len(all)-1]
		switch {
		case node.Kind == python.FunctionDef || node.Kind == python.ClassDef:
			line, _ := text.LineAt(int(node.Child(python.Name).Start))
			all = append(all, Definition{Name: name, Line: line})
		case mayTest && (isDocstring(node) || variable != "") && latest.Name == name:
			latest.text, latest.docstring = docstringOf(text, node)
			latest.docstring.Name = name
		}
	})
	return all
}

// assignedAbove returns the target of the assignment that a statement follows, if it follows one.
func assignedAbove(tree *python.Module, statement *python.Node) string {
	if statement.Parent.Kind != python.Block {
		return ""
	}
	for above := range statement.Parent.Children() {
		if above.Next == statement && (above.Kind == python.Assign || above.Kind == python.AnnAssign) {
			return tree.Text(above.First)
		}
	}
	return ""
}

// BringDocstrings adds the tests of the definitions that each of the page's directives documents.
func (d *Document) BringDocstrings(markers map[string]config.Marker, documented func(*rst.Node) []Definition) {
	at := map[diag.Location]int{}
	for i, block := range d.Blocks {
		at[startOf(block.Start)] = i
	}
	var blocks []*Block
	taken := 0
	for _, n := range d.RST.Nodes {
		if i, isBlock := at[startOf(n.At.Text())]; isBlock && i >= taken {
			blocks, taken = append(blocks, d.Blocks[taken:i+1]...), i+1
		}
		for _, definition := range documented(n) {
			blocks = append(blocks, d.testsOf(definition, markers)...)
		}
	}
	d.Blocks = append(blocks, d.Blocks[taken:]...)
}

func startOf(text *source.Text) diag.Location { return text.Locate(0, 0) }

func (d *Document) testsOf(definition Definition, markers map[string]config.Marker) []*Block {
	if !definition.HasTests() {
		return nil
	}
	part := &Document{Path: definition.text.Path(), Format: RST, Sphinx: d.Sphinx, Settings: d.Settings}
	p := &pageReader{reader: &reader{Document: part, options: Options{Markers: markers}}}
	for _, n := range rst.Parse(cleanDoc(definition.text), rst.Options{Sphinx: d.Sphinx}).Nodes {
		if n.Kind == rst.Doctest || n.Kind == rst.Comment || n.Kind == rst.Directive && isTestDirective(n.Name) {
			p.readNode(n)
		}
	}
	p.applySettings()
	for _, block := range part.Blocks {
		block.Docstring = definition.docstring
		if block.Test != nil && definition.Group != "" && slices.Contains(block.Test.Groups, defaultGroup) {
			block.Test.Groups = []string{definition.Group}
		}
	}
	return part.Blocks
}
