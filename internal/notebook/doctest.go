package notebook

import (
	"cmp"
	"slices"
	"strings"

	"nbcheck/internal/config"
	"nbcheck/internal/rst"
)

// This file reads the directives of sphinx.ext.doctest and of pytest-doctestplus.

// TestKind says what part a block plays in Sphinx's tests.
type TestKind uint8

// The kinds.
const (
	Doctest     TestKind = iota // a transcript
	TestCode                    // code, whose output a testoutput may give
	TestSetup                   // runs before the tests of its groups, wherever it stands
	TestCleanup                 // and after them
)

// Test is what a doctest directive says of its block. A bare transcript has one too.
type Test struct {
	Kind TestKind
	// Directed says that a directive asks for it. Many projects list the extension, and never run
	// their bare transcripts.
	Directed  bool
	Groups    []string // "*" stands for all of the page's
	SkipIf    string   // a Python expression
	PyVersion string   // a specifier of versions, such as ">= 3.12"
	Flags     []string // such as "+ELLIPSIS"
	Modules   []string // the requirements without which doctestplus skips it
	// Outputs are the testoutputs of a testcode. Of several, the conditions are to leave one.
	Outputs []TestOutput
}

// TestOutput is what a testcode should print.
type TestOutput struct {
	*Expected
	Flags  []string
	SkipIf string
}

const defaultGroup = "default"

var testKinds = map[string]TestKind{
	"doctest": Doctest, "testcode": TestCode, "testsetup": TestSetup, "testcleanup": TestCleanup,
	"doctest-skip": Doctest, "doctest-requires": Doctest, "doctest-remote-data": Doctest,
}

func isTestDirective(name string) bool {
	_, isTest := testKinds[name]
	return isTest || name == "testoutput" || name == "doctest-requires-all"
}

func splitList(text string) []string { return strings.Fields(strings.ReplaceAll(text, ",", " ")) }

func testOf(n *rst.Node) *Test {
	test := &Test{Kind: testKinds[n.Name], Directed: true}
	for group := range strings.SplitSeq(cmp.Or(n.Argument.Value(), defaultGroup), ",") {
		test.Groups = append(test.Groups, strings.TrimSpace(group))
	}
	options, _ := n.Option("options")
	test.Flags = splitList(options)
	test.SkipIf, _ = n.Option("skipif")
	test.PyVersion, _ = n.Option("pyversion")
	return test
}

func (p *pageReader) readTestDirective(n *rst.Node) {
	test := testOf(n)
	switch {
	case n.Name == "doctest-requires-all":
		p.modules = splitList(n.Argument.Value())
		return
	case n.Name == "testoutput":
		p.readTestOutput(n, test)
		return
	case n.Content == nil:
		return
	}
	block := p.nodeBlock(n, Python)
	block.Test = test
	m := &block.Markers
	m.Hidden = test.Kind == TestSetup || test.Kind == TestCleanup
	// To doctestplus, set-up code is a hidden transcript, which runs where it stands.
	if test.Kind == Doctest || m.Hidden && startsTranscript(block.Code.Value) {
		block.Language, test.Kind = PyCon, Doctest
	}
	if strings.HasPrefix(n.Name, "doctest-") { // whose argument is no group
		test.Groups = []string{defaultGroup}
	}
	switch argument := n.Argument.Value(); n.Name {
	case "doctest-skip":
		if argument != "win32" {
			m.Skip, m.SkipReason = true, cmp.Or(m.SkipReason, "marked doctest-skip")
		}
	case "doctest-requires":
		test.Modules = splitList(argument)
	case "doctest-remote-data":
		m.Labels = append(slices.Clip(m.Labels), config.NetworkMarker)
	}
	if test.Kind == TestSetup {
		p.Preamble = append(p.Preamble, block.Code.Value)
	}
	p.addNodeBlock(block)
}

// readTestOutput gives an output to the latest test of each of its groups, if that is a testcode.
func (p *pageReader) readTestOutput(n *rst.Node, output *Test) {
	expected := &Expected{Text: n.Content, Prefix: n.Prefix}
	if n.Content == nil {
		expected.Text = n.At.In.Slice(n.At.End, n.At.End)
	}
	for _, group := range output.Groups {
		block := cmp.Or(p.latestTest[group], p.latestTest["*"])
		if block == nil || block.Test.Kind != TestCode || slices.ContainsFunc(block.Test.Outputs, func(o TestOutput) bool { return o.Expected == expected }) {
			continue
		}
		block.Test.Outputs = append(block.Test.Outputs, TestOutput{expected, output.Flags, output.SkipIf})
		block.Expected = cmp.Or(block.Expected, expected)
	}
}

// noteTest keeps the latest test of each group. One in "*" is the latest of all.
func (p *pageReader) noteTest(block *Block) {
	block.Test.Modules = append(block.Test.Modules, p.modules...)
	if block.Test.Kind != Doctest && block.Test.Kind != TestCode {
		return
	}
	if p.latestTest == nil || slices.Contains(block.Test.Groups, "*") {
		p.latestTest = map[string]*Block{}
	}
	for _, group := range block.Test.Groups {
		p.latestTest[group] = block
	}
}

// readBareTranscript reads a block that starts with ">>>", which Sphinx puts in a group that conf.py names.
func (p *pageReader) readBareTranscript(n *rst.Node) {
	setting := p.Sphinx.Setting("doctest_test_doctest_blocks")
	group, _ := setting.Str(defaultGroup)
	block := p.nodeBlock(n, PyCon)
	if tested, _ := setting.Truth(true); tested {
		block.Test = &Test{Groups: []string{group}}
	} else {
		p.onlyShown(block, "conf.py turns doctest_test_doctest_blocks off")
	}
	p.addNodeBlock(block)
}
