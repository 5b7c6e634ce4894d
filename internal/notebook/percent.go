package notebook

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"gopkg.in/yaml.v3"

	"nbcheck/internal/diag"
	"nbcheck/internal/lazy"
	"nbcheck/internal/markdown/scan"
	"nbcheck/internal/source"
)

// percentReader reads a script whose cells start with `# %%`, as jupytext does.
type percentReader struct {
	*reader
	text   *source.Text
	shared Markers
	paired bool // it has jupytext's header, so jupytext wrote it
	cells  int
}

// readPercent reports whether the text is a percent script, and reads it if so.
func (r *reader) readPercent(text *source.Text) bool {
	header, body := percentHeader(text.Value)
	marks := cellMarks(text.Value, body, isCellMark)
	p := percentReader{reader: r, text: text, paired: r.options.Paired || strings.Contains(text.Value[header.Start:header.End], "jupytext:")}
	if len(marks) == 0 && !p.paired && !strings.Contains(text.Value[header.Start:header.End], "kernelspec:") {
		return false
	}
	r.Format, r.Executed = Percent, true
	if len(marks) > 0 && isBlank(text.Value[body:marks[0]]) {
		p.readLeadingProse(marks)
	}
	if !p.readHeader(uncommented(text, header)) {
		return true
	}
	if name := p.jupytext.Get("text_representation.format_name").Str; name == "light" || name == "" && len(marks) == 0 {
		r.Format, p.paired = Light, true
		p.readLight(body, p.jupytext.Get("cell_markers").Str)
	} else {
		p.readCells(body, marks)
	}
	return true
}

// readLeadingProse looks for Quarto's front matter, which a script has in its first cell.
func (p *percentReader) readLeadingProse(marks []int) {
	code, end := p.text.Value, len(p.text.Value)
	if len(marks) > 1 {
		end = marks[1]
	}
	start := nextLine(code, marks[0])
	if title := code[marks[0]:start]; strings.Contains(title, "[markdown]") || strings.Contains(title, "[raw]") {
		p.readFirstCell(p.markdownCell(trimmed(code, diag.Span{Start: start, End: end})))
	}
}

// readCells reads the script from an offset on, unless it has too many cells.
func (p *percentReader) readCells(body int, marks []int) bool {
	if len(marks) > maxCells {
		p.refuseCellCount()
		return false
	}
	text := p.text
	marks = append(marks, len(text.Value))
	if first := trimmed(text.Value, diag.Span{Start: body, End: marks[0]}); first.Start < first.End {
		p.readCell(text.Slice(first.Start, first.Start), first)
	}
	for i, mark := range marks[:len(marks)-1] {
		span := trimmed(text.Value, diag.Span{Start: nextLine(text.Value, mark), End: marks[i+1]})
		p.readCell(text.Slice(mark, scan.LineEnd(text.Value, mark)), span)
	}
	return true
}

// readHeader reads the notebook's metadata, under `jupyter`. Any other key makes a raw first cell.
func (p *percentReader) readHeader(header *source.Text) bool {
	start := findLine(header.Value, 0, "jupyter:")
	end := nextLine(header.Value, start)
	for end < len(header.Value) && strings.IndexByte(" \t\n", header.Value[end]) >= 0 {
		end = nextLine(header.Value, end)
	}
	if end-start < len(header.Value) {
		p.cells++
	}
	where := header.Slice(start, end)
	var decoded struct{ Jupyter map[string]any }
	if err := yaml.Unmarshal([]byte(where.Value), &decoded); err != nil {
		p.refuse(where.LocateLine(1), "the `jupyter` section of the script's header cannot be read (%v); repair it", err)
		return false
	}
	p.shared = p.readFrontMatter(decoded.Jupyter, where)
	if decoded.Jupyter != nil {
		encoded, _ := json.Marshal(decoded.Jupyter) // what JSON cannot hold is left out
		p.metadata = string(encoded)
	}
	return true
}

// percentHeader finds the commented YAML at the top of a script, and where its cells start.
func percentHeader(code string) (header diag.Span, body int) {
	for at, line := range lines(code, whole(code)) {
		switch isRule := strings.TrimSpace(line) == "# ---"; {
		case header.Start > 0 && isRule:
			return diag.Span{Start: header.Start, End: at}, at + len(line)
		case header.Start > 0 && line[0] == '#' && !isCellMark(line):
		case header.Start == 0 && isRule:
			header.Start = at + len(line)
		case at == 0 && strings.HasPrefix(line, "#!"), at == body && line[0] == '#' && strings.Contains(line, "coding:"):
			body = at + len(line)
		default:
			return diag.Span{}, body
		}
	}
	return diag.Span{}, body
}

