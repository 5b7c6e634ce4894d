package notebook

import (
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/markdown"
)

// This file is the table of formats. Other packages ask a row for a trait, and never compare it with
// another row, so a new format needs only its row and its reader.

// Format is one way to store a document.
type Format struct {
	Name string // as a message would put it

	// Extensions, in lower case, choose the row and its reader. A format that is told by a file's
	// content has neither: the reader for the file's extension picks it.
	Extensions []string
	read       func(*reader)

	Visibility Visibility
	Engine     Engine // runs every block; if none, each block's language decides

	Prose      bool // it is written to be read, so it has headings and links, and may be translated
	Fenced     bool // its blocks are examples within a page, not a notebook's cells
	Script     bool // the file is Python source
	JSON       bool // nbformat's JSON: its text is escaped, and it stores outputs and metadata
	Paragraphs bool // its cells need no marks: each paragraph is one
	Rendered   bool // the file is itself an output, which is compared but not run
	Unread     bool // documentation that nbcheck cannot read, and must not pass in silence
}

// Visibility is the rule by which a block sees the names that others bind.
type Visibility int

// The rules.
const (
	NoNames Visibility = iota
	InOrder            // from the top down
	Graph              // every cell sees every other, and their order is that of their dependencies
)

var rMarkdownExtensions = []string{".rmd", ".rmarkdown"}

// The formats that an extension chooses.
var (
	Jupyter = &Format{
		Name: "Jupyter", Extensions: []string{".ipynb"}, read: (*reader).readJupyter,
		Visibility: InOrder, Engine: JupyterEngine, Prose: true, JSON: true,
	}
	Markdown = &Format{
		Name: "Markdown", Extensions: slices.Concat(markdown.FileExtensions, []string{".mdx", ".qmd", ".myst"}, rMarkdownExtensions), read: (*reader).readPage,
		Visibility: InOrder, Prose: true, Fenced: true,
	}
	RST = &Format{
		Name: "reStructuredText", Extensions: []string{".rst", ".rest"}, read: (*reader).readRST,
		Visibility: InOrder, Prose: true, Fenced: true,
	}
	HTML = &Format{Name: "HTML", Extensions: []string{".html", ".htm"}, read: func(r *reader) { r.isText() }, Rendered: true}

	formats = []*Format{
		Jupyter, Markdown, RST, HTML,
		{Name: "Python", Extensions: []string{".py"}, read: (*reader).readScript, Script: true},

		{Name: "AsciiDoc", Extensions: []string{".adoc", ".asciidoc"}, Unread: true},
		{Name: "LaTeX", Extensions: []string{".tex", ".rnw"}, Unread: true},
		{Name: "Org", Extensions: []string{".org"}, Unread: true},
		{Name: "Typst", Extensions: []string{".typ"}, Unread: true},
		{Name: "Texinfo", Extensions: []string{".texi", ".texinfo"}, Unread: true},
		{Name: "Textile", Extensions: []string{".textile"}, Unread: true},
		{Name: "MediaWiki", Extensions: []string{".mediawiki"}, Unread: true},
		{Name: "Markdoc", Extensions: []string{".mdoc"}, Unread: true},
		{Name: "Julia Markdown", Extensions: []string{".jmd"}, Unread: true},
		{Name: "Livebook", Extensions: []string{".livemd"}, Unread: true},
	}
)

// The formats that a file's content chooses.
var (
	Percent        = &Format{Name: "percent script", Visibility: InOrder, Engine: JupyterEngine, Prose: true, Script: true}
	Light          = &Format{Name: "light script", Visibility: InOrder, Engine: JupyterEngine, Prose: true, Script: true, Paragraphs: true}
	Databricks     = &Format{Name: "Databricks script", Visibility: InOrder, Engine: JupyterEngine, Prose: true, Script: true}
	Gallery        = &Format{Name: "sphinx-gallery script", Visibility: InOrder, Engine: JupyterEngine, Prose: true, Script: true}
	Marimo         = &Format{Name: "marimo", Visibility: Graph, Engine: MarimoEngine, Prose: true, Script: true}
	MarimoMarkdown = &Format{Name: "marimo Markdown", Visibility: Graph, Engine: MarimoEngine, Prose: true}

	// Module is Python with examples in its docstrings. It is a document only to a command that runs those.
	Module = &Format{Name: "Python module", Script: true}

	// PlainText is any file that is no document. It is only searched for links into the published site.
	PlainText = &Format{Name: "text"}
)

// FormatOf returns the format that a file's extension, in any case, stands for.
func FormatOf(path string) *Format {
	extension := strings.ToLower(filepath.Ext(path))
	for _, format := range formats {
		if slices.Contains(format.Extensions, extension) {
			return format
		}
	}
	return PlainText
}

// FormatOfPage is FormatOf for a file that Sphinx or doctest takes for a page, whatever its extension.
func FormatOfPage(path string) *Format {
	if format := FormatOf(path); format.HasReader() {
		return format
	}
	return RST
}

// HasReader reports whether a file with the format's extension is, or may turn out to be, a document.
func (f *Format) HasReader() bool { return f.read != nil }

// IsDocument is false for a file that is only text to nbcheck, such as an ordinary Python module.
func (f *Format) IsDocument() bool { return f.Prose || f.Rendered || f.Visibility != NoNames }
