package markdown

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"nbcheck/internal/diag"
	"nbcheck/internal/lazy"
	"nbcheck/internal/markdown/scan"
)

const maxLabel = 999 // CommonMark's own limit

// definition is the target of reference links.
type definition struct {
	target diag.Span
	used   bool
}

// reference resolves [text][label], [label][] or [label], whose first "]" is at i. It returns the end, or -1.
func (s *scanner) reference(open opener, i int) int {
	if len(s.definitions) == 0 {
		return -1
	}
	label, end := s.Value[open.at+1:i], i+1
	next := end
	if s.syntax.python && scan.IsSpace(scan.ByteAt(s.Value, next)) {
		next++
	}
	if second := LabelEnd(s.Value, next); second > 0 {
		named := s.Value[next+1 : second-1]
		if named == "" {
			end = second
		} else if !s.syntax.python || s.definitions[labelKey(named)] != nil {
			label, end = named, second
		}
	}
	if len(label) > maxLabel {
		return -1
	}
	found := s.definitions[labelKey(label)]
	if found == nil {
		return -1
	}
	if !found.used {
		found.used = true
		s.addLink(found.target, open.image)
	}
	return end
}

// labelOf returns the label of the [text][label] or [label][] from open to end, whose first "]" is at i.
func (s *scanner) labelOf(open opener, i, end int) diag.Span {
	if end == i+len("][]") {
		return s.span(open.at+1, i)
	}
	return s.span(i+2, end-1)
}

// notALabel matches what else stands in pairs of brackets: a class of characters, a key, a number,
// a placeholder, or a path in Rust.
var notALabel = lazy.Regexp(`^\^|\b(?:a-[fz]|A-[FZ]|[01]-9)|^['"-]|[\\<>{}=|]|::|\.\.\.|^[^\pL\pN]*$`)

// noteUndefined records the [text][label] or [label][] from open to end, unless the brackets are
// more likely meant as they stand: matrix[i][j], [Note 1][Note 2], [Ctrl][C], or the tags in "[Docs][Fix] A title".
func (s *scanner) noteUndefined(open opener, i, end int) {
	text, label := s.Value[open.at+1:i], s.labelOf(open, i, end)
	written := s.Working[label.Start:label.End]
	before, _ := utf8.DecodeLastRuneInString(strings.TrimRight(s.Value[:open.at], "*_"))
	after := scan.ByteAt(s.Value, end)
	isIndex := before < utf8.RuneSelf && (scan.IsLetter(byte(before)) || scan.IsDigit(byte(before)) || strings.ContainsRune("])`>\\", before)) ||
		after == '[' || after == '(' || strings.HasSuffix(s.Value[:open.at], "://")
	isWord := !strings.ContainsAny(text, " `!\n")
	isTag := (isWord || strings.Contains(text, " #")) && end < len(s.Value) && !strings.ContainsFunc(s.Value[max(open.at-2, 0):open.at], unicode.IsLetter) && scan.IsSpace(after)
	isKeys := isWord && end > i+len("][]") && (text == written || len(written) == 1 && !scan.IsDigit(written[0]))
	isCitations := text != written && strings.TrimRight(text, "0123456789") == strings.TrimRight(written, "0123456789")
	if isIndex || isTag || isKeys || isCitations || len(text) < 2 || len(text) > maxLabel || !strings.ContainsFunc(text, unicode.IsLetter) ||
		notALabel().MatchString(written) || isWord && notALabel().MatchString(text) || s.definitions[labelKey(text)] != nil {
		return
	}
	s.Undefined = append(s.Undefined, Link{Span: label, Written: written, Target: written, Image: open.image})
}

// LabelEnd returns the end of the [label] at i, or -1.
func LabelEnd(text string, i int) int {
	if scan.ByteAt(text, i) != '[' {
		return -1
	}
	for end := i + 1; end < len(text) && end-i <= maxLabel && text[end] != '['; end++ {
		if text[end] == ']' {
			return end + 1
		}
		if text[end] == '\\' {
			end++
		}
	}
	return -1
}

func labelKey(label string) string {
	return strings.ToLower(strings.Join(strings.Fields(label), " "))
}

// Define records a definition. Of two with one label, CommonMark takes the first and Python-Markdown the last.
func (r *Reader) Define(label string, target diag.Span) {
	if r.definitions == nil {
		r.definitions = map[string]*definition{}
	}
	if key := labelKey(label); r.syntax.python || r.definitions[key] == nil {
		r.definitions[key] = &definition{target: target}
	}
}

// readDefinitions takes the CommonMark definitions that start a paragraph, and returns its other lines.
func (r *Reader) readDefinitions(lines []diag.Span) []diag.Span {
	if len(lines) == 0 || scan.ByteAt(r.Working, lines[0].Start) != '[' {
		return lines
	}
	text, start := r.Join(lines), lines[0].Start
	for len(lines) > 0 {
		i := lines[0].Start - start
		colon := LabelEnd(text, i)
		if colon < 0 || scan.ByteAt(text, colon) != ':' || scan.IsBlank(text[i+1:colon-1]) {
			break
		}
		target, end := destination(text, scan.SkipSpace(text, colon+1))
		if end < 0 || end == target.Start {
			break
		}
		endsLine := func(at int) bool { return at >= 0 && scan.IsBlank(text[at:scan.LineEnd(text, at)]) }
		if next := scan.SkipSpace(text, end); next > end && endsLine(titleEnd(text, next)) {
			end = titleEnd(text, next)
		} else if !endsLine(end) {
			break
		}
		r.Define(text[i+1:colon-1], diag.Span{Start: start + target.Start, End: start + target.End})
		for len(lines) > 0 && lines[0].Start < start+end {
			lines = lines[1:]
		}
	}
	return lines
}

// ResolvesLabels reports whether a plugin makes a link of [text][any.identifier].
func (d *Dialect) ResolvesLabels() bool { return syntaxOf(d).autorefs }