func isCellMark(line string) bool {
	rest, found := strings.CutPrefix(strings.TrimPrefix(line[1:], " "), "%%")
	// More signs make a sub-cell, if a title follows; alone, they are a ruled line.
	title := strings.TrimLeft(rest, "%")
	return found && line[0] == '#' && (isBlank(rest) || indentOf(title) > 0 && !isBlank(title))
}

// cellMarks returns where each `# %%` line starts. One within a string is text.
func cellMarks(code string, from int, isMark func(line string) bool) []int {
	var marks []int
	for found := range literals(code[from:], Python) {
		start := from + found.Start
		if found.comment && (start == 0 || code[start-1] == '\n') && isMark(code[start:from+found.End]) {
			marks = append(marks, start)
		}
	}
	return marks
}

const badCellOptions = "the options on this cell line cannot be read; their values are JSON, as in `tags=[\"parameters\"]`"

func (p *percentReader) readCell(mark *source.Text, span diag.Span) {
	p.cells++
	title, metadata := percentOptions(strings.TrimLeft(mark.Value, "#% "))
	if metadata == "" {
		p.badMarker(mark, "%%", badCellOptions)
	}
	switch {
	case strings.Contains(title, "[markdown]") || strings.Contains(title, "[md]"):
		p.addMarkdown(p.markdownCell(span))
		p.keepCell(Cell{Type: "markdown", Metadata: json.RawMessage(metadata)})
	case strings.Contains(title, "[raw]") || !isActive(metadata, "ipynb"):
		p.keepCell(Cell{Type: "raw", Metadata: json.RawMessage(metadata), Source: strings.TrimSpace(p.markdownCell(span).Value)})
	default:
		code := p.codeCell(mark, span, metadata)
		code.Cell = p.cells
		block := newBlock(Block{Code: code, Start: mark, Language: p.Language, Cell: p.cells, ID: gjson.Get(metadata, "id").Str, IPython: true, Markers: p.shared})
		p.readCellMetadata(block, metadata, mark)
		p.addCell(block)
	}
}

func (p *percentReader) keepCell(cell Cell) {
	if p.otherCells == nil {
		p.otherCells = map[int]Cell{}
	}
	p.otherCells[p.cells] = cell
}

var percentOption = lazy.Regexp(`(?:^|\s)(?:([\w.@/-]+)\s*=\s*|\{")`)

// percentOptions splits what follows `# %%` into a title and a JSON object. The object is empty
// if a value that nbcheck needs cannot be read.
func percentOptions(line string) (title, metadata string) {
	if !strings.ContainsAny(line, "={") {
		return line, "{}"
	}
	title = line
	values := map[string]json.RawMessage{}
	for rest := line; ; {
		match := percentOption().FindStringSubmatchIndex(rest)
		if match == nil {
			break
		}
		title = title[:min(len(title), len(line)-len(rest)+match[0])]
		if match[2] < 0 {
			return title, rest[match[1]-len(`{"`):]
		}
		key := rest[match[2]:match[3]]
		rest = rest[match[1]:]
		s := jsonScanner{text: rest}
		if value := s.raw(); s.expected == "" && json.Valid([]byte(value)) {
			values[key], rest = json.RawMessage(value), rest[len(value):]
		} else if key == "tags" {
			// jupytext also reads a Python literal.
			s = jsonScanner{text: strings.ReplaceAll(rest, "'", `"`)}
			values[key] = json.RawMessage(s.raw())
			if s.expected != "" {
				return title, ""
			}
		}
	}
	data, _ := json.Marshal(values) // a fault leaves it empty
	return title, string(data)
}

// isActive reports whether jupytext treats a cell as code in files with an extension.
func isActive(metadata, extension string) bool {
	if gjson.Get(metadata, "run_control.frozen").Bool() {
		return false // Jupyter's extension of that name does not run it either
	}
	for _, tag := range stringsOf(gjson.Get(metadata, "tags")) {
		if strings.HasPrefix(tag, "active-") {
			return slices.Contains(strings.Split(tag, "-"), extension)
		}
	}
	active := gjson.Get(metadata, "active")
	return !active.Exists() || slices.Contains(strings.Split(strings.ReplaceAll(active.Str, ".", ","), ","), extension)
}
