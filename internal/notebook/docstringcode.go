package notebook

// Docstrings that mkdocstrings or Sphinx renders also show Python without prompts. Nothing runs that,
// but its uses of the library can be judged. A docstring is no page: its sections indent fences at will.

import (
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/lazy"
	"nbcheck/internal/source"
)

var shownCodeOpening = lazy.Regexp("^[ \t]*(?:(```+)|\\.\\. code(?:-block)?::) *(?:py|python3?)(\\s.*)?\n")

// mayShowCode tells quickly that most modules show none.
func mayShowCode(content string) bool {
	return strings.Contains(content, "```py") || strings.Contains(content, "``` py") || strings.Contains(content, ":: py")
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
