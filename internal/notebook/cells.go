package notebook

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"gopkg.in/yaml.v3"

	"nbcheck/internal/lazy"
	"nbcheck/internal/markdown"
	"nbcheck/internal/source"
)

// This file shows a notebook of any format as the cells of an .ipynb file, for writing one. The
// readers keep only what the checks need, so the rest is taken from the text here.

// Cell is one cell in nbformat's terms.
type Cell struct {
	Type, ID, Source      string
	Metadata, Attachments json.RawMessage
	Block                 *Block // nil unless it is code that is not empty
}

// SourceKey, in a notebook's metadata, marks it as an executed copy, and names what it was made from.
const SourceKey = "nbcheck_source"

// ExecutedFrom returns that name, from the project's root, or "" for any other notebook.
func ExecutedFrom(metadata string) string { return gjson.Get(metadata, SourceKey).Str }

// HasKernel reports whether the document is a notebook that Jupyter could run.
func (d *Document) HasKernel() bool {
	if d.IsUnreadable() {
		return false
	}
	namesKernel := d.Format.Fenced && d.Kernel != "" // a build wants it even if it has no code yet
	return d.Format.Engine == JupyterEngine || namesKernel || slices.ContainsFunc(d.Blocks, func(b *Block) bool { return d.EngineOf(b) == JupyterEngine })
}

// Cells returns all cells of a document that has a kernel, and its metadata.
func (d *Document) Cells() (cells []Cell, metadata json.RawMessage) {
	own := slices.DeleteFunc(slices.Clone(d.Blocks), func(b *Block) bool { return b.Injected || b.Inline || d.EngineOf(b) != JupyterEngine })
	metadata = d.Metadata()
	switch stored := gjson.Get(d.jsonText(), "cells"); {
	case stored.IsArray():
		cells = storedCells(stored, own)
	case d.Page != nil:
		cells, metadata = d.pageCells(own)
	default:
		cells = d.numberedCells(own)
	}
	return d.withInjected(cells), json.RawMessage(withoutNonFinite(string(metadata)))
}

func (d *Document) jsonText() string {
	if !d.Format.JSON {
		return ""
	}
	return strings.TrimPrefix(d.File.Value, source.ByteOrderMark)
}

func storedCells(stored gjson.Result, blocks []*Block) (cells []Cell) {
	for _, cell := range stored.Array() {
		cells = append(cells, Cell{
			Type: cell.Get("cell_type").Str, ID: cell.Get("id").Str, Source: strings.Join(stringsOf(cell.Get("source")), ""),
			Metadata: json.RawMessage(withoutNonFinite(cell.Get("metadata").Raw)), Attachments: json.RawMessage(cell.Get("attachments").Raw),
		})
	}
	for _, block := range blocks {
		if block.Cell <= len(cells) {
			cells[block.Cell-1].Block = block
		}
	}
	return cells
}

// numberedCells is for a script, or a notebook of version 3, whose prose and code are numbered together.
func (d *Document) numberedCells(blocks []*Block) (cells []Cell) {
	numbered := map[int][]Cell{}
	for number, cell := range d.otherCells {
		if cell.Type == "raw" {
			numbered[number] = []Cell{cell}
		}
	}
	for _, prose := range d.Prose {
		numbered[prose.Cell] = append(numbered[prose.Cell], Cell{Type: "markdown", Source: strings.TrimSpace(prose.Value), Metadata: d.otherCells[prose.Cell].Metadata})
	}
	for _, block := range blocks {
		numbered[block.Cell] = append(numbered[block.Cell], cellOf(block))
	}
	for _, number := range slices.Sorted(maps.Keys(numbered)) {
		cells = append(cells, numbered[number]...)
	}
	return cells
}

func cellOf(block *Block) Cell {
	cell := Cell{Type: "code", ID: block.ID, Source: strings.TrimRight(block.Code.Value, "\n"), Metadata: json.RawMessage(block.metadata), Block: block}
	var options map[string]any
	if len(block.options) > 0 && yaml.Unmarshal([]byte(strings.Join(block.options, "")), &options) == nil {
		if _, tagged := options["tags"]; tagged && block.metadata != "" {
			options["tags"] = tagsOf(block.metadata) // as a list, however they were written
		}
		cell.Metadata, _ = json.Marshal(options) // options that JSON cannot hold are left out
		cell.Source = strings.TrimLeft(cell.Source, "\n")
	}
	return cell
}

