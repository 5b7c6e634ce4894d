package notebook

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/docsbuild"
	"nbcheck/internal/markdown"
	"nbcheck/internal/source"
)

// This file tells whether a page is a notebook, and which of its fences the build runs as cells.

// cellState is what a page's cells depend on.
type cellState struct {
	isNotebook   bool       // only its cells run, and other Python is an illustration
	hasExec      bool       // markdown-exec runs some of its fences
	kernels      []Language // the languages in which the build runs cells
	topLevelOnly bool       // as MyST-NB and jupytext read a page
	byJupytext   bool       // R Markdown that jupytext wrote
}

// isJupytextPage reports whether a page's front matter makes it a notebook in jupytext's Markdown.
func isJupytextPage(content string) bool {
	if !strings.Contains(content, "\njupyter:") {
		return false
	}
	_, isMapping := markdown.FrontMatter(content, nil)["jupyter"].(map[string]any)
	return isMapping
}

func (d *Document) isRMarkdown() bool {
	return slices.Contains(rMarkdownExtensions, strings.ToLower(filepath.Ext(d.Path)))
}

// hasChunks reports whether the page writes its cells as ```{language}, as Quarto and R Markdown do.
func (d *Document) hasChunks() bool { return d.isQuarto() || d.isRMarkdown() }

// readCellSettings reads the front matter, and finds the cells among the fences.
func (p *pageReader) readCellSettings(infos []info) {
	matter := p.Page.FrontMatter
	jupyter, hasJupyter := matter["jupyter"].(map[string]any)
	isMyST := matter["jupytext"] != nil || matter["file_format"] == "mystnb"
	hasCodeCell := slices.ContainsFunc(infos, func(in info) bool { return in.directive == "code-cell" })
	isJupytext := (hasJupyter || p.options.Paired) && !p.hasChunks() && p.Format.Fenced && !hasCodeCell
	if p.hasChunks() {
		p.quartoMatter, p.byJupytext = matter, p.isRMarkdown() && (hasJupyter || p.options.Paired)
	}
	if isJupytext {
		p.findJupytextCells(infos)
	}
	for i, fence := range p.Page.Fences {
		if p.byJupytext && inactiveChunk().MatchString(fence.Info) {
			infos[i].executable = false
		}
	}
	lacksKernel := matter["kernelspec"] == nil && hasCodeCell
	p.Executed = (matter["kernelspec"] != nil || isMyST || lacksKernel && p.inMySTProject() || isJupytext || p.hasChunks()) &&
		slices.ContainsFunc(infos, func(in info) bool { return in.executable })
	p.isNotebook = p.Executed || isJupytext || p.byJupytext

	metadata := matter
	if hasJupyter {
		metadata = maps.Clone(jupyter)
		maps.Copy(metadata, matter)
	}
	p.shared = p.readFrontMatter(metadata, p.Page.Text.Slice(0, p.Page.Body))
	p.topLevelOnly = isMyST && !p.Build.AnyNested
	p.guessKernelLanguage(infos)
	p.kernels = []Language{p.Language}
	if p.hasChunks() {
		p.findKernels(infos)
		p.readParams()
	}
	if lacksKernel && p.Build.AnyNested {
		p.Build.Unfollowed = append(p.Build.Unfollowed, "mystmd refuses to run it, as its front matter has no `kernelspec`")
	}
	p.hasExec = p.noteExec(infos)
}

func (p *pageReader) inMySTProject() bool {
	return p.options.Builds != nil && slices.ContainsFunc(p.options.Builds(p.Path), func(s docsbuild.Source) bool { return s.Kind == docsbuild.MySTProject })
}

// guessKernelLanguage goes by the names on a MyST page's cells, where its kernel's own name says nothing.
func (p *pageReader) guessKernelLanguage(infos []info) {
	kernelspec, _ := p.Page.FrontMatter["kernelspec"].(map[string]any)
	first := slices.IndexFunc(infos, func(in info) bool { return in.directive == "code-cell" })
	if p.Kernel == "" || p.Language != Python || strings.Contains(p.Kernel, "python") || kernelspec["language"] != nil || first < 0 {
		return
	}
	if name := infos[first].language; name != "" {
		p.Language = kernelLanguage("", string(cmp.Or(p.languageNamed(name).Input(), Language(name))), "")
	}
}

// findKernels follows Quarto: a page that names a Jupyter kernel has only that, and knitr runs every language.
func (p *pageReader) findKernels(infos []info) {
	var written []Language
	for _, in := range infos {
		language := cmp.Or(p.languageNamed(in.language), Language(in.language))
		if in.executable && language.row().hasKernel && !slices.Contains(written, language) {
			written = append(written, language)
		}
	}
	if len(written) > 0 && !slices.Contains(written, p.Language) {
		p.Kernel, p.Language = "", written[0] // its name says nothing of these cells
	}
	p.kernels = []Language{p.Language}
	if p.Page.FrontMatter["jupyter"] == nil || p.isRMarkdown() {
		p.kernels = append(p.kernels, written...)
	}
	if p.isRMarkdown() && !p.byJupytext {
		p.kernels = append(p.kernels, R)
	}
}

// readCell reads a cell's options, and marks it if the build does not run it where it stands.
func (p *pageReader) readCell(block *Block, fence *markdown.Fence, in info) {
	if in.jupytext == nil && in.directive == "" {
		p.readChunkOptions(&block.Markers, fence.Info, block.Start)
	}
	p.readQuartoOptions(block)
	if in.jupytext != nil {
		p.readJupytextCell(block, in.jupytext)
	} else if p.hasChunks() {
		p.readChunk(block)
	}
	m := &block.Markers
	file, _ := p.Page.Text.Origin(fence.Span.Start)
	switch {
	case in.directive == "code-cell" && p.topLevelOnly && (fence.Nested || file.Path() != p.Path):
		m.NoRun, m.SkipReason = true, "MyST-NB runs only the cells at a page's top level"
		block.Session, block.UncheckedNames = unrunSession, "in a cell that the build does not run"
	case p.hasChunks() && block.Language.row().hasKernel && !slices.Contains(p.kernels, block.Language):
		m.NoRun, m.SkipReason = true, "`jupyter` in its front matter gives the page a kernel for "+string(p.Language)
	}
	p.noteReticulate(block.Code.Value, block.Language)
}

// unrunSession keeps what the build never binds from the blocks that it runs.
const unrunSession = "\x00"

// expressionParts returns the code within the prose of a page that is a notebook.
func (p *pageReader) expressionParts() (parts []pagePart) {
	if !p.isNotebook || !p.Format.Fenced {
		return nil
	}
	for _, expression := range p.Page.Expressions {
		parts = append(parts, pagePart{expression.Start, func() {
			before := len(p.Blocks)
			p.noteReticulate(expression.Code.Value, Language(expression.Language))
			p.addExpression(expression, p.kernels, 0)
			for _, block := range p.Blocks[before:] {
				p.markUncheckedNames(block, expression.Start)
			}
		}})
	}
	return parts
}

// withCellMagic returns code below the magic that hands it to another language.
func withCellMagic(code, at *source.Text, language, arguments string) *source.Text {
	return written(at, strings.TrimSpace("%%"+language+" "+arguments)+"\n", code)
}
