// Package notebook reads every format into one Document of Blocks.
package notebook

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"nbcheck/internal/config"
	"nbcheck/internal/diag"
	"nbcheck/internal/docsbuild"
	"nbcheck/internal/markdown"
	"nbcheck/internal/pytest"
	"nbcheck/internal/rst"
	"nbcheck/internal/source"
)

// Document is one file.
type Document struct {
	Path     string // absolute
	Format   *Format
	File     *source.Text
	Settings config.Document // from config, then from front matter or notebook metadata

	Blocks   []*Block       // the code, in the file's order; an empty cell is no block
	Listings []*Block       // a page's other fences, which nothing runs: data, and other languages
	Page     *markdown.Page // of a Markdown file
	Prose    []*source.Text // a notebook's Markdown cells, unparsed
	RST      *rst.Page      // of reStructuredText; also MyST's directives and roles, and a gallery's prose
	Sphinx   *rst.Sphinx    // the project that the page is part of, if any

	// Docstrings is a module's examples. A command that runs them makes them its Blocks too.
	Docstrings []*Block `json:"-"`
	// DocstringCode is the Python that they show without prompts, which nothing runs.
	DocstringCode []*Block `json:"-"`
	// Pytest is the project's settings, for a file that has prompts.
	Pytest      *pytest.Config
	EveryPrompt bool // by those, pytest runs the page as one doctest

	// Preamble is Python that a build runs before the page's blocks, which binds names for them.
	Preamble []string
	// HasUnreadCode says that a page shows what may be Python, and is no block.
	HasUnreadCode bool

	Kernel   string   // the kernelspec that a notebook names
	Language Language // of that kernel

	Executed bool           // it is a notebook, or a page whose build runs some of its fences
	Build    docsbuild.Plan // what its docs build would do with it
	Runners  Runners
	// Prologues is the code that the build runs unseen on each language's kernel, before the first cell.
	Prologues map[Language]string

	CanPair       bool   // it is a notebook whose cells nbcheck reads as jupytext does
	PairedFormats string // jupytext's `formats`
	Twin          string // the paired file that is checked and run in its place, if any

	// ModuleCode holds a marimo file's statements outside its cells, which bind nothing for them.
	ModuleCode *source.Text

	// Problems holds what reading found. An unreadable document has no blocks.
	Problems diag.Verdict

	metadata   string       // of an .ipynb file or a script's header, as JSON
	otherCells map[int]Cell // by number, a script's raw cells, and the metadata of its Markdown cells
}

// Block is one cell or fence of code.
type Block struct {
	Code      *source.Text // with "\n" line ends
	Start     *source.Text // begins where the block does on disk: at its fence, decorator or first line
	Language  Language
	Cell      int    // among all of a notebook's cells, from 1; 0 for a fence
	ID        string // the notebook's own cell id, or a marimo cell's name
	IPython   bool   // magics are allowed and a kernel runs it: notebook cells, MyST and Quarto cells
	Written   string // a fence's language as its author spelt it, in lower case
	Edition   string // of Rust, if its fence names one
	Markers   Markers
	Expected  *Expected
	Test      *Test      // if a runner of doctests takes it
	Docstring *Docstring // if it stands in one

	Inline  bool   // an expression within prose; in a notebook, Cell is that of the prose
	GoesOn  bool   // an error ends only its statement, as under knitr's error=TRUE, or in markdown-exec's shell
	Session string // names its namespace, if that is not the page's
	// Unverifiable says why the block may fail here and yet pass in the docs build.
	Unverifiable string

	// UncheckedNames says why a name that no block above binds may be bound here all the same.
	UncheckedNames string

	// Epilogue is Python that runs unseen after the cell: nbmake's mock and post_cell_execute.
	Epilogue *source.Text

	// Of a marimo cell. Its Code is what marimo compiles: dedented, without the final return.
	Params   []string // which bind nothing
	Setup    bool     // `with app.setup`
	Disabled bool     // marimo runs neither it nor its dependants

	// Injected marks the cell that assigns the parameters, which is not in the file.
	Injected bool

	executable bool // a page's cell, or other code that its build runs
	stored     storedRun
	metadata   string   // of a cell, as JSON
	options    []string // of a MyST cell, as lines of YAML
}

