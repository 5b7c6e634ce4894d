package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"nbcheck/internal/sandbox/confine"
)

// Explain says whether the sandbox caused the failure that text describes, and which setting would
// allow what was denied. Unverified means that another machine's sandbox would have allowed it.
func (r *Room) Explain(text string) (reason string, unverified bool) {
	if r.box.setup.Limits.FileSize > 0 && mentions(text, "file too large", "file size limit exceeded") {
		return r.box.setup.Limits.Describe(confine.FileSize), false
	}
	if !r.box.confined() {
		return "", false
	}
	if strings.Contains(text, cannotConfine) {
		return "nbcheck cannot run within its own sandbox here, for want of user namespaces", true
	}
	if reason, unverified = r.explainNetwork(text); reason != "" {
		return reason, unverified
	}
	for line := range strings.Lines(text) {
		if reason, unverified = r.explainFile(line); reason != "" {
			return reason, unverified
		}
	}
	return r.explainVariable(text), false
}

func mentions(text string, phrases ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

func (r *Room) explainNetwork(text string) (reason string, unverified bool) {
	const noServer = "the sandbox cannot give it a server on loopback here, for want of user namespaces; see `nbcheck doctor`"
	refused := mentions(text, "connection refused", "connect call failed", "couldn't connect", "could not connect", "failed to connect",
		"all connection attempts failed")
	switch backend := r.box.setup.Backend; {
	case r.options.Network:
	case mentions(text, "network is unreachable", "failure in name resolution", "name or service not known", "nodename nor servname",
		"could not resolve host", "unable to resolve host", "no such host", "dial udp", "failed to lookup address",
		"failed to download extension", "file http://", "file https://"):
		return "the sandbox has no network; mark the document `network` and pass --run-network", false
	case backend == confine.Landlock && mentions(text, "protocol not supported"),
		exists(r.view.Outside(confine.Listened)) && (refused || mentions(text, "cannot assign requested address", "could not bind")),
		backend == confine.Seatbelt && mentions(text, "operation not permitted") && mentions(text, "bind"):
		return noServer, true
	case refused:
		return "the sandbox cannot reach this machine's servers; give one an `address` under `requires` in the config, and mark the block `requires NAME`", false
	}
	return "", false
}

// pathPattern finds what may be a path: a quoted text, or a word with a slash or a dot.
var pathPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("'([^']+)'|\"([^\"]+)\"|‘([^’]+)’|([^\\s'\"`:,()\\[\\]]*[/.][^\\s'\"`:,()\\[\\]]+)")
})

// explainFile looks at one line, since a traceback names many paths that are not at fault.
func (r *Room) explainFile(line string) (reason string, unverified bool) {
	denied := mentions(line, "permission denied", "read-only file system", "operation not permitted")
	if mentions(line, "invalid cross-device link") {
		return "the sandbox cannot rename a folder of the checkout, or a file to or from /tmp; shutil.move and mv can", true
	}
	if !denied && !mentions(line, "no such file", "not found", "not exist", "non-existent", "cannot open", "can't open") {
		return "", false
	}
	for _, match := range pathPattern().FindAllStringSubmatch(line, 20) {
		if reason, unverified = r.explainPath(r.realPath(strings.Join(match[1:], "")), denied); reason != "" {
			break
		}
	}
	return reason, unverified
}

// realPath returns the file that confined code would have meant by a path, had it not been confined.
func (r *Room) realPath(path string) string {
	if name, inside := confine.Relative(r.part(confine.Home), path); inside {
		return filepath.Join(r.box.home, name)
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(r.box.setup.Project, filepath.Dir(r.options.Name), path)
	}
	return resolve(r.Outside(path), nil)
}

func (r *Room) explainPath(path string, denied bool) (reason string, unverified bool) {
	s := r.box
	advise := func(what, key string) string {
		if key == "write" && !isFolder(path) {
			path = filepath.Dir(path)
		}
		return fmt.Sprintf("the sandbox %s list %s under `sandbox.%s` and pass --trust-config", what, s.shown(path), key)
	}
	readable := confine.Within(path, r.view.Read...)
	switch {
	case confine.Within(path, s.setup.Hidden...) || confine.Within(path, r.view.Hidden...):
		return advise("hides files that hold credentials;", "read"), false
	case confine.Within(path, s.setup.Project):
		if denied && exists(r.view.Outside(confine.Strayed)) {
			return "the sandbox runs it in a copy of the project here, for want of user namespaces, and it wrote to the checkout's own path; use a relative one", true
		}
	case confine.Within(path, s.setup.Scratch, "/proc", "/dev/fd") || confine.Within(path, r.view.Write...) || path == s.home:
	case exists(path) && !readable:
		return advise("hides what lies outside the project;", "read"), false
	case isProgram(path):
	case denied && r.view.Copy != "" && slices.Contains([]string{"/tmp", "/var/tmp", "/dev/shm"}, filepath.Dir(path)):
		return "the sandbox cannot give it a /tmp of its own here, for want of user namespaces; use the folder that TMPDIR names, as tempfile does", true
	case denied:
		return advise("lets nothing outside the project be written;", "write"), false
	case !readable && !denied && filepath.Dir(path) != s.home && !confine.Within("/tmp", filepath.Dir(path)) && isFolder(filepath.Dir(path)):
		return advise("hides that folder; to write there,", "write"), false
	}
	return "", false
}

// shown writes a path as the config would.
func (s *Sandbox) shown(path string) string {
	if name, inside := confine.Relative(s.setup.Project, path); inside {
		return name
	}
	if name, inside := confine.Relative(s.home, path); inside && s.home != "" {
		return filepath.Join("~", name)
	}
	return path
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// isProgram tells the program that reports an error from the file that the error is about.
func isProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && info.Mode()&0o111 != 0
}

// explainVariable looks for the name of a variable that nbcheck has and the room lacks.
func (r *Room) explainVariable(text string) string {
	if !mentions(text, "keyerror", "variable", "not set") {
		return ""
	}
	words := strings.FieldsFunc(text, func(c rune) bool { return c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c) })
	passed := r.environment(nil)
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		named := func(other string) bool { return strings.HasPrefix(other, name+"=") }
		if len(name) > 2 && name != "PWD" && slices.Contains(words, name) && !slices.ContainsFunc(passed, named) {
			return fmt.Sprintf("the sandbox does not pass the variable %s on; pass --env %[1]s, or list it under `sandbox.env` and pass --trust-config", name)
		}
	}
	return ""
}
