package notebook

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"nbcheck/internal/diag"
	"nbcheck/internal/lazy"
	"nbcheck/internal/markdown"
	"nbcheck/internal/source"
)

// pageReader goes through a page's fences, comments and tables in order.
type pageReader struct {
	*reader
	sphinxState
	cellState
	shared       Markers // from the front matter
	firstInclude func() int

	// What comments have asked of the blocks below them.
	next     Markers
	waiting  *source.Text // the nbcheck comment that needs a fence below it
	output   *source.Text // the comment that makes the next fence or table an expected output
	skipping string       // the reason, between sybil's `skip: start` and `skip: end`
	fresh    bool         // the next block starts a namespace
	clears   bool         // the one after it does
	sharing  bool         // phmdoctest's `share-names` is in force

	lends bool   // the latest Python that runs is there for the block after it
	group string // pytest-examples' name for the fences that share a namespace with the latest

	last      *Block // the block that an expected output would belong to
	lastFence *Block // the block of the latest fence, if that was one
	cell      int    // the number of the last marimo cell
	proseEnd  int    // where that cell ended
}

// pagePart is one thing on a page, and how to read it.
type pagePart struct {
	start int
	read  func()
}

func (r *reader) readPage() {
	if !r.isText() {
		return
	}
	r.Page = markdown.Parse(r.File, r.dialect())
	r.Problems.Merge(r.Page.Problems)
	page := r.Page
	r.RST, r.Sphinx = page.Sphinx, page.Dialect.Sphinx
	if len(page.Fences) > maxCells {
		r.refuseCellCount()
		return
	}
	p := &pageReader{reader: r, proseEnd: page.Body, firstInclude: sync.OnceValue(func() int { return firstInclude(page) })}
	infos := make([]info, len(page.Fences))
	for i, fence := range page.Fences {
		infos[i] = r.parseInfo(fence.Info)
	}
	defer r.refuseAnyConflict(page)
	p.readCellSettings(infos)
	p.next = p.shared
	if r.isProseOnly(r.Path) && !r.EveryPrompt {
		for _, fence := range page.Fences {
			r.countUnchecked(page.Text.Locate(fence.Span.Start, fence.Span.Start), "block", inChangelog)
		}
		return
	}
	if _, found := page.FrontMatter["marimo-version"]; found || slices.ContainsFunc(infos, func(in info) bool { return in.isMarimo() }) {
		r.Format = MarimoMarkdown
	}
	for _, part := range p.parts(infos) {
		part.read()
	}
	p.reportUnusedMarker()
	r.dropOldCode()
	if r.Format == MarimoMarkdown && p.cell == 0 && isBlank(page.Text.Value[page.Body:]) {
		r.reportNoCells()
	}
}

const inChangelog = "a changelog's code describes old versions"

// dropOldCode leaves a changelog only the transcripts that pytest runs.
func (r *reader) dropOldCode() {
	if !r.EveryPrompt || !r.isProseOnly(r.Path) {
		return
	}
	isOld := func(block *Block) bool {
		if !block.Language.IsTranscript() {
			r.countUnchecked(block.Location(), "block", inChangelog)
		}
		return !block.Language.IsTranscript()
	}
	r.Blocks, r.Listings = slices.DeleteFunc(r.Blocks, isOld), slices.DeleteFunc(r.Listings, isOld)
}

func (r *reader) isProseOnly(path string) bool {
	return r.options.ProseOnly != nil && r.options.ProseOnly(path)
}

// dialect returns the site's dialect, adjusted by what the file's extension says.
func (r *reader) dialect() *markdown.Dialect {
	dialect := markdown.Dialect{Project: r.options.Root}
	if r.options.Dialect != nil {
		dialect = *r.options.Dialect
	}
	switch extension := strings.ToLower(filepath.Ext(r.Path)); {
	case extension == ".mdx" && !dialect.MDX:
		dialect.MDX = true
	case r.hasChunks() && (dialect.Flavor == markdown.GitHub || r.isRMarkdown()):
		dialect.Flavor = markdown.Quarto
	case dialect.Plugins["mkdocs-jupyter"] != nil && isJupytextPage(r.File.Value):
		dialect.Flavor = markdown.GitHub // the plugin renders it, not MkDocs
	case dialect.Flavor == markdown.GitHub && (extension == ".myst" || isMyST(r.File.Value)):
		dialect.Flavor = markdown.MyST
	default:
		return r.options.Dialect
	}
	return &dialect
}

