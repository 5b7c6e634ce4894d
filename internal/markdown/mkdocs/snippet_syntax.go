package mkdocs

import (
	"strconv"
	"strings"

	"nbcheck/internal/include"
	"nbcheck/internal/lazy"
	"nbcheck/internal/markdown/scan"
	"nbcheck/internal/source"
)

const lineRange = `-?\d*(?::-?\d*)?`

var (
	sectionMarker   = lazy.Regexp(`(?i)(;*)-+8<-+[ \t]+\[[ \t]*(start|end)[ \t]*:[ \t]*([a-z][-_0-9a-z]*)[ \t]*\]`)
	requestSelector = lazy.Regexp(`(?i):(` + lineRange + `(?:,` + lineRange + `)*|[a-z][-_0-9a-z]*)$`)
)

// parseInclude reads `--8<-- "name"`, or the bare marker that starts and ends a list of names.
func parseInclude(text string) (name string, ok bool) {
	rest, ok := strings.CutPrefix(strings.TrimLeft(text, "-"), "8<-")
	if !ok || text[0] != '-' {
		return "", false
	}
	rest = strings.TrimLeft(rest, "-")
	quoted := strings.TrimLeft(rest, " \t")
	if quote := scan.ByteAt(quoted, 0); len(quoted) > 2 && quoted != rest && (quote == '"' || quote == '\'') && quoted[len(quoted)-1] == quote {
		name = strings.TrimSpace(quoted[1 : len(quoted)-1])
		return name, name != ""
	}
	return "", rest == ""
}

// parseSection reads `--8<-- [start:name]` anywhere in a line. semicolon is where it is escaped, or -1.
func parseSection(text string) (name string, starts bool, semicolon int, ok bool) {
	if !strings.Contains(text, "-8<-") {
		return "", false, -1, false
	}
	match := sectionMarker().FindStringSubmatchIndex(text)
	if match == nil {
		return "", false, -1, false
	}
	semicolon = -1
	if match[3] > match[2] {
		semicolon = match[2]
	}
	return text[match[6]:match[7]], text[match[4]:match[5]] == "start", semicolon, true
}

// splitRequest separates a file's name from the section or the line ranges that follow it.
func splitRequest(request string) (name, selector string) {
	if match := requestSelector().FindStringSubmatchIndex(request); match != nil {
		return strings.TrimSpace(request[:match[0]]), request[match[2]:]
	}
	return request, ""
}

// selectLines returns a section or ranges of lines, and whether there is such a section.
func selectLines(lines []source.Place, selector string) ([]source.Place, bool) {
	if selector == "" {
		return lines, true
	}
	if scan.IsLetter(selector[0]) {
		return section(lines, selector)
	}
	var selected []source.Place
	for i, written := range strings.Split(selector, ",") {
		if i == include.MaxNesting { // Each range may repeat the whole file.
			break
		}
		first, last, _ := strings.Cut(written, ":")
		start, end := lineNumber(first, 1, len(lines))-1, lineNumber(last, len(lines), len(lines))
		selected = append(selected, lines[min(max(start, 0), end):end]...)
	}
	return selected, true
}

// lineNumber reads a number that counts from 1, or back from -1 for the last line.
func lineNumber(text string, fallback, total int) int {
	number, err := strconv.Atoi(text)
	if err != nil {
		return fallback
	}
	if number < 0 {
		number += total + 1
	}
	return min(max(number, 0), total)
}

func section(lines []source.Place, wanted string) (selected []source.Place, found bool) {
	for _, l := range lines {
		name, starts, semicolon, _ := parseSection(l.Value())
		switch {
		case name == wanted && (semicolon < 0 || !found):
			if !starts {
				return selected, found
			}
			found = true
		case found:
			selected = append(selected, l)
		}
	}
	return selected, found
}

// dedent drops the indentation that all lines with text share.
func dedent(lines []source.Place) {
	shared, first := "", true
	for _, l := range lines {
		if text := l.Value(); !scan.IsBlank(text) {
			if first {
				shared, first = text[:scan.SkipBlanks(text, 0)], false
			}
			for !strings.HasPrefix(text, shared) {
				shared = shared[:len(shared)-1]
			}
		}
	}
	for i := range lines {
		lines[i].Start = min(lines[i].Start+len(shared), lines[i].End)
	}
}
