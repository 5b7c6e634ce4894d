package page

import (
	"slices"
	"strings"
)

// request is one order to py/nbcheck_page.py.
type request struct {
	Do string `json:"do"` // "open", "setup", "teardown", "check" or "run"

	// To open the document, once in each process.
	Open *opening `json:"open,omitempty"`

	// To have pytest set up the fixtures of a doctest, which last until the teardown.
	Name string `json:"name"`
	Last bool   `json:"last"`

	// To ask the interpreter's own checker, which a project may have replaced.
	Want    string   `json:"want,omitempty"`
	Got     string   `json:"got,omitempty"`
	Options []string `json:"options,omitempty"`

	// To run code.
	Space    space   `json:"space"`
	Block    *int    `json:"block"` // nil for code that is not the document's
	Lend     *int    `json:"lend"`  // the blocks of the page's own namespace after this one may read its names
	Pieces   []piece `json:"pieces"`
	Record   bool    `json:"record"`
	Tolerant bool    `json:"tolerant"` // an exception does not stop the later pieces
}

// space names one of a process's namespaces. It begins when it is first named, or anew under another number.
type space struct {
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Number int    `json:"number"` // with none, it begins anew each time
}

// The kinds of namespace.
const (
	mainSpace      = "main"      // a module called __main__
	groupSpace     = "group"     // a bare dict, as Sphinx gives to a group of tests
	docstringSpace = "docstring" // a copy of a module's globals
)

// opening tells a process which document it runs.
type opening struct {
	Path    string   `json:"path"`
	Suite   *suite   `json:"suite"`   // nil for a page that no other runner has
	Stay    bool     `json:"stay"`    // in the document's folder, though its suite has another
	Filters []string `json:"filters"` // of warnings

	// Of a Sphinx page: the dotted names whose modules autodoc would have imported.
	Documented []string `json:"documented"`

	// Of a module.
	Folder  string   `json:"folder"` // from which it is imported
	Module  string   `json:"module"`
	Written []string `json:"written"` // the names of the docstrings in its source
	Loose   bool     `json:"loose"`   // one of those is a plain string, which may document something elsewhere
}

// reply is the answer to any request.
type reply struct {
	Pieces []report
	Agrees bool

	// To the opening.
	Fixtures   bool     // pytest is there to set them up
	Registered []string // doctest's options, if the project has loaded doctest
	Docstrings []*found
	Sphinx     struct {
		Setup, Cleanup string
		Flags          []string
	}
}

// found is a docstring as the imported module has it.
type found struct {
	Name, Text string
	Elsewhere  bool     // it is another module's
	Skip       bool     // by __doctest_skip__
	Requires   []string // by __doctest_requires__
}

// piece is what is compiled at once: a block, or one example of a transcript.
type piece struct {
	Code     string `json:"code"`
	File     string `json:"file"`
	Lines    []int  `json:"lines"`    // the block's line for each of its own, where they differ
	Prompted bool   `json:"prompted"` // it prints its value, as at the interpreter's prompt
	Example  bool   `json:"example"`  // it has an expected output, so its exception is recorded
	Warnings string `json:"warnings"` // "ignore", "show" or ""
	Raises   string `json:"raises"`   // the exception that the page shows for it
	Shown    []int  `json:"shown"`    // the lines of expressions whose values are recorded
}

// report is what one piece did.
type report struct {
	Writes []write
	Cut    bool // it printed more than is recorded
}

// What is recorded besides standard output and error.
const (
	valueStream  = "value"  // of a shown expression
	textStream   = "text"   // that value, as print would show it
	raisedStream = "raised" // the last lines of an example's traceback
)

func (r report) raised() string { return printed(r.Writes, raisedStream) }

type write struct {
	Stream string
	Stack  [][2]int // the block and line of each of the page's frames, innermost first
	Direct bool     // the innermost of them made the write itself
	Text   string
}

// printed joins what was written to some streams.
func printed(writes []write, streams ...string) string {
	var text strings.Builder
	for _, w := range writes {
		if slices.Contains(streams, w.Stream) {
			text.WriteString(w.Text)
		}
	}
	return text.String()
}