// spareBlocks spares a check most of its fresh memory: a Block is larger than the code of most cells.
var spareBlocks = sync.Pool{New: func() any { return new(Block) }}

func newBlock(content Block) *Block {
	block := spareBlocks.Get().(*Block)
	*block = content
	return block
}

// Release gives the document's blocks to a later Read. Calling it is optional.
func (d *Document) Release() {
	for _, block := range d.Blocks {
		*block = Block{}
		spareBlocks.Put(block)
	}
	d.Blocks = nil
}

// Location is where the block starts.
func (b *Block) Location() diag.Location {
	at := b.Start.Locate(0, 0)
	at.Cell, at.CellLine = b.Cell, 0
	return at
}

// IsBuilt reports whether a page's build runs the block, and so pays no heed to the output that it shows.
func (b *Block) IsBuilt() bool { return b.executable }

// IsExcused reports whether the block's author allows it to be wrong, so that no check may blame it.
func (b *Block) IsExcused() bool { return b.Markers.Skip || b.Markers.Raises || b.Markers.MayRaise }

// BuildRuns reports whether the build of the docs runs a page's block, which must then be complete.
func (d *Document) BuildRuns(block *Block) bool {
	isTested := block.Test != nil && block.Test.Directed && d.Sphinx.Uses("sphinx.ext.doctest")
	return (block.executable || isTested) && !block.Markers.NoRun
}

// Expected is the output that a page shows for a block, under an `output` marker.
type Expected struct {
	Text   *source.Text // a fence's content, or a table as written
	Prefix string       // what must start each new line of Text on disk
	Rows   [][]string   // if it is a table

	AnySpace bool // all white space is free
}

// Markers is what an author asked for one block, in any tool's spelling.
type Markers struct {
	Skip       bool
	SkipReason string // also says why a block is NoRun, where that is known
	Raises     bool
	RaisesType string
	MayRaise   bool // an error is tolerated but not expected, as under nbmake's allow_errors
	NoRun      bool // checked, not executed
	Fragment   bool // parsed only
	Run        bool // a shell block opts in
	Hidden     bool // set-up code in a comment
	Fresh      bool // starts a new namespace
	Continues  bool // stays in the namespace, on a page whose blocks are isolated
	Template   bool // holds template syntax, so it can be neither checked nor run

	Ignore   []diag.Rule
	Requires []string
	Fixtures []string // pytest's, which pytest-markdown-docs would bind
	Labels   []string // declared markers, such as network or slow
	Timeout  time.Duration

	IgnoreOutput bool
	CheckOutput  bool // compared even in lax mode
	Rtol, Atol   *float64
	DiffIgnore   []string    // pytest-notebook's paths, the notebook's and then the cell's
	DiffReplace  [][3]string // likewise: path, regular expression, replacement
}

func (d *Document) isQuarto() bool { return strings.EqualFold(filepath.Ext(d.Path), ".qmd") }

// Predefines reports whether the tool that renders the document gives its Python a name. Quarto runs
// the Python of a page with an R cell through reticulate, which offers R's variables as `r`.
func (d *Document) Predefines(name string) bool {
	hasR := name == "r" && slices.ContainsFunc(d.Blocks, func(b *Block) bool { return b.Language == R })
	return (name == "ojs_define" || hasR) && d.isQuarto()
}

// IsUnreadable reports whether the file, or enough of it to matter, could not be read.
func (d *Document) IsUnreadable() bool {
	return slices.ContainsFunc(d.Problems.Findings, func(f diag.Finding) bool { return f.Rule == diag.Unreadable })
}
