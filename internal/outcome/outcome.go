// Package outcome holds what every engine returns.
package outcome

import (
	"encoding/json"
	"strings"
	"time"

	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
	"nbcheck/internal/source"
)

// Status is how a block ended.
type Status string

// Every block ends in exactly one of these.
const (
	Passed     Status = "passed"
	Failed     Status = "failed"
	Skipped    Status = "skipped"    // its author asked for that, or its marker was not selected
	Blocked    Status = "blocked"    // an earlier block failed or ended the program
	Unverified Status = "unverified" // it could not be judged here
)

// Run is what came of one document.
type Run struct {
	Document *notebook.Document
	Results  []*Result // one a block, in the document's order
	Unlisted []Status  // of the docstrings that are made at run time, which are no blocks of the document
	Duration time.Duration
	Notes    []string          // for the user: which interpreter ran it, a replaced kernel
	Widgets  json.RawMessage   `json:",omitempty"` // final widget state by model id, as in a notebook's metadata
	Files    map[string][]byte // the declared outputs that it wrote, by path from the project's root
	Findings []diag.Finding    // about no single block
	Kernel   string            // the name of the Jupyter kernel that ran it, unless that was the project's Python
	Folders  Folders
	Versions Versions // of what ran it, and of what it loaded
	Read     []string // the real paths of the files that it and its group have read and the folders that they have listed, if the command asked
	Cached   bool     // it did not run now: this is an earlier run whose inputs are unchanged
}

// Folders is where code saw the project, its home, its temporary files and Python's prefix, which differs by run.
type Folders struct{ Project, Home, Temp, Environment string }

// Result is what came of one block.
type Result struct {
	Block    *notebook.Block
	Status   Status
	Reason   string // for every status but Passed
	Missing  string // the requirement that an unverified or skipped block lacks: "python", "go", "postgres"
	Outputs  []Output
	Error    *Error // what it raised, even where that was expected
	Duration time.Duration

	Deselected  bool // skipped by this command's flags, not by its author
	Ended       bool // the program is gone: an exit, a crash or a time-out
	Interpreted bool // run by yaegi, not compiled
	Compared    bool // its output was held against what the page shows
	Varies      bool // one of its examples says that its output is not always the same

	Mismatches []Mismatch
	Edits      []Edit // that mend its stale output, under --update-output
	Findings   []diag.Finding
}

// Error is an exception, a compile error, a crash or a time-out.
type Error struct {
	Type   string   // "ZeroDivisionError"; empty where the language has none
	Bases  []string // the type's ancestors, for `raises`
	Text   string
	At     diag.Location // the innermost frame in the block, if known
	Detail string        // the traceback, with frames at their real lines
	Causes []string      // the exceptions that led to it, each as "Type: text"
	Fatal  bool          // a time-out, a crash or a limit, which `raises` never excuses
}

// Line is the error as the last line of a traceback has it.
func (e *Error) Line() string { return strings.Trim(e.Type+": "+e.Text, ": ") }

// UndefinedName returns the name that Python's NameError is about. The error may be nil.
func (e *Error) UndefinedName() (name string, isNameError bool) {
	if e == nil || e.Type != "NameError" {
		return "", false
	}
	name, _, _ = strings.Cut(strings.TrimPrefix(e.Text, "name '"), "'")
	return name, true
}

// Mismatch is output that differs from what the page shows.
type Mismatch struct {
	At        diag.Location
	Want, Got string
	Fix       *Edit  // makes the page show Got
	Advice    string // why there is no Fix, or what to do instead
}

// Edit replaces bytes of a file on disk.
type Edit struct {
	File *source.Text // as it was read
	Span diag.Span
	Text string
}
