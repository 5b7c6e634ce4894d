package notebook

import (
	"cmp"
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/markdown/scan"
	"nbcheck/internal/source"
)

// marimoReader cuts a marimo file into cells, as marimo's own parser does.
type marimoReader struct {
	*reader
	text   *source.Text
	module source.Builder // what is no cell
	cells  int
	shared Markers // from the comments above the app
	above  int     // where the comments above the statement at hand start
}

// readMarimo reports whether the text is a marimo notebook, and reads it if so.
func (r *reader) readMarimo(text *source.Text) bool {
	code := text.Value
	var room [128]statement // on the stack, and enough for most notebooks
	list := statements(room[:], code, "@app.")
	starts := func(words ...string) func(statement) bool {
		return func(s statement) bool { return startsWith(code[s.start:s.headEnd], words...) }
	}
	generated := slices.ContainsFunc(list, starts("__generated_with"))
	app := slices.IndexFunc(list, starts("app", "=", marimoAlias(code, list), ".", "App", "("))
	if app < 0 && !generated && !slices.ContainsFunc(list, starts("@", "app", ".", "cell")) {
		return false
	}
	r.Format, r.Language = Marimo, Python
	// marimo ends each file that it writes with a guard, but opens one without.
	if generated && !slices.ContainsFunc(list, starts("if", "__name__")) {
		if isCutShort(code, list) {
			r.refuse(text.Locate(len(code)-1, len(code)), "the file is truncated: it ends in the middle of a cell, without marimo's closing `app.run()`; restore it from version control")
			return true
		}
		r.countUnchecked(text.Locate(len(code)-1, len(code)), "notebook", "it may be truncated, as marimo's closing `app.run()` is missing")
	}
	if app < 0 || !slices.ContainsFunc(list[:app], starts("import", "marimo")) {
		r.report(diag.NotANotebook, diag.FileStart(r.Path), "", "marimo cannot open this file, as it lacks `import marimo` followed by `app = marimo.App()`; restore those lines")
		return true
	}
	m := marimoReader{reader: r, text: text, above: list[app].end}
	m.module.Copy(text, 0, list[app].end)
	m.shared = m.markersIn(0, list[app].start, Markers{})
	for rest := list[app+1:]; len(rest) > 0 && m.cells <= maxCells; {
		used := m.readStatement(rest)
		m.above, rest = rest[used-1].end, rest[used:]
	}
	r.ModuleCode = m.module.Text()
	if m.cells == 0 {
		r.reportNoCells()
	} else if m.cells > maxCells {
		r.refuseCellCount()
	}
	return true
}

// isCutShort reports whether a file ends before its last statement or cell does.
func isCutShort(code string, list []statement) bool {
	last := list[len(list)-1]
	if last.unclosed || code[last.start] == '@' {
		return true
	}
	if len(list) > 1 && cellKind(code[list[len(list)-2].start:]) == "cell" {
		return !startsWith(code[last.last+last.indent:], "return") && !strings.Contains(code[last.start:last.headEnd], "return")
	}
	return !strings.HasSuffix(code, "\n")
}

func (r *reader) reportNoCells() {
	r.report(diag.NotANotebook, diag.FileStart(r.Path), "", "this marimo notebook has no cells, so it is truncated or was never filled; restore it or delete it")
}

// marimoAlias returns the name under which the file imports marimo.
func marimoAlias(code string, list []statement) string {
	for _, s := range list {
		if rest, found := cutWords(code[s.start:s.headEnd], "import", "marimo"); found && !strings.HasPrefix(rest, ".") {
			rest, _ = cutWords(rest, "as")
			alias, _ := cutName(rest)
			return cmp.Or(alias, "marimo")
		}
	}
	return "marimo"
}

func (m *marimoReader) head(s statement) string { return m.text.Value[s.start:s.headEnd] }

// markersIn adds the markers in the comments of a span that is outside any cell's code.
func (m *marimoReader) markersIn(start, end int, markers Markers) Markers {
	if !mayHoldMarker(m.text.Value[start:end], Python) {
		return markers
	}
	outside := Block{Code: m.text.Slice(start, end), Language: Python, Markers: markers}
	m.readCodeComments(&outside)
	return outside.Markers
}

// readStatement reads the cell or other statement that starts the list, and says how many it used.
func (m *marimoReader) readStatement(list []statement) int {
	switch s, head := list[0], m.head(list[0]); {
	case head[0] == '@':
		return m.readDecorated(list)
	case m.cells == 0 && startsWith(strings.TrimPrefix(head, "async "), "with", "app", ".", "setup"):
		m.addCell(newBlock(Block{ID: "setup", Setup: true}), s, s, m.body(s, s.end))
	case startsWith(head, "app", ".", "_unparsable_cell", "(") && m.readUnparsable(s):
	case startsWith(head, "if", "__name__") && strings.Contains(m.text.Value[s.start:s.end], "app.run("):
		m.module.Copy(m.text, s.start, len(m.text.Value))
		for _, later := range list {
			if cellKind(m.head(later)) != "" {
				m.countUnchecked(m.text.Locate(later.start, later.start), "block", "marimo does not load cells below `app.run()`")
			}
		}
		return len(list)
	default:
		m.module.Copy(m.text, s.start, s.end)
	}
	return 1
}

// cellKind returns which of marimo's decorators a line is, or "".
func cellKind(line string) string {
	rest, _ := cutWords(line, "@", "app", ".")
	if kind, _ := cutName(rest); kind == "cell" || kind == "function" || kind == "class_definition" {
		return kind
	}
	return ""
}

