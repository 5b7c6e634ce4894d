package markdown

import (
	"strconv"
	"strings"

	"nbcheck/internal/markdown/scan"
)

// FootnoteLabel reads the "[^label]:" that starts a line, and returns its length, or 0.
func FootnoteLabel(line string) (label string, length int) {
	if end := LabelEnd(line, 0); end > len("[^]") && line[1] == '^' && scan.ByteAt(line, end) == ':' {
		return line[2 : end-1], end + 1
	}
	return "", 0
}

func (r *Reader) footnoteKey(label string) string {
	if r.syntax.python {
		return label
	}
	return strings.ToLower(label)
}

// DefineFootnote notes a footnote's label.
func (r *Reader) DefineFootnote(label string) {
	if r.footnotes == nil {
		r.footnotes = map[string]int{}
	}
	key := r.footnoteKey(label)
	if _, defined := r.footnotes[key]; !defined {
		r.footnotes[key] = len(r.Footnotes)
		r.Footnotes = append(r.Footnotes, Footnote{Label: key})
	}
}

// footnoteUse reads the [^label] at i, and returns its end, or -1.
func (s *scanner) footnoteUse(i int) int {
	if scan.ByteAt(s.Value, i+1) != '^' {
		return -1
	}
	end := LabelEnd(s.Value, i)
	if end < 0 {
		return -1
	}
	index, defined := s.footnotes[s.footnoteKey(s.Value[i+2:end-1])]
	if !defined {
		return -1
	}
	note := &s.Footnotes[index]
	note.Uses++
	if note.Uses == 1 {
		s.usedNotes++
		note.Number = s.usedNotes
	}
	s.replace(i, end, s.footnoteText(note))
	return end
}

// footnoteText is what a footnote's mark adds to a heading's slug.
func (s *scanner) footnoteText(note *Footnote) string {
	if s.Dialect.Flavor == GitHub {
		return strconv.Itoa(note.Number)
	}
	return ""
}
