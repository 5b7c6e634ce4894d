package notebook

import (
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"nbcheck/internal/diag"
	"nbcheck/internal/source"
)

// jsonNotebook is the outline of an .ipynb file of version 3 or 4.
type jsonNotebook struct {
	version  string
	metadata diag.Span
	cells    []jsonCell
	hasCells bool
}

var outlines = sync.Pool{New: func() any { return new(jsonNotebook) }}

// release leaves the list of cells to the next notebook.
func (n *jsonNotebook) release() {
	clear(n.cells)
	*n = jsonNotebook{cells: n.cells[:0]}
	outlines.Put(n)
}

// jsonCell is the outline of one cell.
type jsonCell struct {
	start            int
	kind, id         string
	source, metadata diag.Span
	isText           bool // its source is a string or a list of strings
	stored           storedRun
}

func (r *reader) readJupyter() {
	if !r.isText() {
		return
	}
	content := r.File.Value
	s := jsonScanner{text: content, at: len(content) - len(strings.TrimPrefix(content, source.ByteOrderMark))}
	if s.peek() == 0 {
		r.refuse(diag.FileStart(r.Path), "the file is empty, and a notebook is JSON; restore it or delete it")
		return
	}
	outline := outlines.Get().(*jsonNotebook)
	defer outline.release()
	outline.scan(&s)
	s.peek()
	if s.at < len(content) {
		s.fail("the end of the file")
	}
	switch version := outline.version; {
	case s.expected != "":
		r.refuseJSON(&s)
	case version != "" && version != "3" && version != "4":
		r.refuse(diag.FileStart(r.Path), "the notebook has nbformat %.20s, and nbcheck reads 3 and 4; save it again with Jupyter", version)
	case len(outline.cells) > maxCells:
		r.refuseCellCount()
	case !outline.hasCells:
		r.refuse(diag.FileStart(r.Path), "the file is JSON but no notebook, as it has no `cells` list; restore it or rename it")
	default:
		r.readCells(outline)
	}
}

func (r *reader) refuseJSON(s *jsonScanner) {
	switch at := r.place(min(s.faultAt, len(strings.TrimRight(s.text, "\r\n")))); {
	case s.tooDeep:
		r.refuse(at, "the JSON is nested more than %d levels deep, which is nbcheck's limit; clear the notebook's outputs", maxJSONDepth)
	case r.refusedConflict():
	case strings.HasPrefix(strings.TrimSpace(s.text), "<"):
		r.refuse(at, "the file is HTML or XML, not JSON, as when a notebook's web page is saved in its place; download the raw file")
	case isBlank(s.text[s.faultAt:]):
		r.refuse(at, "the file is truncated: its JSON ends where %s should follow; restore it from version control", s.expected)
	default:
		r.refuse(at, "the file is not valid JSON: expected %s; repair it or restore it from version control", s.expected)
	}
}

func (n *jsonNotebook) scan(s *jsonScanner) {
	if s.peek() != '{' {
		s.skip()
		return
	}
	for key := range s.members() {
		switch isList := s.peek() == '['; {
		case key == "cells" && isList:
			n.cells = n.cells[:0] // the last of a repeated key counts, as in Python
			n.scanCells(s)
		case key == "worksheets" && isList:
			n.scanWorksheets(s)
		case key == "metadata":
			n.metadata = s.span()
		case key == "nbformat":
			n.version = s.raw()
		default:
			s.skip()
		}
	}
}

// scanWorksheets reads the level that version 3 has above its cells.
func (n *jsonNotebook) scanWorksheets(s *jsonScanner) {
	n.hasCells = true
	for range s.items() {
		if s.peek() != '{' {
			s.skip()
			continue
		}
		for key := range s.members() {
			if key == "cells" && s.peek() == '[' {
				n.scanCells(s)
			} else {
				s.skip()
			}
		}
	}
}

func (n *jsonNotebook) scanCells(s *jsonScanner) {
	n.hasCells = true
	for range s.items() {
		if len(n.cells) > maxCells {
			s.skip()
			continue
		}
		isObject := s.peek() == '{'
		cell := jsonCell{start: s.at}
		if isObject {
			cell.scan(s)
		} else {
			s.skip()
		}
		n.cells = append(n.cells, cell)
	}
}

func (c *jsonCell) scan(s *jsonScanner) {
	for key := range s.members() {
		switch key {
		case "cell_type":
			c.kind = strings.Trim(s.raw(), `"`)
		case "id":
			c.id = strings.Trim(s.raw(), `"`)
		case "source", "input":
			c.scanSource(s)
		case "metadata":
			c.metadata = s.span()
		case "outputs":
			c.stored.outputs = s.raw()
		case "execution_count", "prompt_number":
			c.stored.count = s.raw()
		default:
			s.skip()
		}
	}
}

func (c *jsonCell) scanSource(s *jsonScanner) {
	first := s.peek()
	c.source.Start, c.isText = s.at, first == '"' || first == '['
	if first == '[' {
		for range s.items() {
			c.isText = c.isText && s.peek() == '"'
			s.skip()
		}
	} else {
		s.skip()
	}
	c.source.End = s.at
}

func (r *reader) readCells(outline *jsonNotebook) {
	metadata := r.File.Slice(outline.metadata.Start, outline.metadata.End)
	r.metadata = metadata.Value
	r.Executed = true
	for _, kind := range [...]string{"markdown", "raw"} {
		if i := slices.IndexFunc(outline.cells, func(cell jsonCell) bool { return cell.kind == kind && cell.isText }); i >= 0 {
			r.readFirstCell(r.cellText(&outline.cells[i]))
		}
	}
	shared := r.readNotebookMetadata(metadata.Value, metadata)
	if len(outline.cells) == 0 {
		r.countUnchecked(diag.FileStart(r.Path), "notebook", "it has no cells")
	}
	for i, cell := range outline.cells {
		isProse := cell.kind == "markdown" || cell.kind == "heading"
		switch {
		case cell.kind == "":
			r.refuse(r.place(cell.start), "cell %d has no `cell_type`; repair the notebook or restore it", i+1)
			return
		case cell.kind == "raw":
			continue
		case cell.kind != "code" && !isProse:
			r.refuse(r.place(cell.start), "cell %d has the `cell_type` %.40q, which is none of code, markdown and raw; correct it", i+1, cell.kind)
			return
		case !cell.isText:
			r.refuse(r.place(cell.start), "cell %d has no `source` that is a string or a list of strings; repair the notebook or restore it", i+1)
			return
		}
		cell.stored.version3 = outline.version == "3"
		text := r.cellText(&cell)
		text.Cell = i + 1
		if isProse {
			r.addProse(text)
			continue
		}
		block := newBlock(Block{Code: text, Start: text, Language: r.Language, Cell: i + 1, ID: cell.id, IPython: true, Markers: shared, stored: cell.stored})
		if cell.metadata.End-cell.metadata.Start > len("{}") {
			where := r.File.Slice(cell.metadata.Start, cell.metadata.End)
			r.readCellMetadata(block, where.Value, where)
		}
		r.addCell(block)
	}
}

func (r *reader) cellText(cell *jsonCell) *source.Text {
	separator := ""
	if cell.stored.version3 {
		separator = version3Separator(stringsOf(gjson.Parse(r.File.Value[cell.source.Start:cell.source.End])))
	}
	text := source.WithUnixLines(jsonText(r.File, cell.source, separator, cell.kind != "code"))
	if cell.kind != "heading" {
		return text
	}
	return written(text, "# ", text)
}
