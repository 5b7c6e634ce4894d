package api

// Some code is meant not to fit today's API: it is about an earlier version or a planned one, or it
// shows a mistake. That is told from the page's path, and from the words just above the code.

import (
	"path"
	"slices"
	"strings"

	"nbcheck/internal/lazy"
	"nbcheck/internal/notebook"
	"nbcheck/internal/source"
)

const uncheckedVersion = "it is about another version, or shows what not to do"

var (
	// proposalPath is a page that sketches what may be built, and is then kept as a record.
	proposalPath = lazy.Regexp(`(^|/)(adrs?|rfcs?|designs?([-_]?(docs|notes))?|proposals|plans|\.planning|decisions|[gjknp]eps?)/|^specs/|` +
		`[-_]0\d{3}\.\w+$|(^|/)(adr|[a-z]{1,3}[ei]p)[-_]?\d+[-_.][^/]*$`)
	// datedPath is another page that nobody updates: a post, a release's notes, a copy for an old version.
	datedPath = lazy.Regexp(`(^|/)(_?posts|blogs?|news|releases?|changes|whats[-_]?new|versioned_docs|archived?|legacy|` +
		`(v|version[-_]?)\d+(\.[\dx]+)*|\d+(\.[\dx]+)+)/|` +
		`(^|\D)(19|20)\d\d[-_/][01]\d[-_/][0-3]\d(\D|$)|_template\.|[-_/]legacy\.|/v?\d+(\.[\dx]+)+\.\w+$|/\d{4}-[a-z][^/]*$|(^|/)(roadmap|news|releases?|release[-_]?notes?|whats[-_]?new)[-_.][^/]*$`)
	// migrationPath is a page whose code is old unless it is labelled as new.
	migrationPath = lazy.Regexp(`migrat(ion|ing|e)([-_./]|$)|upgrad(e|ing)|porting|deprecat|breaking|(^|[-_/])changes\.`)

	pinned      = lazy.Regexp(`pip install (?:-\S+ )*["']?([\w-]+)(?:\[[\w,-]*\])?==\d`)
	oldLabel    = lazy.Regexp(`(?i)^(before|old|previous(ly)?|former(ly)?|legacy|deprecated|removed|instead of|wrong|incorrect|bad|don'?t|do not|avoid|v?\d+\.[\dx]+|v\d+)\b`)
	newLabel    = lazy.Regexp(`(?i)^(after|new|now|current|correct|good|becomes)\b`)
	tab         = lazy.Regexp(`^\.\. [\w-]*tab[\w-]*::`)
	versionNote = lazy.Regexp(`version-?(changed|added|removed)|deprecated`)
	oldPhrase   = lazy.Regexp(`(?i)❌|\b(previously|formerly|used to (be|write|call|do|use)|no longer|deprecated|(was|were|been) (removed|renamed|replaced)|` +
		`(before|prior to|until) (version|release|v?\d)|(older|earlier|previous) (version|release)s?|(will|would) (fail|raise)|(not|n't) work)`)
)

// commentReach is how far above some code a comment may be about it, in bytes.
const commentReach = 2000

// longestLabel is how many words a line may have to be read as a label, and not as a sentence.
const longestLabel = 4

// Excuse returns a function that says why the code at an offset of one of a document's blocks, in any
// language, need not fit today's API; or "".
func (c *Checker) Excuse(doc *notebook.Document) func(*notebook.Block, int) string {
	return func(block *notebook.Block, offset int) string {
		if (&document{Checker: c, Document: doc}).isCodeOfAnotherVersion(block, offset) {
			return uncheckedVersion
		}
		return ""
	}
}

// isDated reports whether a file's path shows it to be about another version. It may be a page that
// the document includes.
func (d *document) isDated(path string) bool {
	return d.Format.Prose && (datedPath().MatchString(strings.ToLower(d.project.Rel(path))) || d.IsProposal(path))
}

// IsProposal reports whether a page's path shows it to be a design or a proposal.
func (c *Checker) IsProposal(path string) bool {
	return proposalPath().MatchString(strings.ToLower(c.project.Rel(path)))
}

