package notebook

import (
	"cmp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"nbcheck/internal/lazy"
	"nbcheck/internal/site/settings"
	"nbcheck/internal/source"
)

// This file reads the options of Quarto's and R Markdown's cells, which knitr calls chunks.

var (
	// An option as R writes it, in a chunk's header or in a call that sets the defaults.
	chunkOption   = lazy.Regexp(`(?:^|[\s,(])([\w.]+)\s*=\s*(c\([^)]*\)|"[^"]*"|'[^']*'|[^\s,)}]+)`)
	chunkDefaults = lazy.Regexp(`(?m)^(?:knitr::)?opts_chunk\$set(\((?:[^()]|\([^()]*\))*\))`)
	chunkFolder   = lazy.Regexp(`(?m)^[^#\n]*opts_knit\$set\([^)]*root\.dir`)
	chunkHook     = lazy.Regexp(`(?m)^[^#\n]*\b(read_chunk|knit_child|knit_exit|opts_hooks\$set|knit_engines\$set)\(`)
	chunkCitation = lazy.Regexp(`(?m)^\s*<<[^<>\n]+>>\s*$`)
	inactiveChunk = lazy.Regexp(`\bactive=["'](?:Rmd)?["']`) // jupytext's raw cell
	quotedWord    = lazy.Regexp(`["']([^"']*)["']`)

	rSetsPython  = lazy.Regexp(`\bpy\$\w+ *(<-|=[^=])`)
	rReadsPython = lazy.Regexp(`\bpy\$|reticulate`)
	pythonReadsR = lazy.Regexp(`(?:^|[^\w.])r[.\[]`)
)

// readCellOption reads one option of a cell, which overrides its document's.
func (r *reader) readCellOption(m *Markers, name, value string, where *source.Text) {
	on, off := value == "T" || strings.EqualFold(value, "true"), value == "F" || strings.EqualFold(value, "false")
	if words := strings.Fields(name); len(words) > 0 {
		m.skipFor(r.Build.SkippedFlags, words[0])
	}
	switch name {
	case "error":
		m.MayRaise = on || m.MayRaise && !off
	case "eval":
		switch {
		case m.Skip:
		case on:
			m.NoRun, m.SkipReason = false, ""
		case off:
			m.NoRun, m.SkipReason = true, "eval: false"
		default:
			m.NoRun, m.SkipReason = true, "its `eval` is an expression, which nbcheck does not evaluate"
			r.unverifiable = cmp.Or(r.unverifiable, "nbcheck does not evaluate the `eval` of a cell above")
		}
	case "load", "file", "child", "code", "ref.label", "opts.label", "engine", "engine.path":
		r.loseTrack(where.Locate(0, 0), "a cell's `"+name+"`")
	}
}

// readChunkOptions reads options that are written as R's arguments.
func (r *reader) readChunkOptions(m *Markers, text string, where *source.Text) {
	if !strings.Contains(text, "=") {
		return
	}
	for _, option := range chunkOption().FindAllStringSubmatch(text, -1) {
		if option[1] != "tags" {
			r.readCellOption(m, option[1], strings.Trim(option[2], `"'`), where)
			continue
		}
		for _, tag := range quotedWord().FindAllStringSubmatch(option[2], -1) {
			r.readTag(m, tag[1], where)
		}
	}
}

// readChunk restores a cell's magics, and reads what its code tells knitr about the cells below it.
func (p *pageReader) readChunk(block *Block) {
	code := block.Code.Value
	if p.byJupytext && block.Language == Python {
		block.Code = withMagics(block.Code, whole(code), true)
	}
	if block.Language != R || block.Markers.NoRun {
		return
	}
	block.GoesOn = block.Markers.MayRaise && (p.Page.FrontMatter["jupyter"] == nil || p.isRMarkdown()) && !p.byJupytext
	for _, call := range chunkDefaults().FindAllStringSubmatch(code, -1) {
		p.readChunkOptions(&p.shared, call[1], block.Start)
	}
	if chunkFolder().MatchString(code) {
		p.loseTrack(block.Location(), "knitr's `root.dir`")
	}
	if call := chunkHook().FindStringSubmatch(code); call != nil {
		p.loseTrack(block.Location(), "knitr's `"+call[1]+"`")
	}
	if chunkCitation().MatchString(code) {
		p.loseTrack(block.Location(), "knitr's `<<label>>`")
	}
}

// readParams binds the `params` of the front matter: as a list in R, and as names under Quarto's engine for Julia.
func (p *pageReader) readParams() {
	var matter struct{ Params yaml.Node }
	if p.Page.FrontMatter["params"] == nil || yaml.Unmarshal([]byte(p.Page.Text.Value[:p.Page.Body]), &matter) != nil {
		return
	}
	inR := valueSyntaxes[R]
	inR.list, inR.asKnitr = "c(%s)", true // R's YAML makes a vector of a list
	p.addPrologue(R, "params <- list()")
	for pair := range slices.Chunk(matter.Params.Content, 2) {
		name, value := pair[0].Value, pair[len(pair)-1]
		if p.Page.FrontMatter["engine"] == "julia" {
			p.addPrologue(Julia, "const "+name+" = "+valueSyntaxes[Julia].write(value))
		}
		value = cmp.Or(settings.Child(value, "value"), value) // it may stand among the settings of an input
		p.addPrologue(R, "params["+inR.quote(name)+"] <- list("+inR.write(value)+")")
	}
}

// givesToR has the languages whose chunks knitr runs for what they leave to R: functions, data or files.
var givesToR = strings.Fields("rcpp cpp11 stan sql c fortran bash sh cat")

// noteOtherChunk notes such a chunk, which nbcheck does not run with the rest.
func (p *pageReader) noteOtherChunk(in info) {
	if in.executable && slices.Contains(p.kernels, R) && slices.Contains(givesToR, in.language) {
		p.unverifiable = cmp.Or(p.unverifiable, "nbcheck does not run the `{"+in.language+"}` cell above as knitr does")
	}
}

// noteReticulate notes code that takes a value from the page's other language.
func (p *pageReader) noteReticulate(code string, language Language) {
	if slices.Contains(p.kernels, R) && slices.Contains(p.kernels, Python) &&
		(language == R && rReadsPython().MatchString(code) || language == Python && pythonReadsR().MatchString(code)) {
		p.unverifiable = "nbcheck does not pass values between R and Python, as reticulate does"
	}
	if language == R && rSetsPython().MatchString(code) {
		p.unseen = cmp.Or(p.unseen, "an R cell above sets a Python variable")
	}
}
