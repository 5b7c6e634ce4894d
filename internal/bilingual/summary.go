package bilingual

import (
	"crypto/sha256"
	"iter"
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/markdown"
	"nbcheck/internal/notebook"
	"nbcheck/internal/source"
)

// summary is all that pairing needs to know of a document.
type summary struct {
	empty  bool // nothing but front matter, comments and white space
	exempt bool // its own settings ignore missing-translation

	// The rest is filled in only for the drift check.
	unreadable bool
	headings   []heading
	blocks     int               // fences, and a notebook's code cells
	prose      [sha256.Size]byte // of its text outside code, with white space folded
	wordy      bool              // it has text that a translator would change
	stamp      stamp
}

type heading struct {
	level int
	text  string
	at    diag.Location
}

func summarise(doc *notebook.Document, drift bool) *summary {
	s := &summary{
		exempt:     slices.Contains(doc.Settings.Ignore, diag.MissingTranslation),
		unreadable: doc.IsUnreadable(),
	}
	switch {
	case doc.Page != nil:
		s.empty = !s.unreadable && isBlank(doc.Page)
	case s.unreadable:
		s.empty = doc.File != nil && doc.File.Value != "" && strings.TrimSpace(doc.File.Value) == ""
	default:
		s.empty = len(doc.Blocks) == 0 && !slices.ContainsFunc(doc.Prose, func(cell *source.Text) bool { return strings.TrimSpace(cell.Value) != "" })
	}
	if drift && !s.unreadable {
		s.outline(doc)
	}
	return s
}

func isBlank(page *markdown.Page) bool {
	offset := page.Body
	for _, comment := range page.Comments {
		if strings.TrimSpace(page.Text.Value[min(offset, comment.Span.Start):comment.Span.Start]) != "" {
			return false
		}
		offset = max(offset, comment.Span.End)
	}
	return strings.TrimSpace(page.Text.Value[offset:]) == ""
}

// outline records what a faithful translation keeps, and what it changes.
func (s *summary) outline(doc *notebook.Document) {
	var pages []*markdown.Page
	if doc.Page != nil {
		pages, s.stamp = append(pages, doc.Page), stampOf(doc.Page)
	} else {
		s.blocks = len(doc.Blocks)
		for _, cell := range doc.Prose {
			pages = append(pages, markdown.ParseCell(cell))
		}
	}
	var words []string
	for _, page := range pages {
		s.blocks += len(page.Fences)
		for _, h := range page.Headings {
			s.headings = append(s.headings, heading{h.Level, strings.Clone(h.Text), page.Text.Locate(h.Span.Start, h.Span.End)})
		}
		for offset, line := range proseLines(page) {
			// What is included is the same file for both, and is not this page's to translate.
			if file, _ := page.Text.Origin(offset); file.Path() == doc.Path {
				words = append(words, strings.Fields(line)...)
				s.wordy = s.wordy || isSentence(line)
			}
		}
	}
	s.prose = sha256.Sum256([]byte(strings.Join(words, " ")))
}

// proseLines yields the lines of a page's body that are outside fences, with their offsets.
func proseLines(page *markdown.Page) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		offset, fences := page.Body, page.Fences
		for line := range strings.Lines(page.Text.Value[page.Body:]) {
			for len(fences) > 0 && fences[0].Span.End <= offset {
				fences = fences[1:]
			}
			if inFence := len(fences) > 0 && fences[0].Span.Start < offset+len(line); !inFence && !yield(offset, line) {
				return
			}
			offset += len(line)
		}
	}
}

// isSentence tells a line of prose from a title, a tag or a directive, which can rightly be the
// same in every language.
func isSentence(line string) bool {
	line = strings.TrimSpace(line)
	isDirective := slices.ContainsFunc([]string{"#", "<", "{", ":::", "--8<--", "![", "[![", "///", "import "}, func(start string) bool { return strings.HasPrefix(line, start) })
	return line != "" && !isDirective
}
