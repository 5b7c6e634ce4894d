package sandbox

import (
	"errors"

	"nbcheck/internal/sandbox/confine"
)

// Input is a real file or folder on which a workspace's code depended. It need not exist. Its path
// has no symbolic link but at its end: each link on the way is an input of its own.
type Input struct {
	Path  string
	Use   Use
	Names string // for Listed: a doublestar pattern for the names that mattered, or "" for all
}

// Use is what code learned of a file.
type Use byte

// The uses. Each of the later ones includes Examined.
const (
	Examined Use = 'e' // whether it exists, its type, a file's size and mode, and a link's target
	Read     Use = 'r' // a file's content
	Listed   Use = 'l' // the names and types of a folder's entries, but for those that the sandbox Hides
)

// Inputs returns, in order, all that the workspace's processes and the warm ones from which they
// were forked have used so far. The error says why that is not known.
func (w *Workspace) Inputs() ([]Input, error) {
	return nil, errors.New("the sandbox does not record what documents read")
}

// Hides reports whether a real path is hidden from all code.
func (s *Sandbox) Hides(path string) bool { return confine.Within(path, s.setup.Hidden...) }
