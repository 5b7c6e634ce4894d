package notebook

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"nbcheck/internal/diag"
	"nbcheck/internal/lazy"
	"nbcheck/internal/source"
)

// This file finds the cells of jupytext's Markdown, and of its light scripts.

// cellLanguages are the names that make a fence a cell. One that is not the kernel's is a cell magic.
var cellLanguages = strings.Fields(`python python2 python3 R julia bash sh javascript js typescript perl html latex markdown
	pypy ruby script svg matlab octave sas spark sql cython haskell scala java rust go c++ csharp`)

var regionMark = lazy.Regexp(`^\s*#(end)?(?:region|markdown|md|raw)\b`)

// findJupytextCells marks the fences that jupytext takes for code: those at the margin, outside the
// comments that keep a region as prose.
func (p *pageReader) findJupytextCells(infos []info) {
	comments, inRegion := p.Page.Comments, false
	for i, fence := range p.Page.Fences {
		for ; len(comments) > 0 && comments[0].Span.Start < fence.Span.Start; comments = comments[1:] {
			if mark := regionMark().FindStringSubmatch(comments[0].Text.Value); mark != nil {
				inRegion = mark[1] == ""
			}
		}
		in := &infos[i]
		name, options, _ := strings.Cut(fence.Info, " ")
		_, metadata := percentOptions(options)
		in.executable = !inRegion && fence.Prefix == "" && p.Page.Text.Value[fence.Span.Start] == '`' &&
			slices.ContainsFunc(cellLanguages, func(known string) bool { return name == known || name == strings.ToUpper(known) }) &&
			!slices.Contains(in.classes, "noeval") && isActive(metadata, "ipynb")
		if in.executable {
			in.jupytext = &jupytextCell{name, metadata}
		}
	}
}

// jupytextCell is what the info string of a cell says.
type jupytextCell struct{ language, metadata string }

func (p *pageReader) readJupytextCell(block *Block, cell *jupytextCell) {
	if cell.metadata == "" {
		p.badMarker(block.Start, "tags", badCellOptions)
	}
	if !strings.EqualFold(cell.language, string(p.Language)) {
		block.Code = withCellMagic(block.Code, block.Start, cell.language, gjson.Get(cell.metadata, "magic_args").Str)
	}
	p.readCellMetadata(block, cell.metadata, block.Start)
}

// scriptLine is a line of a script. One that starts within a string can neither open nor end a cell.
type scriptLine struct {
	diag.Span
	text   string // without its line end; empty if it is blank
	quoted bool
}

func scriptLines(code string, from int) []scriptLine {
	var all []scriptLine
	for at, line := range lines(code, diag.Span{Start: from, End: len(code)}) {
		all = append(all, scriptLine{Span: diag.Span{Start: at, End: at + len(line)}, text: strings.TrimRight(line, " \t\n")})
	}
	next := 0
	for found := range literals(code[from:], Python) {
		for ; next < len(all) && all[next].Start < from+found.End; next++ {
			all[next].quoted = all[next].Start > from+found.Start
		}
	}
	return all
}

// readLight reads a script in which each paragraph is a cell, unless `# +` and `# -` join several.
func (p *percentReader) readLight(body int, markers string) {
	opener, closer, custom := strings.Cut(markers, ",")
	if !custom {
		opener, closer = "+", "-"
	}
	opens := func(line scriptLine) bool {
		comment, isComment := strings.CutPrefix(line.text, "#")
		return isComment && !line.quoted && strings.HasPrefix(strings.TrimSpace(comment), opener)
	}
	for rest := scriptLines(p.text.Value, body); len(rest) > 0; {
		first, length := rest[0], 1
		switch {
		case p.cells > maxCells:
			p.refuseCellCount()
			return
		case first.text == "":
		case opens(first):
			_, metadata := percentOptions(first.text)
			last := "# " + cmp.Or(gjson.Get(metadata, "endofcell").Str, closer)
			length = countUntil(rest, func(i int) bool { return opens(rest[i]) || !rest[i].quoted && rest[i].text == last })
			p.readCell(p.text.Slice(first.Start, first.Start+len(first.text)), p.between(first.End, rest[length-1].End))
			if length < len(rest) && !opens(rest[length]) {
				length++
			}
		case commentedLines(rest) > 0:
			length = commentedLines(rest)
			p.cells++
			p.addMarkdown(uncommented(p.text, p.between(first.Start, rest[length-1].End)))
		default:
			length = countUntil(rest, func(i int) bool { return opens(rest[i]) || startsParagraph(rest, i) })
			p.readCell(p.text.Slice(first.Start, first.Start), p.between(first.Start, rest[length-1].End))
		}
		rest = rest[length:]
	}
}

func (p *percentReader) between(start, end int) diag.Span {
	return trimmed(p.text.Value, diag.Span{Start: start, End: end})
}

// countUntil counts lines up to the first, after the very first, at which a cell ends.
func countUntil(lines []scriptLine, ends func(int) bool) int {
	length := 1
	for length < len(lines) && !ends(length) {
		length++
	}
	return length
}

// startsParagraph reports whether a line stands at the margin, after a blank one.
func startsParagraph(lines []scriptLine, i int) bool {
	return lines[i-1].text == "" && !lines[i].quoted && lines[i].text != "" && indentOf(lines[i].text) == 0
}

// commentedLines returns the length of the paragraph that starts the lines, if it is prose.
func commentedLines(lines []scriptLine) int {
	for i, line := range lines {
		if line.text == "" {
			return i
		}
		if line.text[0] != '#' || isCommentedMagic(line.text, true) {
			return 0
		}
	}
	return len(lines)
}

func (p *percentReader) addMarkdown(prose *source.Text) {
	prose.Cell = p.cells
	p.addProse(prose)
}
