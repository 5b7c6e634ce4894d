package golang

import (
	"fmt"

	"nbcheck/internal/disk"
	"nbcheck/internal/gocode"
)

// joinWorkspace returns the lines of a go.work that join the current folder to a module, and to the
// other modules of that one's own workspace.
func joinWorkspace(module *gocode.Module) string {
	lines, work := "use .\n", module.Workspace
	if work == nil {
		return lines + fmt.Sprintf("use %q\n", module.Dir)
	}
	for _, dir := range work.Uses() {
		lines += fmt.Sprintf("use %q\n", dir)
	}
	for _, replace := range work.Replace {
		if replace.New.Version == "" {
			replace.New.Path = disk.Resolve(work.Dir, replace.New.Path)
		}
		lines += fmt.Sprintf("replace %s %s => %q %s\n", replace.Old.Path, replace.Old.Version, replace.New.Path, replace.New.Version)
	}
	return lines
}
