package mkdocs

import (
	"slices"
	"strconv"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/lazy"
	"nbcheck/internal/markdown"
	"nbcheck/internal/markdown/scan"
)

// takeFences lists the fences, and masks each as one line. A fence counts only once it is closed,
// by exactly the marks that opened it.
func (m *reader) takeFences() {
	text := m.Working
	work := scan.Masker{Text: text}
	var code []markdown.CodeLine // reused from fence to fence
	unclosed := map[string]bool{}
	for at := m.nextMarks(m.Body); at < len(text); at = m.nextMarks(scan.LineEnd(text, at) + 1) {
		start := at
		for start < len(text) && (text[start] == ' ' || text[start] == '\t' || text[start] == '>') {
			start++
		}
		opener := text[start:scan.LineEnd(text, start)]
		marks := scan.FenceMarks(opener)
		if marks == "" || marks[0] == ':' {
			_, item := listMarker(opener, false)
			m.strayMarks = m.strayMarks || item > 0 && scan.FenceMarks(opener[scan.SkipBlanks(opener, item):]) != ""
			continue
		}
		header, valid := m.parseHeader(strings.TrimSpace(opener[len(marks):]))
		closer := diag.Span{Start: -1, End: at}
		switch {
		case !valid:
		case m.on.superfences:
			code, closer = superfence(code[:0], text, at, start, marks)
		case start == at && !unclosed[marks]:
			code, closer = plainFence(code[:0], text, start, marks)
			unclosed[marks] = closer.Start < 0
		}
		at = closer.End
		if closer.Start < 0 {
			m.strayMarks = true
			continue
		}

		m.Fences = append(m.Fences, m.NewFence(scan.TrimSpan(text, start, closer.End), code))
		if header.id != "" {
			m.fenceIDs[start] = header.id
		}
		if !header.custom {
			grows := m.on.includes && strings.Contains(text[start:closer.End], "{!") || m.on.templates && strings.Contains(text[start:closer.End], "{%")
			m.Listings = append(m.Listings, markdown.Listing{ID: header.id, FirstLine: header.firstLine, Lines: len(code), Grows: grows})
		}
		work.Mask(start, closer.End)
	}
	m.Working = work.Finish()
}

// nextMarks returns the start of the first line, from one that starts at an offset, with a fence's marks.
func (m *reader) nextMarks(from int) int {
	first := len(m.Working)
	for _, marks := range [...]string{"```", "~~~"} {
		if at := m.Closers.Find(from, marks); at >= 0 {
			first = min(first, at)
		}
	}
	if first == len(m.Working) {
		return first
	}
	return max(from, scan.LineStart(m.Working, first))
}

// plainFence reads a fence of fenced_code, which stands at the margin. If nothing closes it, the
// closer starts at -1, and ends in the last line that need not be read again.
func plainFence(code []markdown.CodeLine, text string, start int, marks string) (_ []markdown.CodeLine, closer diag.Span) {
	for at := scan.LineEnd(text, start) + 1; at < len(text); {
		line := diag.Span{Start: at, End: scan.LineEnd(text, at)}
		if strings.TrimRight(text[at:line.End], " \t") == marks {
			return code, line
		}
		code, at = append(code, markdown.CodeLine{Span: line}), line.End+1
	}
	return nil, diag.Span{Start: -1, End: start}
}