// mystName matches the name of a cell, or of a directive that holds tests. It starts with a fixed
// character, so a search skips most of a page.
var mystName = lazy.Regexp(`\{(?:code-cell|eval-rst|doctest|testcode|testsetup)\}`)

// isMyST reports whether a line opens a fence of such a name.
func isMyST(content string) bool {
	content = strings.TrimPrefix(content, source.ByteOrderMark)
	return slices.ContainsFunc(mystName().FindAllStringIndex(content, -1), func(at []int) bool {
		start := len(strings.TrimRight(content[:at[0]], "`:~"))
		return at[0]-start >= len("```") && (start == 0 || content[start-1] == '\n' || content[start-1] == '\r')
	})
}

func isShownAsConflict(block *Block) bool {
	const reach = 400 // bytes
	file, start := block.Code.Origin(0)
	return strings.Contains(strings.ToLower(file.Value[max(start-reach, 0):start]), "conflict")
}

// refuseAnyConflict refuses a page with a merge conflict. One within a fence may be an example,
// so it counts only in Python or Go that is checked, unless the text just above speaks of conflicts.
func (r *reader) refuseAnyConflict(page *markdown.Page) {
	r.applySettings()
	text := page.Text
	for region, found := findConflict(text.Value, 0); found; region, found = findConflict(text.Value, region.End) {
		if fence := page.FenceAt(region.Start); fence == nil || fence.Span.End < findLine(text.Value, region.Start, ">>>>>>> ") {
			r.refuseConflict(text, region)
			return
		}
	}
	for _, block := range r.Blocks {
		if block.IsExcused() || block.Language.Checker() == "" || block.Language.IsTranscript() {
			continue
		}
		if region, found := findConflict(block.Code.Value, 0); found && !isShownAsConflict(block) {
			r.refuseConflict(block.Code, region)
			return
		}
	}
}

func (p *pageReader) parts(infos []info) []pagePart {
	parts := p.expressionParts()
	inOrder := len(parts) == 0
	for i := range p.Page.Fences {
		parts = append(parts, pagePart{p.Page.Fences[i].Span.Start, func() { p.readFence(&p.Page.Fences[i], infos[i]) }})
	}
	if inOrder && len(p.Page.Comments) == 0 {
		return parts
	}
	for _, comment := range p.Page.Comments {
		parts = append(parts, pagePart{comment.Span.Start, func() { p.readComment(comment.Text, p.Page.Text.Slice(comment.Span.Start, comment.Span.End)) }})
		parts = append(parts, p.commentedCells(comment)...)
	}
	for _, table := range p.Page.Tables {
		parts = append(parts, pagePart{table.Span.Start, func() { p.readTable(table) }})
	}
	for _, heading := range p.Page.Headings {
		parts = append(parts, pagePart{heading.Span.Start, p.reportUnusedMarker})
	}
	slices.SortStableFunc(parts, func(a, b pagePart) int { return cmp.Compare(a.start, b.start) })
	return parts
}

// isNamedOutput moves on to the next fence. One named `output` needs no marker, if the fence before
// it is a block that could print it.
func (p *pageReader) isNamedOutput(language string) bool {
	before := p.lastFence
	p.lastFence = nil
	return language == "output" && p.Format.Fenced && before != nil && before == p.last && before.Expected == nil
}

