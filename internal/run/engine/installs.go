package engine

import (
	"slices"
	"strings"

	"nbcheck/internal/notebook"
)

// Installs reports whether the job's code may install packages. A wrong yes only makes its imports a
// little slower, and after a wrong no the installer's failure names the sandbox.
func (j *Job) Installs() bool {
	return slices.ContainsFunc(j.Blocks, func(block *notebook.Block) bool { return strings.Contains(block.Code.Value, "install") })
}
