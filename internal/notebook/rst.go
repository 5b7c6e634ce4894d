package notebook

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"nbcheck/internal/markdown"
	"nbcheck/internal/rst"
	"nbcheck/internal/source"
)

// This file makes blocks of reStructuredText's nodes, whether they stand in an .rst page or come
// from a MyST page's directives.

// sphinxState is what a pageReader keeps for those nodes.
type sphinxState struct {
	latestTest map[string]*Block // by group
	modules    []string          // what doctestplus requires of every test below
	preambles  []string          // the settings of conf.py that are in Preamble
	titled     bool              // the page's first title has been read
}

func (r *reader) readRST() {
	if !r.isText() {
		return
	}
	r.setRST(rst.Parse(r.File, r.rstOptions()))
	if len(r.RST.Nodes) > maxCells {
		r.refuseCellCount()
		return
	}
	p, isChangelog := &pageReader{reader: r}, r.isProseOnly(r.Path) && !r.EveryPrompt
	for _, n := range r.RST.Nodes {
		switch {
		case !isChangelog:
			p.readNode(n)
		case n.Kind == rst.Literal, n.Kind == rst.Doctest, slices.Contains(codeDirectives, n.Name), isTestDirective(n.Name):
			r.countUnchecked(n.At.Locate(), "block", inChangelog)
		}
	}
	p.reportUnusedMarker()
	r.dropOldCode()
	r.refuseRSTConflict()
}

func (r *reader) rstOptions() rst.Options {
	return cmp.Or(r.options.Dialect, &markdown.Dialect{Project: r.options.Root}).RST()
}

func (r *reader) setRST(page *rst.Page) {
	r.RST, r.Sphinx = page, r.rstOptions().Sphinx
	r.Problems.Merge(page.Problems)
}

// refuseRSTConflict needs no care for examples: those are indented, and git's marks are not.
func (r *reader) refuseRSTConflict() {
	text := source.WithUnixLines(r.File)
	if region, found := findConflict(text.Value, 0); found {
		r.refuseConflict(text, region)
	}
}

// readSphinxFence reads a MyST directive that means what it does in reStructuredText, if that is
// what a fence holds. Plain code and cells follow Markdown's rules.
func (p *pageReader) readSphinxFence(fence *markdown.Fence, in info) bool {
	if len(fence.Nodes) == 0 || in.language != "eval-rst" && !holdsCode(fence.Nodes[0].Name) {
		return false
	}
	if fence.Span.Start > p.firstInclude() {
		p.unseen = afterInclude
	}
	for _, n := range fence.Nodes {
		p.readNode(n)
	}
	return true
}

func holdsCode(directive string) bool {
	return isTestDirective(directive) || slices.Contains([]string{"literalinclude", "plot", "jupyter-execute", "ipython"}, directive)
}

func (p *pageReader) readNode(n *rst.Node) {
	if n.Kind == rst.Section {
		p.readTitle()
		return
	}
	if file := n.At.Path(); file != p.Path && p.isProseOnly(file) {
		return
	}
	named := n.Kind != rst.Comment && n.Content != nil && p.isNamedOutput(shownLanguage(n))
	switch {
	case n.Kind == rst.Comment:
		p.readRSTComment(n)
	case named || p.output != nil && n.Content != nil && n.Name != "testoutput":
		p.expect(&Expected{Text: n.Content, Prefix: n.Prefix})
	case n.Kind == rst.Directive:
		p.readDirective(n)
	case n.Kind == rst.Doctest:
		p.readBareTranscript(n)
	case n.Kind == rst.Literal:
		p.readUnnamedCode(n)
	case p.EveryPrompt:
		p.readShown(n, string(PyCon))
	default:
		p.uncheckedCode(n, "a transcript needs a blank line above it to be shown as one")
	}
}

// readTitle takes `run` above a page's first title for the whole page.
func (p *pageReader) readTitle() {
	if !p.titled && p.next.Run && p.output == nil {
		p.Settings.Run = true
		p.next, p.waiting = p.shared, nil
	}
	p.titled = true
	p.reportUnusedMarker()
}

