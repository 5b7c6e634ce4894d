package notebook

// This file reads IPython's `ipython` directive for Sphinx. The build runs each of its inputs as a
// cell, and goes on after one that may raise, so each is a block here.

import (
	"fmt"
	"path/filepath"
	"strings"

	"nbcheck/internal/disk"
	"nbcheck/internal/lazy"
	"nbcheck/internal/markdown/scan"
	"nbcheck/internal/python"
	"nbcheck/internal/pyvalue"
	"nbcheck/internal/rst"
	"nbcheck/internal/source"
)

const (
	ipythonExtension = "IPython.sphinxext.ipython_directive"
	// afterConf makes a kernel like the build's own process, with the module that nbcheck lends it.
	afterConf = "__import__('nbcheck_conf').start_shell(%q, get_ipython())"
)

var (
	// pseudoDecorator matches a line that gives one of the directive's options to the next input.
	pseudoDecorator = lazy.Regexp(`(?m)^ *@(suppress|verbatim|savefig|doctest)\b`)
	inputPrompt     = lazy.Regexp(`^In \[\d+\]: ?`)
	furtherPrompt   = lazy.Regexp(`^ +\.{3,}: ?`)
)

// ipythonInput is one statement, or the code after one prompt.
type ipythonInput struct {
	code   source.Builder
	option string // of its pseudo-decorator
}

func (p *pageReader) readIPython(n *rst.Node) {
	inputs := ipythonInputs(n.Content, strings.Contains(n.Argument.Value(), "python"))
	if inputs == nil {
		p.uncheckedCode(n, "it has no `In [1]:` prompt, nor the argument `python`")
		return
	}
	p.planIPython()
	markers := p.next
	markers.MayRaise = markers.MayRaise || n.Has("okexcept")
	for _, input := range inputs {
		code := input.code.Text()
		block := newBlock(Block{Code: code, Start: code, Language: Python, Written: "ipython", IPython: true, Markers: markers})
		switch {
		case n.Has("verbatim") || input.option == "verbatim":
			p.onlyShown(block, "the build shows it verbatim")
		case !p.Sphinx.Uses(ipythonExtension) || p.options.Excluded:
			p.onlyShown(block, "no Sphinx build with IPython's extension runs it")
		default:
			block.executable = true
		}
		if n.Has("doctest") || input.option == "doctest" {
			p.countUnchecked(block.Location(), "output", "the `ipython` directive's `doctest` is not compared")
		}
		p.addNodeBlock(block)
		markers.Fresh = false
	}
}

// planIPython gives the page the names that the build binds first, and the folder of its Makefile.
func (p *pageReader) planIPython() {
	setting := p.Sphinx.Setting("ipython_execlines")
	firstLines, known := setting.Strings()
	if setting.Kind == pyvalue.Unset {
		firstLines = []string{"import numpy as np", "import matplotlib.pyplot as plt"}
	}
	p.addPreamble("ipython_execlines", strings.Join(firstLines, "\n"), known)
	if p.Sphinx.Uses(ipythonExtension) && p.Prologues[Python] == "" {
		p.Build.Dir = strings.TrimSuffix(filepath.Dir(p.Sphinx.Conf), string(filepath.Separator)+"source")
		p.addPrologue(Python, fmt.Sprintf(afterConf, disk.Rel(p.Build.Dir, p.Sphinx.Conf)))
	}
}

// ipythonInputs splits plain Python into statements, and a transcript into the code after its prompts.
func ipythonInputs(content *source.Text, isPlain bool) (inputs []*ipythonInput) {
	var starts map[int]bool
	if isPlain {
		starts = statementLines(content.Value)
	}
	var open *ipythonInput
	option := ""
	for at, line := range lines(content.Value, whole(content.Value)) {
		if decorator := pseudoDecorator().FindStringSubmatch(line); decorator != nil {
			option = decorator[1]
			continue
		}
		prompt := inputPrompt().FindString(line)
		switch {
		case starts[at], !isPlain && prompt != "":
			open = &ipythonInput{option: option}
			inputs, option = append(inputs, open), ""
		case !isPlain:
			prompt = furtherPrompt().FindString(line)
			if prompt == "" {
				open = nil
			}
		}
		if open != nil {
			open.code.Copy(content, at+len(prompt), nextLine(content.Value, at))
		}
	}
	return inputs
}

// statementLines returns where each line starts that begins an outermost statement. Code that does not
// parse is one statement, from its first line that is no pseudo-decorator.
func statementLines(code string) map[int]bool {
	code = pseudoDecorator().ReplaceAllStringFunc(code, func(line string) string { return strings.Replace(line, "@", "#", 1) })
	tree, fault := python.Parse(code, python.IPython|python.TopLevelAwait)
	if fault != nil {
		for at, line := range lines(code, whole(code)) {
			if !strings.HasPrefix(line, "#") {
				return map[int]bool{at: true}
			}
		}
		return nil
	}
	defer tree.Release()
	starts := map[int]bool{}
	for statement := range tree.Body.Children() {
		starts[scan.LineStart(code, int(statement.Start))] = true
	}
	return starts
}
