package notebook

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"nbcheck/internal/diag"
	"nbcheck/internal/notebook/markdown"
	"nbcheck/internal/source"
)

// fenceBlock returns the block that a fence holds, with the markers of its info string and
// options added to the given ones. It returns nil for a fence that is not code.
func (p *pageReader) fenceBlock(fence *markdown.Fence, in info, markers Markers) *Block {
	opening := p.Page.Text.Slice(fence.Span.Start, endOfLine(p.Page.Text.Value, fence.Span.Start))
	if in.directive == "code-cell" {
		in.language = cmp.Or(in.language, string(p.Language))
	}
	block := &Block{
		Code: fence.Code, Start: opening, Language: p.languageNamed(in.language), Written: in.language,
		IPython: in.executable || strings.HasPrefix(in.language, "ipython"), Markers: markers,
	}
	if p.Format == MarimoMarkdown {
		if !p.readMarimoFence(block, in) {
			return nil
		}
	} else if block.Language == "" {
		p.reportOtherLanguage(in, opening)
		return nil
	}
	if in.directive != "" {
		p.readOptions(block, cutMySTOptions(block))
	}
	if in.executable {
		p.readOptions(block, quartoOptions(block.Code))
	}
	p.readInfoMarkers(&block.Markers, in, opening)
	block.IPython = block.IPython && block.Language == Python
	p.inspectCode(block)
	return block
}

// reportOtherLanguage speaks up for a fence that is not code to nbcheck, but seems meant to be.
func (p *pageReader) reportOtherLanguage(in info, opening *source.Text) {
	near := strings.HasPrefix(in.language, "p") && !strings.HasPrefix(in.language, "python")
	if near {
		_, near = nearMiss(in.language, []string{"python", "python3"})
	}
	switch {
	case near:
		p.badMarker(opening, in.language, "unknown fence language `%s`; did you mean `python`?", in.language)
	case in.directive == "code-cell", in.executable && (in.language == "r" || in.language == "julia"):
		p.countUnchecked("block", "a page's cells in this language are not read")
	}
}

