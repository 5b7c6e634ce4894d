package notebook

import (
	"cmp"
	"strings"

	"nbcheck/internal/lazy"
	"nbcheck/internal/markdown"
	"nbcheck/internal/markdown/scan"
	"nbcheck/internal/source"
)

var rustEdition = lazy.Regexp(`\bedition\d{4}\b`)

// fenceBlock returns the block that a fence holds, with the markers of its info string and
// options added to the given ones. It returns nil for a fence that is not code.
func (p *pageReader) fenceBlock(fence *markdown.Fence, in info, markers Markers) *Block {
	opening := p.Page.Text.Slice(fence.Span.Start, scan.LineEnd(p.Page.Text.Value, fence.Span.Start))
	// The name on a MyST cell only chooses its colours, if the page has a kernel.
	if in.jupytext != nil || in.directive == "code-cell" && (in.language == "" || p.Kernel != "" && p.languageNamed(in.language) != p.Language) {
		in.language = string(p.Language)
	}
	language := p.languageNamed(in.language)
	if language == "" && p.EveryPrompt && promptLine().MatchString(fence.Code.Value) {
		language = PyCon
	}
	if language == "" && p.Format.Fenced && in.isCell() {
		language = Language(in.language)
	}
	if language == "" && p.Format.Fenced {
		p.reportOtherLanguage(in, opening)
		p.addListing(in, fence.Code, opening)
		return nil
	}
	if language.Checker() == DataChecker {
		p.addListing(in, fence.Code, opening) // its runner does not replace that check
	}
	if p.isNotebook && p.Format.Fenced && !in.executable && p.waiting == nil && language.Input() == Python {
		p.countUnchecked(opening.Locate(0, 0), "block", "a notebook shows a plain fence as prose")
		return nil
	}
	block := newBlock(Block{
		Code: fence.Code, Start: opening, Language: language, Written: in.language,
		IPython: in.executable || strings.HasPrefix(in.language, "ipython"), Markers: markers,
	})
	if p.Format == MarimoMarkdown && !p.readMarimoFence(block, in) {
		return nil
	}
	if in.directive != "" {
		p.readOptions(block, cutMySTOptions(block))
	}
	if in.executable {
		p.readCell(block, fence, in)
	}
	p.readInfoMarkers(&block.Markers, in, opening)
	if language == Rust {
		block.Edition = strings.TrimPrefix(rustEdition().FindString(fence.Info), "edition")
	}
	// Outside Quarto and notebooks, `{python}` only names a language.
	isCell := in.directive == "code-cell" || in.executable && (p.isNotebook || p.Page.Dialect.Flavor == markdown.Quarto)
	block.executable = isCell || in.isExec()
	block.IPython = block.IPython && (block.Language.row().hasKernel || block.Language == p.Language && language.row().engine == "")
	p.inspectCode(block)
	p.readExec(block, in)
	return block
}

// reportOtherLanguage speaks up for a fence that is not code to nbcheck, but seems meant to be.
func (p *pageReader) reportOtherLanguage(in info, opening *source.Text) {
	near := strings.HasPrefix(in.language, "p") && !strings.HasPrefix(in.language, "python")
	if near {
		_, near = nearMiss(in.language, []string{"python", "python3"})
	}
	if near {
		p.badMarker(opening, in.language, "unknown fence language `%s`; did you mean `python`?", in.language)
	}
}

func (r *reader) readInfoMarkers(m *Markers, in info, opening *source.Text) {
	isTitle := len(in.words) > 1 && 'A' <= in.words[0][0] && in.words[0][0] <= 'Z' // as Mintlify takes one
	for _, word := range in.words {
		if isTitle && !r.isMarker(word) && !strings.ContainsAny(word, "[:") {
			r.follow(fenceConventions, m, word, opening)
		} else if strings.HasPrefix(word, "ignore[") {
			r.readBlockMarkers(m, word, opening)
		} else if isLabel := in.executable && in.language == string(R); !isLabel || r.isMarker(word) {
			r.readWord(fenceConventions, m, word, opening)
		}
	}
	for _, class := range in.classes {
		r.follow(fenceConventions[:1], m, class, opening)
	}
	switch test := in.attributes["test"]; { // pytest-examples
	case strings.HasPrefix(test, "skip"):
		m.Skip, m.SkipReason = true, cmp.Or(strings.TrimLeft(test[len("skip"):], " -:"), `marked test="skip"`)
	case strings.HasPrefix(test, "xfail"):
		m.Raises = true
	default:
		r.reportNearMiss(test, []string{"skip", "xfail"}, opening)
	}
	for _, name := range [...]string{"eval", "error"} {
		if value := in.attributes[name]; !in.executable && strings.EqualFold(value, "true") != strings.EqualFold(value, "false") {
			r.readCellOption(m, name, value, opening)
		}
	}
}

const ipythonTranscript = "an IPython transcript"

var ipythonPrompt = lazy.Regexp(`^In ?\[[\d ]*\]:`)

// inspectCode notes what a fence's content shows it to be, whatever its language says.
func (p *pageReader) inspectCode(block *Block) {
	if p.Format == MarimoMarkdown {
		return
	}
	if code := block.Code; block.Language == Python && !block.IPython && indentOf(strings.TrimLeft(code.Value, "\n")) > 0 {
		block.Code = dedentAll(code, whole(code.Value)) // as sybil and pytest-examples do
	}
	first := strings.TrimSpace(block.Code.Value)
	if block.Language == Python && startsTranscript(block.Code.Value) {
		block.Language, block.IPython = PyCon, false
	}
	if block.Language == Python && strings.HasPrefix(first, "In") && ipythonPrompt().MatchString(first) {
		block.Markers.Skip, block.Markers.SkipReason = true, ipythonTranscript
	}
	block.Markers.Template = holdsTemplate(block.Code.Value, block.Language)
}

// startsTranscript reports whether the first line that is no comment has Python's prompt.
func startsTranscript(code string) bool {
	for line := range strings.Lines(code) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			return strings.HasPrefix(line, ">>>")
		}
	}
	return false
}
