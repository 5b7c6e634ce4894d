package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"nbcheck/internal/lazy"
	"nbcheck/internal/sandbox/confine"
)

// Explain says what an error's text shows the sandbox to have denied, and which setting would allow
// it. That is advice, and changes no verdict.
func (r *Room) Explain(text string) string {
	if r.box.setup.Limits.FileSize > 0 && mentions(text, "file too large", "file size limit exceeded") {
		return r.box.setup.Limits.Describe(confine.FileSize)
	}
	if !r.box.confined() {
		return ""
	}
	return cmp.Or(r.explainNetwork(text), r.ExplainHidden(text))
}

// ExplainHidden is like Explain, for the files and variables that a text names and the room lacks.
func (r *Room) ExplainHidden(text string) string {
	if !r.box.confined() {
		return ""
	}
	for line := range strings.Lines(text) {
		if reason := r.explainFile(line); reason != "" {
			return reason
		}
	}
	return r.explainVariable(text)
}

func mentions(text string, phrases ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

func isRefusal(text string) bool {
	return mentions(text, "connection refused", "connect call failed", "couldn't connect", "could not connect", "failed to connect",
		"all connection attempts failed")
}

func isDenial(text string) bool {
	return mentions(text, "permission denied", "read-only file system", "operation not permitted")
}

func (r *Room) explainNetwork(text string) string {
	switch {
	case r.options.Network:
	case mentions(text, "network is unreachable", "failure in name resolution", "name or service not known", "nodename nor servname",
		"could not resolve host", "unable to resolve host", "no such host", "dial udp", "failed to lookup address",
		"failed to download extension", "file http://", "file https://"):
		return "the sandbox has no network; mark the document `network` and pass --run-network"
	case isRefusal(text):
		return "the sandbox cannot reach this machine's servers; give one an `address` under `requires` in the config, and mark the block `requires NAME`"
	}
	return ""
}

// pathPattern finds what may be a path: a quoted text, or a word with a slash or a dot.
var pathPattern = lazy.Regexp("'([^']+)'|\"([^\"]+)\"|‘([^’]+)’|([^\\s'\"`:,()\\[\\]]*[/.][^\\s'\"`:,()\\[\\]]+)")

func pathsIn(line string) (paths []string) {
	for _, match := range pathPattern().FindAllStringSubmatch(line, 20) {
		paths = append(paths, strings.Join(match[1:], ""))
	}
	return paths
}

// explainFile looks at one line, since the others may name paths that are not at fault.
func (r *Room) explainFile(line string) string {
	denied := isDenial(line)
	if !denied && !mentions(line, "no such file", "not found", "not exist", "non-existent", "cannot open", "can't open") {
		return ""
	}
	for _, path := range pathsIn(line) {
		if reason := r.explainPath(r.realPath(path), denied); reason != "" {
			return reason
		}
	}
	return ""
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

func (r *Room) explainPath(path string, denied bool) string {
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
		return advise("hides files that hold credentials;", "read")
	case confine.Within(path, s.setup.Project, s.setup.Scratch, "/proc", "/dev/fd") || confine.Within(path, r.view.Write...) || path == s.home:
	case exists(path) && !readable:
		return advise("hides what lies outside the project;", "read")
	case isProgram(path), filepath.Dir(path) == "/tmp": // which is private, or else a Shortfall
	case denied:
		return advise("lets nothing outside the project be written;", "write")
	case s.setup.Backend != confine.Namespaces: // elsewhere, what is not found does not exist
	case !readable && filepath.Dir(path) != s.home && !confine.Within("/tmp", filepath.Dir(path)) && isFolder(filepath.Dir(path)):
		return advise("hides that folder; to write there,", "write")
	}
	return ""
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
