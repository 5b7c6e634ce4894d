package host

import (
	_ "embed"

	"nbcheck/internal/run/engine"
)

//go:embed nbcheck_workspace.py
var workspaceSource string

// workspaceHook lets Python rename folders and import what it installs under every backend.
func workspaceHook() *Hook {
	return &Hook{Source: workspaceSource, Start: func(job *engine.Job) any {
		return map[string]bool{"renames": !job.Workspace.RenamesEverything()}
	}}
}
