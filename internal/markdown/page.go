// Package markdown reads a page as its renderer would, and lists what checks need from it.
//
// A page is read in two steps. A block reader (goldmark for the CommonMark family, package mkdocs for
// Python-Markdown, whose block rules differ throughout) finds fences, definitions and runs of
// prose. Then one scanner takes links, comments and ids from the prose, without building a tree.
// What a step has dealt with is masked in a copy of the same length, so offsets never shift.
package markdown

import (
	"slices"

	"nbcheck/internal/diag"
	"nbcheck/internal/markdown/scan"
	"nbcheck/internal/rst"
	"nbcheck/internal/source"
)

// Page is what one Markdown text holds, each list in reading order. Spans are in Text.
type Page struct {
	Text        *source.Text // after line ends were normalised and includes expanded
	Dialect     *Dialect
	FrontMatter map[string]any
	Body        int // where the text after the front matter starts

	Fences   []Fence
	Comments []Comment
	Tables   []Table
	Headings []Heading
	Links    []Link
	// Undefined lists each [text][label] that has no definition. Its span and target are the label.
	Undefined []Link
	Imports   []string // the modules that MDX takes names from

	Sphinx *rst.Page // MyST's directives, roles and labels

	// Documented has the identifiers of mkdocstrings' `::: name`, and Referenced those of its [text][name].
	Documented, Referenced []diag.Span

	Expressions []Expression

	Anchors   []Anchor
	Footnotes []Footnote
	Listings  []Listing
	TabSets   []TabSet
	// AnchorsUnchecked says why the built page may have ids that its source does not show.
	AnchorsUnchecked string

	Problems diag.Verdict // bad front matter, a missing include, a limit that was passed
	// Sought has the paths at which each missing include was looked for, by its finding's subject.
	Sought map[string][]string

	expanded bool // Text holds included files
}

// FenceAt returns the fence that holds an offset, or nil.
func (p *Page) FenceAt(at int) *Fence {
	if i, found := slices.BinarySearchFunc(p.Fences, at, func(f Fence, at int) int { return scan.Place(f.Span, at) }); found {
		return &p.Fences[i]
	}
	return nil
}

// Fence is a fenced code block that the reader is shown.
type Fence struct {
	Span diag.Span    // from the opening marks to the end of the closing ones
	Info string       // all that follows the opening marks, trimmed
	Code *source.Text // without its container's indentation or quote marks
	// Prefix is what must start a new line of Code on disk: indentation and quote marks.
	Prefix string
	// Garbled marks a fence that its author meant, but that MkDocs shows as plain text.
	Garbled bool
	Nested  bool        // within a list, a quote or a directive, or itself a directive of colons
	Nodes   []*rst.Node // of MyST: the directive that it is, or what {eval-rst} holds
}

// Comment is an HTML, MDX or MyST comment outside code.
type Comment struct {
	Span diag.Span
	Text *source.Text // between the delimiters
}

// Table is a pipe table. Its first row is the header.
type Table struct {
	Span diag.Span
	Rows [][]string
}

// Heading is a heading, before any generator has given it an id.
type Heading struct {
	Span  diag.Span
	Level int
	Text  string // as the slug rule sees it; as written, if it has an ID
	ID    string // if the author gave one
	HTML  bool   // written as a tag, to which only some generators give an id
}

// Link is a link or an image. A definition is listed once, and only if it is used.
type Link struct {
	Span    diag.Span // of the target; for a reference link, in its definition
	Written string    // the target as its author wrote it
	Target  string    // with escapes and entities resolved
	HTML    bool      // from raw HTML, which generators do not rewrite
	Image   bool
}

// Anchor is an id that the author gave to something other than a Markdown heading.
type Anchor struct {
	ID  string
	Raw bool // in HTML that the renderer copies unread, so a heading may be given the same id
}

// Footnote is a footnote that the page defines.
type Footnote struct {
	Label  string
	Uses   int
	Number int // by first use, from 1; 0 if it has none
}

// TabSet is a row of MkDocs content tabs.
type TabSet struct {
	Extension string // the one that draws it
	Tabs      []*Tab
	// Heading is where the nearest heading above starts, in this container or one around it; else -1.
	Heading int
}

// Tab is one content tab.
type Tab struct {
	Title string // as the slug rule sees it
}

// Listing is a block of code that MkDocs highlights, and to whose lines it may give ids.
type Listing struct {
	ID               string // if the author gave one
	FirstLine, Lines int
	Grows            bool // a build puts a file's lines into it
}
