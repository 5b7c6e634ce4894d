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

// Shortfall says why a failure is this backend's, where another would have let the block run, or
// returns "". It excuses the block, so it goes by the supervisor's records wherever there are any.
func (r *Room) Shortfall(failure Failure) string {
	for _, cause := range failure.Causes {
		for line := range strings.Lines(cause) {
			if reason := r.shortfallIn(line, failure.Began); reason != "" {
				return reason
			}
		}
	}
	if failure.Silent && r.refused(confine.Dialled, failure.Began) {
		return noServer
	}
	return ""
}

func (r *Room) refused(refusal confine.Refusal, since time.Time) bool {
	_, found := r.view.Recorded(refusal, since)
	return found
}

func (r *Room) shortfallIn(line string, began time.Time) string {
	switch backend := r.box.setup.Backend; {
	case backend == confine.None:
	case mentions(line, "[errno 18] invalid cross-device link", ": invalid cross-device link"):
		if !slices.ContainsFunc(pathsIn(line), r.isForeign) {
			return noRename
		}
	case backend == confine.Namespaces:
	case strings.Contains(line, cannotConfine+" ("):
		return "nbcheck cannot run within its own sandbox here, for want of user namespaces"
	case backend == confine.Seatbelt:
		if !r.options.Network && mentions(line, "operation not permitted") && mentions(line, "bind") {
			return noServer
		}
	case !r.options.Network && mentions(line, "[errno 93] protocol not supported", "socket: protocol not supported"),
		mentions(line, "cannot assign requested address", "could not bind") && r.refused(confine.Listened, time.Time{}),
		isRefusal(line) && r.refused(confine.Dialled, time.Time{}):
		return noServer
	case mentions(line, "unable to open database file"): // SQLite names no path
		if path, found := r.view.Recorded(confine.Strayed, began); found {
			return r.strayReason(path)
		}
	case isDenial(line):
		for _, named := range append(pathsIn(line), strings.FieldsFunc(line, func(c rune) bool { return c == ' ' || c == ':' })...) {
			path, found := r.view.Recorded(confine.StrayedTo(named), time.Time{})
			if found && (path == filepath.Clean(named) || strings.HasSuffix(path, "/"+filepath.Clean(named)) || path == r.realPath(named)) {
				return r.strayReason(path)
			}
		}
	}
	return ""
}

func (r *Room) strayReason(path string) string {
	if confine.Within(path, r.box.setup.Project) {
		return inCopy
	}
	return noTemp
}

// isForeign reports whether a path is a file outside the room's own folders, which may well lie on
// another device without any sandbox.
func (r *Room) isForeign(path string) bool {
	home, temp := r.Folders()
	if !filepath.IsAbs(path) || confine.Within(path, home, temp, "/tmp", "/var/tmp") || isProgram(path) {
		return false
	}
	return !confine.Within(r.realPath(path), r.box.setup.Project)
}
