// Package markdown reads a page as its renderer would, and lists what checks need from it.
package markdown

import (
	"nbcheck/internal/diag"
	"nbcheck/internal/source"
)

// Flavor is a family of Markdown renderers.
type Flavor int

// The flavors. GitHub's is for every file outside a site.
const (
	GitHub Flavor = iota
	MkDocs
	Hugo
	Docusaurus
	Jupyter
	MyST
	Quarto
)

// Dialect is one site's Markdown. It is shared by the site's pages, and read only.
type Dialect struct {
	Flavor Flavor
	MDX    bool
	// Root is the folder against which includes resolve: that of the site's config.
	Root string
	// Extensions holds MkDocs' markdown_extensions by name, without "markdown.extensions.", with
	// their options. A YAML tag such as !!python/name:a.b is a PythonObject.
	Extensions map[string]map[string]any
}

// PythonObject is a value that mkdocs.yml gives with a !!python tag.
type PythonObject struct {
	Name     string
	Keywords map[string]any
}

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

	Problems diag.Verdict // bad front matter, a missing include, a limit that was passed
}

// Fence is a fenced code block that the reader is shown.
type Fence struct {
	Span diag.Span    // from the opening marks to the end of the closing ones
	Info string       // all that follows the opening marks, trimmed
	Code *source.Text // without its container's indentation or quote marks
	// Prefix is what must start a new line of Code on disk: indentation and quote marks.
	Prefix string
}

// Comment is an HTML or MDX comment outside code.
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
	Text  string // as the slug rule sees it
	ID    string // if the author gave one
}

// Link is a link or an image.
type Link struct {
	Span    diag.Span // of the target; for a reference link, in its definition
	Written string    // the target as its author wrote it
	Target  string    // with escapes and entities resolved
	HTML    bool      // from raw HTML, which generators do not rewrite
	Image   bool
}