// IsShellInEditor reports whether a cell was given the shell's language in VS Code. Its kernel does not know that.
func (b *Block) IsShellInEditor() bool {
	return gjson.Get(b.metadata, "vscode.languageId").Str == "shellscript"
}

func tagsOf(metadata string) []string { return stringsOf(gjson.Get(metadata, "tags")) }

// cellBreak is MyST's line between two Markdown cells, with the next one's metadata.
var cellBreak = lazy.Regexp(`(?m)^\+\+\+[ \t]*(\{.*\})?[ \t]*$`)

// pageCells makes a Markdown cell of all that stands between two code cells.
func (d *Document) pageCells(blocks []*Block) (cells []Cell, metadata json.RawMessage) {
	page := d.Page
	matter := page.FrontMatter
	if nested, isJupytext := matter["jupyter"].(map[string]any); isJupytext {
		matter = nested
	}
	if d.isQuarto() { // it reads its front matter from a raw cell
		cells, matter = append(cells, Cell{Type: "raw", Source: strings.TrimSpace(page.Text.Value[:page.Body])}), nil
	}
	metadata, _ = json.Marshal(matter) // what JSON cannot hold is left out

	taken := page.Body
	takeProse := func(end int) {
		text, about := page.Text.Value[taken:max(end, taken)], ""
		for _, found := range append(cellBreak().FindAllStringSubmatchIndex(text, -1), []int{len(text), len(text), -1, -1}) {
			start := len(text) - (max(end, taken) - taken)
			cells = append(cells, Cell{Type: "markdown", Source: strings.Trim(text[start:found[0]], "\n"), Metadata: json.RawMessage(about)})
			taken += found[1] - start
			about = text[max(found[2], 0):max(found[3], 0)]
		}
	}
	type origin struct {
		path   string
		offset int
	}
	byOrigin := map[origin]*Block{}
	for _, block := range blocks {
		file, offset := block.Start.Origin(0)
		byOrigin[origin{file.Path(), offset}] = block
	}
	for _, fence := range page.Fences {
		if fence.Span.Start < taken {
			continue
		}
		file, offset := page.Text.Origin(fence.Span.Start)
		cell := unrunCell(fence)
		if block := byOrigin[origin{file.Path(), offset}]; block != nil {
			cell = cellOf(block)
		}
		if cell.Type != "" {
			takeProse(fence.Span.Start)
			cells, taken = append(cells, cell), fence.Span.End
		}
	}
	takeProse(len(page.Text.Value))
	return slices.DeleteFunc(cells, func(c Cell) bool { return c.Type == "markdown" && isBlank(c.Source) }), metadata
}

// unrunCell returns the MyST cell that a fence with no block is: a raw one, or one without code. It has no Type if it is none.
func unrunCell(fence markdown.Fence) Cell {
	directive, _, _ := strings.Cut(fence.Info, " ")
	kind := map[string]string{"{raw-cell}": "raw", "{code-cell}": "code"}[directive]
	if kind == "" || fence.Nested {
		return Cell{}
	}
	block := &Block{Code: fence.Code}
	cutMySTOptions(block)
	cell := cellOf(block)
	cell.Type, cell.Block = kind, nil
	return cell
}

// withInjected adds the cell of parameters where it ran, in place of any earlier one.
func (d *Document) withInjected(cells []Cell) []Cell {
	at := slices.IndexFunc(d.Blocks, func(b *Block) bool { return b.Injected })
	if at < 0 {
		return cells
	}
	injected := cellOf(d.Blocks[at])
	injected.Source = injected.Block.Code.Value
	replaced := slices.IndexFunc(cells, func(c Cell) bool {
		return c.Block == nil && slices.Contains(tagsOf(string(c.Metadata)), injectedTag)
	})
	if replaced >= 0 {
		return slices.Replace(cells, replaced, replaced+1, injected)
	}
	previous := slices.IndexFunc(cells, func(c Cell) bool { return at > 0 && c.Block == d.Blocks[at-1] })
	return slices.Insert(cells, previous+1, injected)
}
