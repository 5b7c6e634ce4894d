package host

import (
	"context"
	"fmt"

	"nbcheck/internal/run/process"
	"nbcheck/internal/sandbox"
)

// Serve starts a script that runs no document, but answers requests in a workspace.
func (h *Host) Serve(ctx context.Context, script *Script, workspace *sandbox.Workspace, args []string) (*process.Child, error) {
	python, err := h.Interpreter(ctx)
	if err != nil {
		return nil, err
	}
	command, err := h.command(script, Launch{Python: python, Args: args}, &document{PassedOver: []string{}, Hooks: []any{}})
	if err != nil {
		return nil, err
	}
	child, err := process.StartChild(workspace.Start, command, true)
	if err != nil {
		return nil, err
	}
	if err := greeting(ctx, child); err != nil {
		child.Close()
		return nil, fmt.Errorf("%s could not start: %w", h.Shown(python.Path), err)
	}
	return child, nil
}