// superfence reads a fence of pymdownx.superfences, whose lines all share the opener's indentation
// and quote marks. It gives up at a line that does not, and never goes back.
func superfence(code []markdown.CodeLine, text string, margin, start int, marks string) (_ []markdown.CodeLine, closer diag.Span) {
	width, quotes := 0, strings.Count(text[margin:start], ">")
	for _, c := range []byte(text[margin:start]) {
		width = scan.Advance(width, c)
	}
	afterBlank := false
	for at := scan.LineEnd(text, start) + 1; at < len(text); {
		end, content, column := scan.LineEnd(text, at), at, 0
		for ; column < width && content < end && strings.IndexByte("> \t", text[content]) >= 0; content++ {
			column = scan.Advance(column, text[content])
		}
		depth, blank := strings.Count(text[at:content], ">"), scan.IsBlank(text[content:end])
		switch {
		case depth > quotes, !blank && (column < width || afterBlank && depth < quotes):
			return nil, diag.Span{Start: -1, End: end}
		case column == width && strings.TrimRight(text[content:end], " \t") == marks:
			return code, diag.Span{Start: content, End: end}
		}
		code = append(code, markdown.CodeLine{Span: diag.Span{Start: content, End: end}, Padding: max(column-width, 0)})
		at, afterBlank = end+1, blank
	}
	return nil, diag.Span{Start: -1, End: len(text)}
}

// fenceHeader is what an info string says about a fence's ids.
type fenceHeader struct {
	id        string
	firstLine int
	custom    bool // drawn by a formatter of the site's, not highlighted
}

var (
	plainOptions = lazy.Regexp(`^hl_lines=(?:".*"|'.*')$`)
	// superfences is laxer about the shape of the whole than about each option, so it takes a stray quote mark.
	anyOptions = lazy.Regexp(`^(?:[a-zA-Z]\w*(?:=".*"|='.*')?(?:[ \t]+|$))+$`)
	oneOption  = lazy.Regexp(`[a-zA-Z]\w*(?:="[^"]*"|='[^']*')?`)
	// Outside braces, it takes these options and no other. Sites that have tab= pin a release before 8.
	highlightOption = lazy.Regexp(`^(?:title(?:=.*)?|tab=.*|linenums=.\d.*|hl_lines=.\d+(?:-\d+)?(?:[ \t]+\d+(?:-\d+)?)*["'])$`)
)

// parseHeader reports whether an info string lets its line open a fence.
func (m *reader) parseHeader(info string) (header fenceHeader, valid bool) {
	end := 0
	for end < len(info) && (info[end] >= 0x80 || scan.NameEnd(info[:end+1], end, "_#.+-") > end) {
		end++
	}
	if end < len(info) && !scan.IsSpace(info[end]) {
		end = 0
	}
	language, rest := strings.TrimPrefix(info[:end], "."), info[scan.SkipSpace(info, end):]
	braced := strings.HasPrefix(rest, "{") && strings.HasSuffix(rest, "}")
	list := rest
	if braced {
		list = rest[1 : len(rest)-1]
	}
	header.firstLine = 1
	for key, value := range markdown.ParseAttributes(list) {
		switch {
		case key == "id" && braced:
			header.id = value
		case key == "." && braced && language == "" && m.on.superfences:
			language = value
		case key == "linenums":
			first, _, _ := strings.Cut(value, " ")
			header.firstLine, _ = strconv.Atoi(first)
		}
	}
	if !m.on.superfences {
		return header, rest == "" || braced && language == "" || plainOptions().MatchString(rest)
	}
	header.custom = slices.Contains(m.on.customFences, language)
	return header, rest == "" || braced || markdown.Option(m.Dialect, "pymdownx.superfences", "relaxed_headers", false) ||
		anyOptions().MatchString(rest) && (m.mayTakeOptions(language) || onlyHighlightOptions(rest))
}

func onlyHighlightOptions(options string) bool {
	return !slices.ContainsFunc(oneOption().FindAllString(options, -1), func(option string) bool {
		return !highlightOption().MatchString(option)
	})
}

// mayTakeOptions reports whether code that is not ours to read judges a language's options.
func (m *reader) mayTakeOptions(language string) bool {
	for _, fence := range markdown.Option[[]any](m.Dialect, "pymdownx.superfences", "custom_fences", nil) {
		if fence, ok := fence.(map[string]any); ok && fence["validator"] != nil && (fence["name"] == language || fence["name"] == "*") {
			return true
		}
	}
	_, executed := m.Dialect.Plugins["markdown-exec"]
	return executed
}
