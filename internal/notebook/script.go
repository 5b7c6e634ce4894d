package notebook

import (
	"path/filepath"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/source"
)

// readScript reads a .py file as a marimo notebook or a percent script, if it is one. Most are
// neither, and a few substring searches tell so.
func (r *reader) readScript() {
	content := r.File.Value
	if isWide(content) {
		content = strings.ReplaceAll(content, "\x00", "")
	}
	marimo, percent := mayBeMarimo(content), mayBePercent(content)
	if marimo || percent {
		text := source.WithUnixLines(r.File)
		if isWide(r.File.Value) {
			r.isText()
			return
		}
		if marimo && r.readMarimo(text) || percent && r.readPercent(text) {
			if r.isText() {
				r.refusedConflict()
			}
			return
		}
	}
	if strings.HasPrefix(content, lfsPointer) {
		r.isText()
	} else if r.options.MustBeNotebook && (filepath.Base(r.Path) != "__init__.py" || !isBlank(content)) {
		cause := "neither a marimo notebook nor a percent script"
		if isBlank(content) {
			cause = "empty"
		}
		r.report(diag.NotANotebook, diag.FileStart(r.Path), "", "the file is %s, and `notebooks` in the config says that every .py file here is a notebook; move it or exclude it", cause)
	}
}

func mayBeMarimo(content string) bool {
	return strings.Contains(content, "marimo") &&
		(strings.Contains(content, ".App") || strings.Contains(content, "__generated_with") || strings.Contains(content, "@app.cell"))
}

func mayBePercent(content string) bool {
	// The search is fastest for a rare first byte.
	return strings.Contains(content, "%%") && (strings.Contains(content, "# %%") || strings.Contains(content, "#%%")) ||
		strings.Contains(content[:min(len(content), 4096)], "#   jupytext:")
}

// A statement is a top-level statement of a Python file. Each decorator counts as one.
type statement struct {
	start   int
	headEnd int // after its first logical line
	end     int // after its last indented line, if it has any

	indent   int // of its body
	last     int // where the last logical line with that indentation starts
	lastEnd  int
	shallow  int  // where a line starts that is indented less than the body, or 0
	unclosed bool // a string or a bracket is still open at its end
}

// statements splits Python into top-level statements, in room if they fit. If that leaves a string or
// a bracket open, it starts again and cuts at every line that begins with boundary, so that a fault
// stays in its cell.
func statements(room []statement, code, boundary string) []statement {
	list, sound := appendStatements(room[:0], code, 0)
	if sound {
		return list
	}
	list = list[:0]
	for start := 0; start < len(code); {
		end := findLine(code, nextLine(code, start), boundary)
		list, _ = appendStatements(list, code[:end], start)
		start = end
	}
	return list
}

func appendStatements(list []statement, code string, at int) (_ []statement, sound bool) {
	sound = true
	for first := len(list); at < len(code); {
		indent := indentOf(code[at:])
		end, closed := logicalLine(code, at+indent)
		sound = sound && closed
		switch rest := code[at+indent : end]; {
		case rest == "" || rest[0] == '\n' || rest[0] == '\f' && isBlank(rest):
		case rest[0] == '#':
			if indent > 0 && len(list) > first {
				list[len(list)-1].end = end
			}
		case indent == 0 || len(list) == first:
			list = append(list, statement{start: at, headEnd: end, end: end, unclosed: !closed})
		default:
			list[len(list)-1].addLine(at, end, indent, closed)
		}
		at = end
	}
	return list, sound
}

func (s *statement) addLine(start, end, indent int, closed bool) {
	if s.indent == 0 {
		s.indent = indent
	}
	if indent == s.indent {
		s.last, s.lastEnd = start, end
	}
	if indent < s.indent && s.shallow == 0 {
		s.shallow = start
	}
	s.end, s.unclosed = end, s.unclosed || !closed
}