func (p *pageReader) readFence(fence *markdown.Fence, in info) {
	if p.isNamedOutput(in.language) || p.output != nil {
		p.expect(&Expected{Text: fence.Code, Prefix: fence.Prefix})
		return
	}
	if file, _ := p.Page.Text.Origin(fence.Span.Start); file.Path() != p.Path && p.isProseOnly(file.Path()) {
		p.next, p.waiting = p.shared, nil
		return
	}
	if p.readSphinxFence(fence, in) {
		return
	}
	block := p.fenceBlock(fence, in, p.next)
	p.noteOtherChunk(in)
	p.noteNestedExec(fence, in)
	if block == nil {
		p.passFence()
		return
	}
	if p.Format == MarimoMarkdown {
		p.numberMarimoCell(block, fence.Span)
		if in.language == string(SQL) && !isBlank(block.Code.Value) {
			block.Code = sqlCell(block.Code, in.attributes)
		}
		p.readMarkdownCalls(block.Code)
	}
	p.markUncheckedNames(block, fence.Span.Start)
	if group := in.attributes["group"]; block.Language == Python && !block.Markers.Skip {
		block.Markers.Continues = block.Markers.Continues || group != "" && group == p.group
		p.group = group
	}
	p.addBlock(block)
	p.lastFence = block
}

// passFence spends the waiting markers on a fence that makes no block.
func (p *pageReader) passFence() {
	if p.waiting == nil {
		return
	}
	if p.next.Run {
		p.badMarker(p.waiting, "run", "`run` stands above a fence whose language nbcheck does not run; name it sh, bash or console, or add it to `runners`")
	}
	p.next, p.waiting = p.shared, nil
}

func (p *pageReader) addBlock(block *Block) {
	p.next, p.waiting = p.shared, nil
	if p.skipping != "" {
		block.Markers.Skip, block.Markers.SkipReason = true, p.skipping
	}
	block.Markers.Fresh = block.Markers.Fresh || p.fresh
	if p.add(block) {
		p.isolate(block)
		p.fresh, p.clears = p.clears, false
		if !block.Markers.Hidden || p.last == nil || p.last.Expected != nil {
			p.last = block
		}
	}
}

// isolate gives a Python fence a namespace of its own, where the settings ask for that.
func (p *pageReader) isolate(block *Block) {
	m := &block.Markers
	if !p.Settings.Isolated || !p.Format.Fenced || block.Language != Python || block.IPython || m.Skip {
		return
	}
	m.Fresh = m.Fresh || !m.Continues && !p.lends
	p.lends = m.Hidden || p.sharing
}

func (p *pageReader) readTable(table markdown.Table) {
	if p.output == nil {
		return
	}
	p.expect(&Expected{Text: p.Page.Text.Slice(table.Span.Start, table.Span.End), Prefix: p.Page.PrefixAt(table.Span.Start), Rows: table.Rows})
}

func (p *pageReader) expect(expected *Expected) {
	switch {
	case p.last == nil:
		p.badMarker(p.output, "output", "`output` has no code block above it; put it between a block and what that prints")
	case p.last.Expected != nil:
		p.badMarker(p.output, "output", "the code block above already has an expected output; join the two, or remove this marker")
	default:
		p.last.Expected, expected.AnySpace = expected, p.output != nil && strings.HasSuffix(p.output.Value, "-ignore-whitespace")
		m := &p.last.Markers
		m.Rtol, m.Atol = cmp.Or(p.next.Rtol, m.Rtol), cmp.Or(p.next.Atol, m.Atol)
	}
	p.next, p.waiting, p.output = p.shared, nil, nil
}

// reportUnusedMarker reports a marker that reached the end of its section without meeting a fence.
func (p *pageReader) reportUnusedMarker() {
	where := cmp.Or(p.output, p.waiting)
	if where == nil {
		return
	}
	advice := "move it above one"
	if p.next.Skip {
		advice += ", or use `skip-file` for the whole page"
	}
	p.report(diag.UnknownMarker, where.Locate(0, len(where.Value)), strings.Clone(where.Value), "this marker has no fence below it in its section; %s", advice)
	p.next, p.waiting, p.output = p.shared, nil, nil
}