// pinsOurs reports whether a notebook installs one release of the project, which need not be today's source.
func (d *document) pinsOurs() bool {
	if !d.Format.JSON || d.installed != nil {
		return false
	}
	return d.pins.Get(d.Path, func(string) bool {
		for _, block := range d.Blocks {
			for _, match := range pinned().FindAllStringSubmatch(block.Code.Value, -1) {
				if d.source.Packages()[strings.ReplaceAll(match[1], "-", "_")] != nil {
					return true
				}
			}
		}
		return false
	})
}

func (d *document) isMigrationGuide() bool {
	folder, name := path.Split(strings.ToLower(d.project.Rel(d.Path)))
	return d.Format.Prose && migrationPath().MatchString(path.Base(folder)+"/"+name)
}

// isReferenceToAnotherVersion reports whether the prose at a place may name what no longer exists.
func (d *document) isReferenceToAnotherVersion(at source.Place) bool {
	text := at.In.Value
	below, _, _ := strings.Cut(text[at.Start:], "\n\n")
	above := lastParagraph(text[:at.Start])
	before := lastParagraph(strings.TrimRight(text[:max(strings.LastIndex(text[:at.Start], "\n\n"), 0)], " \n"))
	return d.isDated(at.Path()) || d.project.IsChangelog(at.Path()) || d.project.IsChangelog(d.Path) || d.isMigrationGuide() ||
		oldPhrase().MatchString(above+" "+below) || versionNote().MatchString(before+" "+above)
}

// isCodeOfAnotherVersion reports whether the code at an offset of a block need not fit today's API.
func (d *document) isCodeOfAnotherVersion(block *notebook.Block, offset int) bool {
	if d.isDated(d.Path) || d.pinsOurs() {
		return true
	}
	for _, line := range introduction(d.Document, block, offset) {
		words := strings.FieldsFunc(tab().ReplaceAllString(line, ""), func(c rune) bool { return strings.ContainsRune(" \t#*_=:\"!`~()[]{}<>-", c) })
		label := strings.Join(words, " ")
		if first, _, explains := strings.Cut(strings.ReplaceAll(line, " — ", ": "), ": "); explains && !strings.Contains(first, " ") {
			words, label = []string{first}, first // as in "Wrong: it takes no length"
		}
		switch {
		case len(words) <= longestLabel && newLabel().MatchString(label):
			return false
		case len(words) <= longestLabel && oldLabel().MatchString(label), oldPhrase().MatchString(line):
			return true
		}
	}
	return d.isMigrationGuide()
}

// introduction returns what introduces the code at an offset, nearest first: the comments on its line
// and above it, and on a page the block's title, the paragraph above the block, and its heading.
func introduction(doc *notebook.Document, block *notebook.Block, offset int) []string {
	var lines []string
	rest, _, _ := strings.Cut(block.Code.Value[offset:], "\n")
	for line := range strings.Lines(block.Code.Value[max(offset-commentReach, 0) : offset+len(rest)]) {
		if _, comment, found := strings.Cut(strings.ReplaceAll(line, "// ", "# "), "# "); found {
			lines = append(lines, strings.TrimSpace(comment))
		}
	}
	slices.Reverse(lines)
	if !doc.Format.Fenced {
		return lines
	}
	file, start := block.Start.Origin(0)
	opening, _, _ := strings.Cut(file.Value[start:], "\n")
	if _, title, found := strings.Cut(opening, "title="); found {
		lines = append(lines, title)
	}
	above := strings.TrimRight(file.Value[:start], " \t\r\n")
	return append(lines, lastParagraph(above), lastHeading(above))
}

func lastParagraph(text string) string {
	start := len(text)
	for start > 0 {
		previous := strings.LastIndexByte(text[:start], '\n')
		if line := strings.TrimSpace(text[previous+1 : start]); line == "" || strings.HasPrefix(line, "```") {
			break
		}
		start = max(previous, 0)
	}
	return strings.Join(strings.Fields(text[start:]), " ")
}

// lastHeading finds one that has several #, which no comment in a block above is likely to.
func lastHeading(text string) string {
	start := strings.LastIndex(text, "\n##")
	if start < 0 {
		return ""
	}
	heading, _, _ := strings.Cut(text[start+1:], "\n")
	return strings.TrimSpace(heading)
}
