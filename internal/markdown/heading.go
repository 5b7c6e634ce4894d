package markdown

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"nbcheck/internal/markdown/scan"
)

// edit is one step from a heading's source to the text that is shown.
type edit struct {
	start, end int
	with       string
}

func (p Prose) keepsText() bool { return p.Kind == InHeading || p.Kind == InTabTitle }

func (s *scanner) replace(start, end int, with string) {
	if s.keepsText() {
		s.edits = append(s.edits, edit{start, end, with})
	}
}

// eachPiece calls source for what no edit covers, and edited for each edit that is inside no other.
func (s *scanner) eachPiece(source func(start, end int), edited func(string)) {
	slices.SortStableFunc(s.edits, func(a, b edit) int { return a.start - b.start })
	at := 0
	for _, e := range s.edits {
		if e.start >= at {
			source(at, e.start)
			edited(e.with)
		}
		at = max(at, e.end)
	}
	source(at, len(s.Value))
}

// headingText is what a slug is made of. A heading with an id needs none, and only loses that id.
func (s *scanner) headingText() string {
	if s.ID != "" {
		end := len(s.Value)
		if last := len(s.edits) - 1; last >= 0 && s.edits[last].end == end && s.edits[last].with == "" {
			end = s.edits[last].start
		}
		return strings.TrimSpace(s.Value[:end])
	}
	if strings.IndexByte(s.Value, scan.Masked) >= 0 || s.syntax.templates && strings.Contains(s.Value, "{{") {
		s.NoteGenerated(TemplateReason)
	}
	return s.plainText()
}

func (s *scanner) plainText() string {
	s.dropEmphasis()
	var b strings.Builder
	b.Grow(len(s.Value))
	s.eachPiece(
		func(start, end int) { b.WriteString(s.typeset(s.Value[start:end])) },
		func(with string) { b.WriteString(with) })
	text := b.String()
	if !s.syntax.python {
		return text
	}
	text = strings.Trim(text, " ")
	if !strings.Contains(text, "  ") && !strings.Contains(text, "\n") && !strings.Contains(text, "\t") {
		return text
	}
	return strings.Join(strings.FieldsFunc(text, func(c rune) bool { return c < utf8.RuneSelf && scan.IsSpace(byte(c)) }), " ")
}

// delimiter is what is left of a run of emphasis marks.
type delimiter struct {
	start, end    int
	opens, closes bool
}

// dropEmphasis removes the marks that pair up, by CommonMark's flanking rules.
func (s *scanner) dropEmphasis() {
	if !strings.Contains(s.Value, "*") && !strings.Contains(s.Value, "_") && !strings.Contains(s.Value, "~") {
		return
	}
	var runs []delimiter
	s.eachPiece(func(start, end int) {
		for i := start; i < end; i++ {
			if c := s.Value[i]; c == '*' || c == '_' || c == '~' {
				length := scan.RunLength(s.Value[:end], i)
				runs = append(runs, flanking(s.Value, i, i+length))
				i += length - 1
			}
		}
	}, func(string) {})

	open := map[byte][]delimiter{}
	for _, run := range runs {
		mark := s.Value[run.start]
		stack := open[mark]
		for run.closes && run.start < run.end && len(stack) > 0 {
			top := &stack[len(stack)-1]
			count := min(top.end-top.start, run.end-run.start)
			s.replace(top.end-count, top.end, "")
			s.replace(run.start, run.start+count, "")
			top.end, run.start = top.end-count, run.start+count
			if top.start == top.end {
				stack = stack[:len(stack)-1]
			}
		}
		if run.opens && run.start < run.end {
			stack = append(stack, run)
		}
		open[mark] = stack
	}
}

func flanking(text string, start, end int) delimiter {
	before, _ := utf8.DecodeLastRuneInString(text[:start])
	after, _ := utf8.DecodeRuneInString(text[end:])
	spaceBefore, spaceAfter := start == 0 || unicode.IsSpace(before), end == len(text) || unicode.IsSpace(after)
	markBefore := start > 0 && (unicode.IsPunct(before) || unicode.IsSymbol(before))
	markAfter := end < len(text) && (unicode.IsPunct(after) || unicode.IsSymbol(after))
	left := !spaceAfter && (!markAfter || spaceBefore || markBefore)
	right := !spaceBefore && (!markBefore || spaceAfter || markAfter)
	if text[start] == '_' {
		return delimiter{start, end, left && (!right || markBefore), right && (!left || markAfter)}
	}
	return delimiter{start, end, left, right}
}
