package notebook

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"nbcheck/internal/diag"
	"nbcheck/internal/docsbuild"
	"nbcheck/internal/lazy"
	"nbcheck/internal/markdown"
	"nbcheck/internal/plainjson"
	"nbcheck/internal/site/settings"
	"nbcheck/internal/source"
)

// This file turns what a docs build would do with a document into its markers and settings.

// buildState is what the reader has learnt of the build so far.
type buildState struct {
	quartoMatter map[string]any
	jupytext     gjson.Result
	databricks   bool

	// Once a block has done what nbcheck cannot follow, these go to every block below it.
	unverifiable string // as in Block
	unseen       string // why code that is not read may have bound names by now
}

var buildKeys = sync.OnceValue(func() []string { return docsbuild.Keys(docsbuild.Metadata) })

// planBuild adds a document's metadata to the settings around it, which hold only for a notebook.
func (r *reader) planBuild(metadata map[string]any, shared *Markers) {
	var sources []docsbuild.Source
	if r.Executed && r.options.Builds != nil {
		sources = r.options.Builds(r.Path)
	}
	name := "its front matter"
	if !r.Format.Fenced {
		name = "its metadata"
	}
	r.Build = docsbuild.For(r.Path, append(sources,
		docsbuild.Source{Kind: docsbuild.Metadata, Name: name, Values: metadata},
		docsbuild.Source{Kind: docsbuild.QuartoPage, Name: "its front matter", Values: r.quartoMatter}))

	plan := &r.Build
	shared.MayRaise = plan.MayRaise
	if plan.NoEval != "" {
		shared.NoRun, shared.SkipReason = true, plan.NoEval
	}
	r.Kernel = cmp.Or(plan.Kernel, r.Kernel, plan.DefaultKernel)
	r.Settings.Timeout = cmp.Or(plan.Timeout, r.Settings.Timeout)
	r.unverifiable = plan.Unverifiable
	if plan.ImportsFrom != "" {
		r.addPrologue(Python, "__import__('sys').path.insert(0, __import__('os').path.abspath("+plainjson.Quote(plan.ImportsFrom)+"))")
	}
	if plan.InTemp {
		r.addPrologue(Python, "__import__('os').chdir(__import__('tempfile').mkdtemp())")
		r.addPrologue(R, "setwd(tempdir())")
		r.addPrologue(Julia, "cd(mktempdir())")
	}
}

func (r *reader) addPrologue(language Language, code string) {
	if r.Prologues == nil {
		r.Prologues = map[Language]string{}
	}
	r.Prologues[language] += code + "\n"
}

// skipFor keeps a cell from running if a tag or an option of its is among the build's words for that.
func (m *Markers) skipFor(skips []docsbuild.Skip, word string) {
	for _, skip := range skips {
		if skip.Word == word {
			m.NoRun, m.SkipReason = true, skip.Reason
		}
	}
}

// applyBuild keeps what the build does not run from running, unless the settings say `run`.
func (r *reader) applyBuild() {
	format := r.jupytext.Get("text_representation.format_name").Str
	r.CanPair = (r.Executed || r.PairedFormats != "" || r.options.Paired) && !r.IsUnreadable() &&
		r.Format.Visibility == InOrder && (r.Format.JSON || format != "sphinx" && format != "pandoc")

	reason := r.Build.NoRun()
	if reason == "" || r.Settings.Run {
		for _, setting := range r.Build.Unfollowed {
			if r.Executed && len(r.Blocks) > 0 {
				r.countUnchecked(diag.FileStart(r.Path), "document", setting)
			}
		}
		return
	}
	for _, block := range r.Blocks {
		block.Markers.NoRun, block.Markers.SkipReason = true, cmp.Or(block.Markers.SkipReason, reason)
	}
}

// loseTrack notes something at a place after which the build has names and files that nbcheck lacks.
func (r *reader) loseTrack(at diag.Location, what string) {
	r.unverifiable, r.unseen = "nbcheck does not follow "+what, "after "+what
	r.countUnchecked(at, "block", r.unverifiable)
}

// readFirstCell takes the front matter that Quarto and nbdev look for in a notebook's first Markdown
// or raw cell.
func (r *reader) readFirstCell(text *source.Text) {
	if strings.HasPrefix(text.Value, "---") {
		r.quartoMatter = settings.Map(r.quartoMatter).Merged(markdown.FrontMatter(text.Value, nil))
	} else if strings.HasPrefix(text.Value, "# ") && strings.Contains(text.Value, "\n- ") { // nbdev's, as a list under the title
		r.quartoMatter = map[string]any{}
		for _, item := range listedSetting().FindAllStringSubmatch(text.Value, -1) {
			r.quartoMatter[item[1]] = item[2]
		}
	}
}

var listedSetting = lazy.Regexp(`(?m)^- +(skip_exec|eval): +(\w+) *$`)

// commentedCells returns the cells within an HTML comment, which Quarto and knitr run all the same.
func (p *pageReader) commentedCells(comment markdown.Comment) (parts []pagePart) {
	if !p.hasChunks() || !strings.Contains(comment.Text.Value, "\n```{") {
		return nil
	}
	for _, fence := range markdown.ParseCell(comment.Text).Fences {
		if in := p.parseInfo(fence.Info); in.executable {
			fence.Span = comment.Span
			parts = append(parts, pagePart{comment.Span.Start, func() { p.readFence(&fence, in) }})
		}
	}
	return parts
}

// addExpression adds the code that a build evaluates within prose, if one of its kernels takes it.
func (r *reader) addExpression(e markdown.Expression, languages []Language, cell int) {
	language := cmp.Or(Language(e.Language), r.Language)
	if !slices.Contains(languages, language) {
		return
	}
	e.Code.Cell = cell
	// Allowing errors is for cells: one in an expression stops the build all the same.
	markers := Markers{NoRun: r.Build.NoEval != "", SkipReason: r.Build.NoEval}
	r.add(newBlock(Block{Code: e.Code, Start: e.Code, Language: language, Cell: cell, IPython: true, Inline: true, executable: true, Markers: markers}))
}

// addProse adds a notebook's Markdown cell, and the expressions in it.
func (r *reader) addProse(text *source.Text) {
	r.Prose = append(r.Prose, text)
	if strings.Contains(text.Value, "{eval}`") || strings.Contains(text.Value, "`{"+string(r.Language)+"}") {
		for _, expression := range markdown.ParseCell(text).Expressions {
			r.addExpression(expression, []Language{r.Language}, text.Cell)
		}
	}
}
