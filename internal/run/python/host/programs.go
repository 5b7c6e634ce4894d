package host

import (
	"context"

	"nbcheck/internal/run/engine"
)

// Programs names the interpreter that would run a job. It starts none, unless one must be built.
func (h *Host) Programs(ctx context.Context, job *engine.Job) []string {
	if h.InlineDeps || job.Doc.Settings.Python != "" {
		python, err := h.InterpreterFor(ctx, job.Doc)
		if err != nil {
			return nil
		}
		return []string{python.Path}
	}
	picked, _ := h.pick() // without one, its path is empty
	return []string{picked.path}
}