func (m *marimoReader) readDecorated(list []statement) int {
	count := slices.IndexFunc(list, func(s statement) bool { return m.text.Value[s.start] != '@' })
	if count < 0 {
		count = len(list) - 1
	}
	definition := list[count]
	own := slices.IndexFunc(list[:count], func(s statement) bool { return cellKind(m.head(s)) != "" })
	signature := strings.TrimPrefix(m.head(definition), "async ")
	named, isDefinition := cutWords(signature, "def")
	if !isDefinition {
		named, isDefinition = cutWords(signature, "class")
	}
	if own < 0 || !isDefinition {
		m.module.Copy(m.text, list[0].start, definition.end)
		return count + 1
	}
	block := newBlock(Block{})
	block.ID, named = cutName(named)
	if cellKind(m.head(list[own])) == "cell" {
		m.addCell(block, list[own], definition, m.cellBody(block, definition, named))
	} else {
		m.addCell(block, list[own], list[own], m.text.Slice(list[own].headEnd, definition.end))
	}
	return count + 1
}

// cellBody returns the code of an @app.cell, and notes its parameters.
func (m *marimoReader) cellBody(block *Block, def statement, parameters string) *source.Text {
	code := m.text.Value
	end := def.end
	var returned string
	if rest, found := cutWords(code[min(def.last+def.indent, def.lastEnd):def.lastEnd], "return"); found {
		end, returned = def.last, rest
	}
	var plain bool
	block.Params, plain = parameterNames(parameters)
	if !plain || !isNameList(returned) {
		// The check that parses the module's code judges what was not written by marimo.
		m.module.Copy(m.text, def.start, def.headEnd)
		if end < def.end {
			m.module.Copy(m.text, def.last, def.lastEnd)
		} else if def.indent > 0 {
			m.module.Replace(m.text, def.headEnd, "    pass\n")
		}
	}
	return m.body(def, end)
}

// body returns what follows a compound statement's colon, up to end.
func (m *marimoReader) body(s statement, end int) *source.Text {
	code := m.text.Value
	if s.shallow > 0 {
		m.report(diag.SyntaxError, m.text.Locate(s.shallow, scan.LineEnd(code, s.shallow)), "", "unindent does not match any outer indentation level")
	}
	if s.indent > 0 {
		return dedentPython(m.text, trimmed(code, diag.Span{Start: s.headEnd, End: end}), s.indent)
	}
	colon := findOutside(m.head(s), ':')
	if colon < 0 {
		return m.text.Slice(s.start, s.start)
	}
	start := s.start + colon + 1
	start += indentOf(code[start:])
	end = start
	for end < s.headEnd && !startsWith(strings.TrimLeft(code[end:s.headEnd], "; "), "return") {
		next := findOutside(code[end:s.headEnd], ';')
		end += next + 1
		if next < 0 {
			end = s.headEnd
		}
	}
	return m.text.Slice(start, end)
}

// parameterNames reads `(a, b):`, and reports whether it is as plain as that.
func parameterNames(signature string) (names []string, plain bool) {
	names = make([]string, 0, strings.Count(signature, ",")+1)
	list, opened := strings.CutPrefix(skipSpace(signature), "(")
	for plain = opened; ; {
		name, rest := cutName(skipSpace(list))
		if name != "" {
			names = append(names, name)
		}
		rest = skipSpace(rest)
		if strings.HasPrefix(rest, ")") {
			return names, plain && rest == "):\n"
		}
		comma := findOutside(rest, ',')
		if comma < 0 {
			return names, false
		}
		list, plain = rest[comma+1:], plain && name != "" && comma == 0
	}
}

// isNameList reports whether text is names between commas, perhaps in one pair of parentheses.
func isNameList(text string) bool {
	text, opened := strings.CutPrefix(text, "(")
	for {
		name, rest := cutName(skipSpace(text))
		rest = skipSpace(rest)
		if name == "" || !strings.HasPrefix(rest, ",") {
			rest, closed := strings.CutPrefix(rest, ")")
			return opened == closed && skipSpace(rest) == ""
		}
		text = rest[1:]
	}
}

// readUnparsable reads the call in which marimo keeps a cell that it could not parse.
func (m *marimoReader) readUnparsable(s statement) bool {
	call := m.text.Slice(s.start, s.end)
	for found := range literals(call.Value, Python) {
		if found.comment || s.unclosed {
			continue
		}
		content := stringContent(call, found.Span)
		block := newBlock(Block{ID: "_"})
		if name, named := keywordValue(call.Value[found.End:], "name"); named {
			block.ID, _ = cutName(strings.TrimLeft(name, `"'`))
		}
		options := statement{start: s.start + found.End, headEnd: s.end}
		m.addCell(block, options, s, dedentAll(content, trimmed(content.Value, whole(content.Value))))
		block.Start = call
		return true
	}
	return false
}

// keywordValue returns the text from the value of a call's keyword argument onwards.
func keywordValue(call, keyword string) (string, bool) {
	if at := strings.Index(call, keyword); at >= 0 {
		return cutWords(call[at:], keyword, "=")
	}
	return "", false
}

// addCell adds a block that starts at opening, with code that follows the first line of header.
func (m *marimoReader) addCell(block *Block, opening, header statement, code *source.Text) {
	m.cells++
	code.Cell = m.cells
	block.Code, block.Start = code, m.text.Slice(opening.start, opening.headEnd)
	block.Cell, block.Language = m.cells, Python
	block.Markers = m.markersIn(m.above, header.headEnd, m.shared)
	value, _ := keywordValue(m.head(opening), "disabled")
	block.disable(startsWith(value, "True"))
	m.readMarkdownCalls(code)
	m.add(block)
}

func (b *Block) disable(disabled bool) {
	if disabled {
		b.Disabled, b.Markers.NoRun = true, true
		b.Markers.SkipReason = cmp.Or(b.Markers.SkipReason, "disabled in marimo")
	}
}