func (r *reader) readInfoMarkers(m *Markers, in info, opening *source.Text) {
	for _, word := range in.words {
		if strings.HasPrefix(word, "ignore[") {
			r.readBlockMarkers(m, word, opening)
		} else {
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
	readQuartoOption(m, "eval", in.attributes["eval"])
	readQuartoOption(m, "error", in.attributes["error"])
}

// cellOptions is the options at the top of a MyST or Quarto cell.
type cellOptions struct {
	lines []string // as YAML
	where *source.Text
}

// cutMySTOptions takes `:name: value` lines, or YAML between `---` lines, off the top of a block.
func cutMySTOptions(block *Block) cellOptions {
	code := block.Code.Value
	var options cellOptions
	end, fenced := 0, strings.HasPrefix(code, "---")
	for at, line := range lines(code, whole(code)) {
		if !fenced && !strings.HasPrefix(strings.TrimLeft(line, " "), ":") {
			break
		}
		end = at + len(line)
		if fenced && at > 0 && strings.HasPrefix(line, "---") {
			break
		}
		if !fenced {
			line = strings.TrimLeft(line, " ")[1:]
		}
		options.lines = append(options.lines, line)
	}
	options.where = block.Code.Slice(0, end)
	block.Code = block.Code.Slice(end, len(code))
	return options
}

// quartoOptions reads the `#|` comments at the top of a block, which stay in its code.
func quartoOptions(code *source.Text) cellOptions {
	options := cellOptions{where: code}
	for line := range strings.Lines(code.Value) {
		option, found := strings.CutPrefix(strings.Replace(line, "# |", "#|", 1), "#|")
		if !found {
			break
		}
		options.lines = append(options.lines, strings.TrimPrefix(option, " "))
	}
	return options
}

// readOptions decodes only the options that it needs, since a caption need not be valid YAML.
func (r *reader) readOptions(block *Block, options cellOptions) {
	for i, line := range options.lines {
		switch name, value, _ := strings.Cut(line, ":"); name {
		case "eval", "error":
			value, _, _ = strings.Cut(value, "#")
			readQuartoOption(&block.Markers, name, strings.TrimSpace(value))
		case "disabled":
			block.disable(r.Format == MarimoMarkdown && strings.TrimSpace(value) == "true")
		case "load", "file":
			r.countUnchecked("block", "its code is loaded from another file")
		case "tags":
			rest := options.lines[i+1:]
			if end := slices.IndexFunc(rest, func(next string) bool { return next != "" && isNameByte(next[0]) }); end >= 0 {
				rest = rest[:end]
			}
			r.readOptionTags(block, value+strings.Join(rest, ""), options.where)
		}
	}
}

func (r *reader) readOptionTags(block *Block, value string, where *source.Text) {
	if plain := strings.TrimSpace(value); plain != "" && plain[0] != '[' && plain[0] != '-' {
		value = "[" + plain + "]"
	}
	var tags []string
	if err := yaml.Unmarshal([]byte(value), &tags); err != nil {
		r.badMarker(where, "tags", "the cell's tags cannot be read; write them as a list, such as `[raises-exception]`")
	}
	for _, tag := range tags {
		r.readTag(&block.Markers, tag, where)
	}
}

var ipythonPrompt = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^In \[[\d ]*\]:`) })

// inspectCode notes what a fence's content shows it to be, whatever its language says.
func (p *pageReader) inspectCode(block *Block) {
	if p.Format == MarimoMarkdown {
		return
	}
	first := strings.TrimSpace(block.Code.Value)
	if block.Language == Python && startsTranscript(block.Code.Value) {
		block.Language, block.IPython = PyCon, false
	}
	if block.Language == Python && strings.HasPrefix(first, "In [") && ipythonPrompt().MatchString(first) {
		block.Markers.Skip, block.Markers.SkipReason = true, "an IPython transcript"
		p.countUnchecked("block", "IPython transcripts are not read")
	}
	if holdsTemplate(block.Code.Value, block.Language) {
		block.Markers.Template = true
		if block.Language != Shell && block.Language != Console { // which no static check reads
			p.countUnchecked("block", "it holds template syntax")
		}
	}
}

// startsTranscript reports whether the first line that is no comment has Python's prompt.
func startsTranscript(code string) bool {
	for line := range strings.Lines(code) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			return strings.HasPrefix(line, ">>>")
		}
	}
	return false
}

var (
	// Jinja, Liquid, Hugo, mdBook, markdown-include, FastAPI's includes and an unexpanded snippet.
	templateTag = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\{%|\{\{([<%]|- )|(^|[^\w\]}])\{\{ +[\w.$][^{}\n]* \}\}|(?m:^\s*(\{!.*!\}|\{\*.*\*\}|-+8<-+.*)\s*$)`)
	})
	// In Python, these braces would be a set of sets. In Go they are an ordinary literal.
	tightTemplateTag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^[^!%\n]*\{\{ *[\w.][^{}\n]*\}\}`) })
)

// holdsTemplate reports whether code has a template's tags outside its strings and comments.
func holdsTemplate(code string, language Language) bool {
	if !slices.ContainsFunc([]string{"{{", "{%", "{!", "{*", "8<-"}, func(sign string) bool { return strings.Contains(code, sign) }) {
		return false
	}
	if language == PyCon {
		code, language = transcriptCode(code), Python
	}
	var bare strings.Builder
	rest := whole(code)
	for found := range literals(code, language) {
		bare.WriteString(code[rest.Start:found.Start])
		if bare.WriteString("_"); found.comment && strings.HasSuffix(code[:found.Start], "{{") {
			return true
		}
		rest = diag.Span{Start: found.End, End: len(code)}
	}
	bare.WriteString(code[rest.Start:])
	return templateTag().MatchString(bare.String()) || language == Python && tightTemplateTag().MatchString(bare.String())
}

// transcriptCode returns a transcript's input, or all of it if it has none.
func transcriptCode(transcript string) string {
	var code strings.Builder
	for line := range strings.Lines(transcript) {
		if line = strings.TrimLeft(line, " "); strings.HasPrefix(line, ">>>") || strings.HasPrefix(line, "...") {
			code.WriteString(line[len(">>>"):])
		}
	}
	return cmp.Or(code.String(), transcript)
}
