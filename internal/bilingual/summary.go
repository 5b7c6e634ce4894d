package bilingual

import (
	"crypto/sha256"
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outline"
)

// summary is all that pairing needs to know of a document.
type summary struct {
	empty  bool // nothing but front matter, comments and white space
	exempt bool // its own settings ignore missing-translation

	// The rest is filled in only for the drift check.
	unreadable bool
	headings   []outline.Heading
	blocks     int               // fences, and a notebook's code cells
	prose      [sha256.Size]byte // of its text outside code, with white space folded
	wordy      bool              // it has text that a translator would change
	stamp      stamp
}

func summarise(doc *notebook.Document, drift bool) *summary {
	s := &summary{
		empty:      outline.IsEmpty(doc),
		exempt:     slices.Contains(doc.Settings.Ignore, diag.MissingTranslation),
		unreadable: doc.IsUnreadable(),
	}
	if drift && !s.unreadable {
		structure := outline.StructureOf(doc)
		s.headings, s.blocks, s.stamp = structure.Headings, structure.Blocks, stampOf(structure.FrontMatter)
		s.wordy = slices.ContainsFunc(structure.Prose, isSentence)
		s.prose = sha256.Sum256([]byte(oneLine(strings.Join(structure.Prose, " "))))
	}
	return s
}

// isSentence tells a line of prose from a title, a tag or a directive, which can rightly be the
// same in every language.
func isSentence(line string) bool {
	line = strings.TrimSpace(line)
	isDirective := slices.ContainsFunc([]string{"#", "<", "{", ":::", "--8<--", "![", "[![", "///", "import "}, func(start string) bool { return strings.HasPrefix(line, start) })
	return line != "" && !isDirective
}
