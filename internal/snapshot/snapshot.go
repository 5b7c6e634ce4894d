// Package snapshot turns a document's outputs into a small page without noise, and says how two
// such pages differ.
//
// Data goes one way: a run is recorded as Raw, which the project's rules build into a Snapshot,
// which is stored as a page. docs/reference/baseline-format.md describes the stored format.
package snapshot

import (
	"slices"
	"strings"

	"nbcheck/internal/compare"
	"nbcheck/internal/notebook"
	"nbcheck/internal/object"
	"nbcheck/internal/outcome"
)

// Snapshot is the normalised outputs of one document.
type Snapshot struct {
	Entries []*Entry
	Objects object.Set // at least the images that the outputs name
}

// State says why an entry has no outputs to compare.
type State string

// The states.
const (
	Ran     State = ""
	Ignored State = "ignored" // a marker says that its output does not count
	NotRun  State = "not-run" // it failed, was blocked or unverified, or was not selected
)

// Entry is the outputs of one block, one declared file, or a whole .html document.
type Entry struct {
	Key     string // a digest of the code, which follows an entry wherever it moves
	State   State
	Outputs []Output

	Block     *notebook.Block // nil where the document has no such block, or no longer
	Tolerance compare.Tolerance
}

// The keys of what is no block.
const (
	fileKey = "file:"
	pageKey = "page"
)

// File returns the path of the declared output that an entry stands for, or "".
func (c *Entry) File() string {
	if path, isFile := strings.CutPrefix(c.Key, fileKey); isFile {
		return path
	}
	return ""
}

// isSilent is true of an entry that a page leaves out.
func (c *Entry) isSilent() bool { return len(c.Outputs) == 0 && c.State == Ran }

// Output is one representation of one output.
type Output struct {
	Type        string // a MIME type, "stdout", "stderr" or "error"
	Text        string
	Markup      bool // Text is HTML, in which an object's name stands for an image
	Alternative bool // a richer form of the same output comes before it
}

func (c *Entry) stderr() string {
	if i := slices.IndexFunc(c.Outputs, isStderr); i >= 0 {
		return c.Outputs[i].Text
	}
	return ""
}

func (c *Entry) withoutStderr() []Output { return slices.DeleteFunc(slices.Clone(c.Outputs), isStderr) }

func isStderr(output Output) bool { return output.Type == outcome.Stderr }
