package sandbox

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"nbcheck/internal/sandbox/confine"
)

// These are what the sandbox cannot do for a block, so that the block is neither
// passed nor failed.
const (
	noServer  = "the sandbox cannot give it a server on loopback on macOS; mark the document `network` and pass --run-network"
	noRename  = "the sandbox cannot rename a folder of the checkout, or a file to or from /tmp, for this program; mv can"
	noLink    = "a file of the checkout gets a new inode in the sandbox when it is linked; give `git clone` the flag --no-hardlinks"
	noProc    = "the sandbox lets nothing in /proc be written"
	noNesting = "nbcheck cannot run within its own sandbox here, for want of user namespaces; see `nbcheck doctor`"
)

// Unsupported says what the backend could not do for a block that began at a time, or returns "".
// The causes are those of its failure, if any: the error and those that led to it, or a command's
// last words. They hold nothing else that was printed, and no source code, so a failed assertion has none.
func (w *Workspace) Unsupported(began time.Time, failed bool, causes []string) string {
	if w == nil || !w.box.confined() { // a block that no engine ran has no workspace
		return ""
	}
	for line := range strings.Lines(strings.Join(causes, "\n")) {
		switch backend := w.box.setup.Backend; {
		case crossDevice.in(line) && !slices.ContainsFunc(pathsIn(line), w.isForeign):
			return noRename
		case denied.in(line) && strings.Contains(line, "/proc/self/"):
			return noProc
		case relinked.in(line):
			return noLink
		case strings.Contains(line, cannotConfine+" (") && backend != confine.Namespaces:
			return noNesting
		case backend == confine.Seatbelt && !w.options.Network && denied.in(line) && binding.in(line):
			return noServer
		}
	}
	if w.box.setup.Backend == confine.Namespaces {
		if reason := w.view.LostTrack(w.box.setup.Project, began, w.options.Maps); reason != "" {
			return reason
		}
	}
	if reason := w.view.Noted(confine.Distorted, began); reason != "" || !failed && len(causes) == 0 {
		return reason
	}
	return w.view.Noted(confine.Refused, began)
}

// isForeign reports whether a path is a file outside the workspace's own folders, which may well lie on
// another device without any sandbox.
func (w *Workspace) isForeign(path string) bool {
	home, temp := w.Folders()
	if !filepath.IsAbs(path) || confine.Within(path, home, temp, "/tmp", "/var/tmp") || isProgram(path) {
		return false
	}
	return !confine.Within(w.realPath(path), w.box.setup.Project)
}