func (p *pageReader) readRSTComment(n *rst.Node) {
	rest, isMarker := cutMarkerPrefix(n.Content.Value)
	switch {
	case isMarker && strings.HasPrefix(strings.TrimSpace(rest), "{"): // what front matter is to Markdown
		var settings map[string]any
		if err := yaml.Unmarshal([]byte(rest), &settings); err != nil {
			p.badMarker(n.Content, "nbcheck", "the `nbcheck` settings cannot be read: %v", err)
			return
		}
		p.readFrontMatter(map[string]any{"nbcheck": settings}, n.Content)
	case n.Content.Value == "doctest-skip-all":
		p.skipping = "marked doctest-skip-all"
	case !isMarker && p.EveryPrompt && strings.Contains(n.Content.Value, ">>> "):
		block := p.nodeBlock(n, PyCon)
		block.Markers.Hidden = true
		p.addNodeBlock(block)
	default:
		p.readComment(n.Content, n.At.Text())
	}
}

var codeDirectives = []string{"code", "code-block", "sourcecode", "code-tab"}

// shownLanguage returns the language that a code directive names, if it is one and does.
func shownLanguage(n *rst.Node) string {
	if n.Kind != rst.Directive || !slices.Contains(codeDirectives, n.Name) {
		return ""
	}
	language, _, _ := strings.Cut(n.Argument.Value(), " ")
	return language
}

// lacksBlankLine reports whether a directive's code starts within its argument.
func (p *pageReader) lacksBlankLine(n *rst.Node) bool {
	hasPrompt := n.Cramped && !p.EveryPrompt // pytest runs it all the same
	followsLanguage := strings.Contains(shownLanguage(n), "\n")
	isAllArgument := n.Content == nil && n.Argument.End > n.At.End && (isTestDirective(n.Name) || slices.Contains(codeDirectives, n.Name))
	return hasPrompt || followsLanguage || isAllArgument
}

func (p *pageReader) readDirective(n *rst.Node) {
	switch language := shownLanguage(n); {
	case p.lacksBlankLine(n):
		p.uncheckedCode(n, "Sphinx takes its code for the directive's argument; put a blank line above it")
	case isTestDirective(n.Name):
		p.readTestDirective(n)
	case n.Name == "nbcheck":
		p.badMarker(n.At.Text(), "nbcheck", "with two colons this is a directive, which Sphinx does not know; write `.. nbcheck: MARKER`")
	case n.Name == "literalinclude" || n.Name == "include":
		p.readIncluded(n)
	case n.Content == nil:
	case p.EveryPrompt && rst.IsKnown(n.Name) && promptLine().MatchString(n.Content.Value):
		p.readShown(n, string(PyCon))
	case slices.Contains(codeDirectives, n.Name):
		if language == "" {
			p.readUnnamedCode(n)
		} else {
			p.readShown(n, language)
		}
	case n.Name == "plot":
		p.addSetting("plot_pre_code", "import numpy as np\nfrom matplotlib import pyplot as plt")
		p.readShown(n, string(Python))
	case n.Name == "jupyter-execute":
		p.readShown(n, "ipython")
	case n.Name == "ipython":
		p.readIPython(n)
	case !rst.IsKnown(n.Name) && !strings.Contains(n.Content.Value, "::") && !strings.Contains(n.Content.Value, ">>>") && mayBindNames(n.Content.Value):
		p.uncheckedCode(n, "an unknown directive holds it")
	}
}

// readShown reads code that no runner of Sphinx's takes, and returns its block if it has one.
func (p *pageReader) readShown(n *rst.Node, name string) *Block {
	name = strings.ToLower(name)
	language := p.languageNamed(name)
	if language == "" && (name == "default" || p.EveryPrompt) && strings.Contains(n.Content.Value, ">>>") {
		language = PyCon
	}
	if language == "" {
		p.reportOtherLanguage(info{language: name}, n.At.Text())
		p.addListing(info{language: name}, n.Content, n.At.Text())
		p.passFence()
		return nil
	}
	block := p.nodeBlock(n, language)
	block.Written, block.IPython = name, language == Python && strings.HasPrefix(name, "ipython")
	p.inspectCode(block)
	if language.row().engine != ShellEngine { // a shell block must opt in on any page
		p.onlyShown(block, "reStructuredText only shows this code; mark it `run`")
	}
	p.addNodeBlock(block)
	p.lastFence = block
	return block
}

