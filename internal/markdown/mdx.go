package markdown

import (
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/lazy"
	"nbcheck/internal/markdown/scan"
)

// readModuleCode takes MDX's import and export, which go on past a blank line while a bracket is open.
func (r *Reader) readModuleCode(lines []diag.Span) bool {
	text := r.Join(lines)
	goesOn := r.openBrackets > 0 && (scan.ByteAt(r.Working, lines[0].Start-1) != '\n' || strings.IndexByte(")]}", scan.ByteAt(text, 0)) >= 0)
	if !goesOn {
		r.openBrackets = 0
		if !strings.HasPrefix(text, "import ") && !strings.HasPrefix(text, "export ") {
			return false
		}
	}
	for _, pair := range [...]string{"()", "[]", "{}"} {
		r.openBrackets += strings.Count(text, pair[:1]) - strings.Count(text, pair[1:])
	}
	for _, match := range importSource().FindAllStringSubmatch(text, -1) {
		r.Imports = append(r.Imports, match[1])
	}
	return true
}

// skipTemplate takes the paragraphs of a template literal in a tag's attribute, which goes on past blank lines.
func (r *Reader) skipTemplate(lines []diag.Span) bool {
	start, end := lines[0].Start, lines[len(lines)-1].End
	if open := strings.LastIndex(r.Working[start:end], "={`"); open >= 0 && r.Working[start] == '<' && start >= r.templateEnd {
		from := start + open + len("={`")
		if length := strings.IndexByte(r.Working[from:], '`'); length >= 0 && scan.ByteAt(r.Working, from+length+1) == '}' {
			r.templateEnd = from + length
		}
		return r.templateEnd > end
	}
	return start < r.templateEnd
}

var importSource = lazy.Regexp(`from\s+['"]([^'"\n]+)`)
