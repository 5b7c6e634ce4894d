package notebook

// Docstrings that mkdocstrings or Sphinx renders also show Python without prompts. Nothing runs that,
// but its uses of the library can be judged. A docstring is no page: its sections indent fences at will.

import (
	"cmp"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/lazy"
	"nbcheck/internal/source"
)

var shownCodeOpening = lazy.Regexp("^[ \t]*(?:(```+)|\\.\\. code(?:-block)?::) *(?:py|python3?)(\\s.*)?\n")

// mayShowCode tells without parsing that most Python shows none. A docstring comes first, or after
// a colon, unlike the pages that tests assign and pass on.
func mayShowCode(code string) bool {
	hasOpening := func(text string) bool {
		return strings.Contains(text, "```py") || strings.Contains(text, "``` py") || strings.Contains(text, ":: py")
	}
	if !hasOpening(code) {
		return false
	}
	code = source.UnixLines(code)
	before, at := ":", 0
	for found := range literals(code, Python) {
		before, at = cmp.Or(strings.TrimRight(code[at:found.Start], " \t\f\n\\(rRuU"), before), found.End
		if !found.comment && strings.HasSuffix(before, ":") && hasOpening(code[found.Start:found.End]) {
			return true
		}
	}
	return false
}

// addShownCode adds a docstring's Python fences and code directives, but for those that have prompts.
func (r *reader) addShownCode(content *source.Text) {
	text := content.Value
	for at := 0; at < len(text); {
		opening, body := text[at:nextLine(text, at)], nextLine(text, at)
		match := shownCodeOpening().FindStringSubmatch(opening)
		if match == nil {
			at = body
			continue
		}
		span := shownCodeAt(text, body, indentOf(opening), match[1])
		if code := dedentAll(content, span); !isBlank(code.Value) && !promptLine().MatchString(code.Value) {
			skip := strings.Contains(match[2], "skip") || strings.Contains(match[2], "notest")
			r.DocstringCode = append(r.DocstringCode, newBlock(Block{
				Code: code, Start: content.Slice(at+indentOf(opening), body), Language: Python, Markers: Markers{Skip: skip},
			}))
		}
		at = span.End
	}
}

// shownCodeAt returns the code up to a closing fence or, if there is no fence, the body of a directive.
func shownCodeAt(text string, start, indent int, fence string) diag.Span {
	for at, line := range lines(text, diag.Span{Start: start, End: len(text)}) {
		switch rest := line[indentOf(line):]; {
		case fence != "" && strings.HasPrefix(rest, fence), fence == "" && !isBlank(line) && indentOf(line) <= indent:
			return diag.Span{Start: start, End: at}
		case fence == "" && at == start && strings.HasPrefix(rest, ":"): // an option
			start = nextLine(text, at)
		}
	}
	return diag.Span{Start: start, End: len(text)}
}

// HasDocstringExamples reports whether a module's docstrings have code, with prompts or without.
func (d *Document) HasDocstringExamples() bool { return d.Docstrings != nil || d.DocstringCode != nil }
