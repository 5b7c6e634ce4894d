package python

import (
	"regexp"
	"strings"

	"nbcheck/internal/lazy"
)

// IPython rewrites its own syntax into Python before parsing. Here the lexer makes one token of
// each such piece instead, in the places where IPython's input transformer looks for them.

// leadingEscape reads a logical line that starts with an escape character.
func (l *lexer) leadingEscape() {
	switch l.peek(0) {
	case '%':
		l.magic()
	case '!', '?':
		l.escape()
	case ',', ';', '/': // on a page, these are more likely slips
		if l.mode&elided == 0 {
			l.escape()
		}
	}
}

// magic reads a line magic, or a cell magic with the rest of its cell.
func (l *lexer) magic() {
	line := l.src[l.pos:lineEnd(l.src, l.pos)]
	isCell := strings.HasPrefix(line, "%%") && !strings.HasPrefix(line[WordEnd(line, 2):], "?")
	switch {
	// IPython wants a cell magic on the first line. Quarto and Colab allow comments above it.
	case len(l.tokens) == 0 && (isCell || switchesLanguage(line)):
		l.emit(tCellMagic, len(l.src)-l.pos)
		l.elision = forNotebook
	// Further down, IPython only raises an error as it runs, which some notebooks catch on purpose.
	case isCell && !strings.HasSuffix("\n"+strings.TrimSpace(l.src[:l.pos]), "\ntry:"):
		fail(l.pos, l.pos+WordEnd(line, 2), "a cell magic must be on the first line of its cell")
	default:
		l.escape()
	}
}

// switchesLanguage recognizes the cell magics of Databricks, which have a single %.
func switchesLanguage(line string) bool {
	switch name, rest, _ := strings.Cut(line, " "); name {
	case "%md", "%md-sandbox", "%scala", "%r", "%sh", "%fs":
		return true
	case "%sql":
		return strings.TrimSpace(rest) == "" // with a query, it is also an extension's line magic
	}
	return false
}

// assignedEscape reads the rest of `x = %magic` or `x = !command`, after the line's first =.
func (l *lexer) assignedEscape() {
	if l.depth > 0 || l.assigned {
		return
	}
	l.assigned = true
	for l.peek(0) == ' ' || l.peek(0) == '\t' || l.peek(0) == '\\' && l.peek(1) == '\n' || l.peek(0) == '\n' && l.src[l.pos-1] == '\\' {
		l.pos++
	}
	if next := l.peek(1); l.peek(0) == '!' && next != '=' || l.peek(0) == '%' && IsWordByte(next) && !isDigit(next) {
		l.escape()
	}
}

// escape takes the rest of the line, and the lines that backslashes join to it.
func (l *lexer) escape() {
	end := lineEnd(l.src, l.pos)
	for end < len(l.src) && l.src[end-1] == '\\' {
		end = lineEnd(l.src, end+1)
	}
	l.emit(tEscape, end-l.pos)
	l.elision = forNotebook
}

// trailingHelp turns the whole logical line into an escape, if it ends here as `name?` or `name??`.
func (l *lexer) trailingHelp() bool {
	end := lineEnd(l.src, l.pos)
	marks := strings.TrimRight(l.src[l.pos:end], " \t")
	if l.depth > 0 || len(l.tokens) == l.lineFirst || marks != "?" && marks != "??" {
		return false
	}
	if before := l.src[l.pos-1]; !IsWordByte(before) && before != '*' && before != ']' {
		return false
	}
	l.pos, l.tokens = int(l.tokens[l.lineFirst].start), l.tokens[:l.lineFirst]
	l.emit(tEscape, end-l.pos)
	l.elision = forNotebook
	return true
}

var (
	classicPrompt = lazy.Regexp(`(?m)^[ \t]*(>>>|\.\.\.)[ \t]?`)
	ipythonPrompt = lazy.Regexp(`(?m)^[ \t]*((\[nav\] |\[ins\] )?In \[\d+\]: |\.{3,}: ?)`)
)

// blankPrompts takes out the prompts of a session that was pasted into a cell.
func blankPrompts(src string) string {
	var prompt *regexp.Regexp
	switch code := strings.TrimLeft(src, " \t\n\f"); {
	case hasClassicPrompt(src):
		prompt = classicPrompt()
	case strings.HasPrefix(code, "In ["), strings.HasPrefix(code, "[nav] "), strings.HasPrefix(code, "[ins] "),
		strings.HasPrefix(strings.TrimLeft(code[lineEnd(code, 0):], " \t\n"), "...:"):
		prompt = ipythonPrompt()
	default:
		return src
	}
	return prompt.ReplaceAllStringFunc(src, func(found string) string { return strings.Repeat(blank, len(found)) })
}

// hasClassicPrompt reports whether a line starts with >>>, other than a docstring's examples.
func hasClassicPrompt(src string) bool {
	if !strings.Contains(src, ">>>") {
		return false
	}
	quotes := 0
	for line := range strings.Lines(src) {
		if quotes%2 == 0 && strings.HasPrefix(strings.TrimLeft(line, " \t\f"), ">>>") {
			return true
		}
		quotes += strings.Count(line, `"""`) + strings.Count(line, "'''")
	}
	return false
}
