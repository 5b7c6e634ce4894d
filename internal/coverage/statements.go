package coverage

import (
	"strings"

	"nbcheck/internal/notebook"
	"nbcheck/internal/python"
	"nbcheck/internal/source"
)

// statementLines returns the lines that coverage.py would count in a block that Python never compiled.
func statementLines(block *notebook.Block) map[int]bool {
	examples := []python.Example{{Code: block.Code.Value}}
	if block.Language.IsTranscript() {
		examples = python.Examples(block.Code.Value)
	}
	text, lines := source.File("", block.Code.Value), map[int]bool{}
	for _, example := range examples {
		count := func(offset int) {
			line, _ := text.LineAt(example.Offset + offset)
			lines[line] = false
		}
		module, err := python.Parse(example.Code, python.TopLevelAwait|python.IPython|python.Fragment)
		if err != nil {
			count(len(example.Code) - len(strings.TrimLeft(example.Code, " \t\r\n")))
			continue
		}
		eachStatement(module.Body, count)
		module.Release()
	}
	return lines
}

// eachStatement gives the offset of each statement and clause under a node that has code of its own.
func eachStatement(node *python.Node, count func(offset int)) {
	isBody := node.Kind == python.Block || node.Kind == python.Else || node.Kind == python.Finally
	isDefinition := node.Kind == python.FunctionDef || node.Kind == python.ClassDef
	for child := range node.Children() {
		switch kind := child.Kind; {
		case kind == python.Global, kind == python.Nonlocal, kind == python.String && isBody:
		case kind == python.Block, kind == python.Else, kind == python.Finally:
			eachStatement(child, count)
		case isBody, kind == python.Handler, kind == python.Case:
			count(int(child.Start))
			eachStatement(child, count)
		case node.Kind == python.If && child != node.First, isDefinition && (kind == python.Decorator || kind == python.Name):
			count(int(child.Start))
		}
	}
}
