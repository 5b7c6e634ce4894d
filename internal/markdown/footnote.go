package markdown

import (
	"strconv"
	"strings"
)

// footnoteLabel reads the "[^label]:" that starts a line, and returns its length, or 0.
func footnoteLabel(line string) (label string, length int) {
	if end := labelEnd(line, 0); end > len("[^]") && line[1] == '^' && byteAt(line, end) == ':' {
		return line[2 : end-1], end + 1
	}
	return "", 0
}

func (r *reader) footnoteKey(label string) string {
	if r.syntax.python {
		return label
	}
	return strings.ToLower(label)
}

func (r *reader) defineFootnote(label string) {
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
	if byteAt(s.text, i+1) != '^' {
		return -1
	}
	end := labelEnd(s.text, i)
	if end < 0 {
		return -1
	}
	index, defined := s.footnotes[s.footnoteKey(s.text[i+2:end-1])]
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