// onlyShown keeps a block from running, unless its author or the project's runner asks for that.
func (p *pageReader) onlyShown(block *Block, reason string) {
	m := &block.Markers
	if !m.Run && !p.Settings.Run && (!p.EveryPrompt || block.Language != PyCon) {
		m.NoRun, m.SkipReason = true, cmp.Or(m.SkipReason, reason)
	}
}

// readIncluded reads the code that a directive takes from another file.
func (p *pageReader) readIncluded(n *rst.Node) {
	name, _ := n.Option("language")
	code, _ := n.Option("code")
	name = cmp.Or(name, code, strings.TrimPrefix(filepath.Ext(n.Path()), "."))
	switch {
	case n.Name == "include" && !n.Has("literal", "code"):
		if p.RST.Unchecked != "" {
			p.unseen = afterInclude
		}
	case n.Content == nil:
		p.unseen = afterInclude
		p.passFence()
	case n.Has("prepend", "append") || p.languageNamed(name) == Python && n.Has(rst.Clipping...) && breaksStatement(n.Content):
		p.uncheckedCode(n, "the lines that it includes are not whole statements")
	default:
		if block := p.readShown(n, name); block != nil && n.Has(rst.Clipping...) {
			block.UncheckedNames = "in a part of another file"
		}
	}
}

func (p *pageReader) uncheckedCode(n *rst.Node, reason string) {
	p.countUnchecked(n.At.Locate(), "block", reason)
	p.unseen, p.HasUnreadCode = cmp.Or(p.unseen, "after code that is not read"), true
	p.passFence()
}

func (p *pageReader) nodeBlock(n *rst.Node, language Language) *Block {
	return newBlock(Block{Code: n.Content, Start: n.At.Text(), Language: language, Written: string(language), Markers: p.next})
}

func (p *pageReader) addNodeBlock(block *Block) {
	if block.Language == PyCon && p.EveryPrompt && block.Test == nil {
		block.Test = &Test{Groups: []string{defaultGroup}}
	}
	if p.EveryPrompt && block.Code.Locate(0, 0).Path != p.Path && !block.Markers.Run && !p.Settings.Run {
		block.Markers.NoRun, block.Markers.SkipReason = true, "pytest does not follow includes"
	}
	if p.options.Excluded {
		block.UncheckedNames = "in a file that other pages include"
	}
	if block.Test != nil {
		p.addSetting("doctest_global_setup", "")
		p.noteTest(block)
		if p.EveryPrompt {
			block.UncheckedNames = "pytest's fixtures may bind it"
		} else if p.options.Excluded {
			p.onlyShown(block, "its page is left out by `exclude_patterns` or a like setting in conf.py")
		}
	}
	p.addBlock(block)
}

func (p *pageReader) addSetting(setting, fallback string) {
	code, known := p.Sphinx.Setting(setting).Str(fallback)
	p.addPreamble(setting, code, known)
}

// addPreamble adds, once, the code that a setting of conf.py has run before a page's own.
func (p *pageReader) addPreamble(setting, code string, known bool) {
	if slices.Contains(p.preambles, setting) {
		return
	}
	p.preambles, p.Preamble = append(p.preambles, setting), append(p.Preamble, code)
	if !known {
		p.unseen = cmp.Or(p.unseen, "conf.py computes "+setting)
	}
}

// MarkerComment spells a marker as the document's pages write it.
func (d *Document) MarkerComment(marker string) string {
	if d.Format == RST {
		return ".. nbcheck: " + marker
	}
	return "<!-- nbcheck: " + marker + " -->"
}
