package sandbox

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"nbcheck/internal/sandbox/confine"
)

const (
	noServer = "the sandbox cannot give it a server on loopback here, for want of user namespaces; see `nbcheck doctor`"
	noTemp   = "the sandbox cannot give it a /tmp of its own here, for want of user namespaces; use the folder that TMPDIR names, as tempfile does"
	inCopy   = "the sandbox runs it in a copy of the project here, for want of user namespaces, and it wrote to the checkout's own path; use a relative one"
	noRename = "the sandbox cannot rename a folder of the checkout, or a file to or from /tmp; shutil.move and mv can"
)

// Failure is what ended a block.
type Failure struct {
	// Causes holds the error and those that led to it, or a command's last words. It holds nothing
	// else that was printed, and no source code.
	Causes []string
	Began  time.Time // when the block did
	Silent bool      // it need not have said why: a command's status, or the end of a wait
}

// Unsupported says why a failure is this backend's, where another would have let the block run, or
// returns "". It excuses the block, so it goes by the supervisor's records wherever there are any.
func (w *Workspace) Unsupported(failure Failure) string {
	for _, cause := range failure.Causes {
		for line := range strings.Lines(cause) {
			if reason := w.unsupportedIn(line, failure.Began); reason != "" {
				return reason
			}
		}
	}
	if failure.Silent && w.refused(confine.Dialled, failure.Began) {
		return noServer
	}
	return ""
}

func (w *Workspace) refused(refusal confine.Refusal, since time.Time) bool {
	_, found := w.view.Recorded(refusal, since)
	return found
}

func (w *Workspace) unsupportedIn(line string, began time.Time) string {
	switch backend := w.box.setup.Backend; {
	case backend == confine.None:
	case crossDevice.in(line):
		if !slices.ContainsFunc(pathsIn(line), w.isForeign) {
			return noRename
		}
	case backend == confine.Namespaces:
	case strings.Contains(line, cannotConfine+" ("):
		return "nbcheck cannot run within its own sandbox here, for want of user namespaces"
	case backend == confine.Seatbelt:
		if !w.options.Network && denied.in(line) && binding.in(line) {
			return noServer
		}
	case !w.options.Network && noProtocol.in(line),
		noAddress.in(line) && w.refused(confine.Listened, time.Time{}),
		refused.in(line) && w.refused(confine.Dialled, time.Time{}):
		return noServer
	case noDatabase.in(line):
		if path, found := w.view.Recorded(confine.Strayed, began); found {
			return w.strayReason(path)
		}
	case denied.in(line):
		for _, named := range append(pathsIn(line), strings.FieldsFunc(line, func(c rune) bool { return c == ' ' || c == ':' })...) {
			path, found := w.view.Recorded(confine.StrayedTo(named), time.Time{})
			if found && (path == filepath.Clean(named) || strings.HasSuffix(path, "/"+filepath.Clean(named)) || path == w.realPath(named)) {
				return w.strayReason(path)
			}
		}
	}
	return ""
}

func (w *Workspace) strayReason(path string) string {
	if confine.Within(path, w.box.setup.Project) {
		return inCopy
	}
	return noTemp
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
