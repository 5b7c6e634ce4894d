package notebook

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
	"gopkg.in/yaml.v3"

	"nbcheck/internal/diag"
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
	marks := cellMarks(text.Value, body)
	p := percentReader{reader: r, text: text, paired: strings.Contains(text.Value[header.Start:header.End], "jupytext:")}
	if len(marks) == 0 && !p.paired {
		return false
	}
	r.Format = Percent
	var matter map[string]any
	where := uncommented(text, header)
	if err := yaml.Unmarshal([]byte(where.Value), &matter); err != nil && p.paired {
		r.refuse(where.Locate(0, 0), "the script's header is not valid YAML (%v); repair it", err)
		return true
	}
	if jupyter, found := matter["jupyter"].(map[string]any); found {
		if settings, found := matter["nbcheck"]; found {
			jupyter["nbcheck"] = settings
		}
		matter = jupyter
	}
	p.shared = r.readFrontMatter(matter, where)

	marks = append(marks, len(text.Value))
	if first := trimmed(text.Value, diag.Span{Start: body, End: marks[0]}); first.Start < first.End {
		p.readCell(text.Slice(first.Start, first.Start), first)
	}
	for i, mark := range marks[:len(marks)-1] {
		span := trimmed(text.Value, diag.Span{Start: nextLine(text.Value, mark), End: marks[i+1]})
		p.readCell(text.Slice(mark, endOfLine(text.Value, mark)), span)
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
func cellMarks(code string, from int) []int {
	var marks []int
	for found := range literals(code[from:], Python) {
		start := from + found.Start
		if found.comment && (start == 0 || code[start-1] == '\n') && isCellMark(code[start:from+found.End]) {
			marks = append(marks, start)
		}
	}
	return marks
}

func (p *percentReader) readCell(mark *source.Text, span diag.Span) {
	p.cells++
	title, metadata := percentOptions(strings.TrimLeft(mark.Value, "#% "))
	if metadata == "" {
		p.badMarker(mark, "%%", "the options on this cell line cannot be read; their values are JSON, as in `tags=[\"parameters\"]`")
	}
	switch {
	case strings.Contains(title, "[markdown]") || strings.Contains(title, "[md]"):
		prose := p.markdownCell(span)
		prose.Cell = p.cells
		p.Prose = append(p.Prose, prose)
	case strings.Contains(title, "[raw]") || isInactive(metadata):
	default:
		code := p.codeCell(mark, span, metadata)
		code.Cell = p.cells
		block := &Block{Code: code, Start: mark, Language: p.Language, Cell: p.cells, ID: gjson.Get(metadata, "id").Str, IPython: true, Markers: p.shared}
		p.readCellMetadata(block, metadata, mark)
		p.add(block)
	}
}

var percentOption = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|\s)(?:([\w.@/-]+)\s*=\s*|\{")`) })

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
			if values[key] = json.RawMessage(s.raw()); s.expected != "" {
				return title, ""
			}
		}
	}
	data, _ := json.Marshal(values) // a fault leaves it empty
	return title, string(data)
}

// isInactive reports whether jupytext makes the cell a raw one in the notebook.
func isInactive(metadata string) bool {
	if active := gjson.Get(metadata, "active"); active.Exists() {
		return !strings.Contains(active.Str, "ipynb")
	}
	return slices.ContainsFunc(stringsOf(gjson.Get(metadata, "tags")), func(tag string) bool {
		return strings.HasPrefix(tag, "active-") && !strings.Contains(tag, "ipynb")
	})
}

// isCommentedOut reports whether jupytext runs the cell in the notebook only.
func isCommentedOut(metadata string) bool {
	return gjson.Get(metadata, "active").Str == "ipynb" || slices.Contains(stringsOf(gjson.Get(metadata, "tags")), "active-ipynb")
}

func (p *percentReader) markdownCell(span diag.Span) *source.Text {
	code := p.text.Value[:span.End]
	quote := len(code) - len(strings.TrimLeft(code[span.Start:], "rR"))
	if strings.HasPrefix(code[quote:], `"""`) || strings.HasPrefix(code[quote:], "'''") {
		return p.text.Slice(quote+3, quote+3+len(strings.TrimSuffix(code[quote+3:], code[quote:quote+3])))
	}
	return uncommented(p.text, span)
}

func (p *percentReader) codeCell(mark *source.Text, span diag.Span, metadata string) *source.Text {
	var b source.Builder
	b.Copy(p.text, span.Start, span.Start)
	if language := gjson.Get(metadata, "language").Str; language != "" && !strings.EqualFold(language, string(p.Language)) {
		b.Replace(mark, 0, strings.TrimSpace("%%"+language+" "+gjson.Get(metadata, "magic_args").Str)+"\n")
		body := uncommented(p.text, span)
		b.Copy(body, 0, len(body.Value))
		return b.Text()
	}
	if isCommentedOut(metadata) {
		return uncommented(p.text, span)
	}
	copied := span.Start
	code := p.text.Value[:span.End]
	for at := span.Start; at < len(code); {
		start := at + indentOf(code[at:])
		at, _ = logicalLine(code, start)
		if !strings.HasPrefix(code[start:], "#") || !p.isCommentedMagic(code[start:at]) {
			continue
		}
		for {
			b.Copy(p.text, copied, start)
			copied = start + commentSign(code[start:])
			if !strings.HasSuffix(code[:at], "\\\n") || at == len(code) {
				break
			}
			start, at = at+indentOf(code[at:]), nextLine(code, at)
		}
	}
	b.Copy(p.text, copied, span.End)
	return b.Text()
}

var (
	commentedMagic = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^# ?(\w+\s*=\s*)?(%{1,2}[a-zA-Z]|![a-zA-Z.~$/{])`)
	})
	commentedCommand = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^# (! +[a-zA-Z.~$/{]|(cat|cd|cp|mv|rm|rmdir|mkdir|ls)(\s*$|\s[^=,]))`)
	})
)

// isCommentedMagic reports whether a comment is a magic that jupytext commented out. Forms that
// prose also takes count only where jupytext wrote the file, since it escapes such prose.
func (p *percentReader) isCommentedMagic(comment string) bool {
	if strings.Contains(comment, "noescape") {
		return false
	}
	return strings.ContainsAny(comment, "%!") && commentedMagic().MatchString(comment) || p.paired && commentedCommand().MatchString(comment)
}

func commentSign(line string) int {
	if strings.HasPrefix(line, "# ") {
		return 2
	}
	return len(line) - len(strings.TrimPrefix(line, "#"))
}

// uncommented returns a span of text without the comment sign that starts each line.
func uncommented(text *source.Text, span diag.Span) *source.Text {
	var b source.Builder
	b.Copy(text, span.Start, span.Start)
	for at, line := range lines(text.Value, span) {
		b.Copy(text, at+commentSign(line), at+len(line))
	}
	return b.Text()
}
