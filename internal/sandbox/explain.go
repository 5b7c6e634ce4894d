package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"nbcheck/internal/disk"
	"nbcheck/internal/lazy"
	"nbcheck/internal/sandbox/confine"
)

// Explain says what an error's text shows the sandbox to have denied, and which setting would allow
// it. That is advice, and changes no verdict.
func (w *Workspace) Explain(text string) string {
	if w.box.setup.Limits.FileSize > 0 && tooLarge.in(text) {
		return w.box.setup.Limits.Describe(confine.FileSize)
	}
	if !w.box.confined() {
		return ""
	}
	return cmp.Or(w.explainNetwork(text), w.ExplainHidden(text))
}

// ExplainHidden is like Explain, for the files and variables that a text names and the workspace lacks.
func (w *Workspace) ExplainHidden(text string) string {
	if !w.box.confined() {
		return ""
	}
	for line := range strings.Lines(text) {
		if reason := w.explainFile(line); reason != "" {
			return reason
		}
	}
	return w.explainVariable(text)
}

func (w *Workspace) explainNetwork(text string) string {
	switch {
	case w.options.Network:
	case offline.in(text):
		if cache := w.hiddenCache(); cache != "" {
			return fmt.Sprintf("the sandbox has no network, and hides your home, where %[1]s may hold the download; list %[1]s under `sandbox.read` "+
				"and pass --trust-config, or mark the document `network` and pass --run-network", w.box.shown(cache))
		}
		return "the sandbox has no network; mark the document `network` and pass --run-network"
	case refused.in(text):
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
func (w *Workspace) explainFile(line string) string {
	if !denied.in(line) && !missing.in(line) && !strings.Contains(line, w.part(confine.Home)+"/") { // NLTK only lists where it looked
		return ""
	}
	for _, path := range pathsIn(line) {
		if reason := w.explainPath(w.realPath(path), denied.in(line)); reason != "" {
			return reason
		}
	}
	return ""
}

// realPath returns the file that confined code would have meant by a path, had it not been confined.
func (w *Workspace) realPath(path string) string {
	if name, inside := disk.Within(w.part(confine.Home), path); inside {
		return filepath.Join(w.box.home, name)
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(w.box.setup.Project, filepath.Dir(w.options.Name), path)
	}
	return resolve(w.Outside(path), nil)
}

func (w *Workspace) explainPath(path string, wasDenied bool) string {
	s := w.box
	advise := func(what, key string) string {
		if key == "write" && !disk.IsFolder(path) {
			path = filepath.Dir(path)
		}
		return fmt.Sprintf("the sandbox %s list %s under `sandbox.%s` and pass --trust-config", what, s.shown(path), key)
	}
	readable := confine.Within(path, w.view.Read...)
	switch {
	case confine.Within(path, s.setup.Hidden...) && confine.Within(path, s.ownFolders()...):
		if exists(path) {
			return advise("hides nbcheck's own folders, which change during a run;", "read")
		}
	case confine.Within(path, s.setup.Hidden...) || confine.Within(path, w.view.Hidden...):
		return advise("hides files that hold credentials;", "read")
	case confine.Within(path, s.setup.Project, s.setup.Scratch, "/proc", "/dev/fd") || confine.Within(path, w.view.Write...) || path == s.home:
	case exists(path) && !readable:
		return advise("hides what lies outside the project;", "read")
	case isProgram(path), filepath.Dir(path) == "/tmp": // which is private
	case wasDenied:
		return advise("lets nothing outside the project be written;", "write")
	case s.setup.Backend == confine.Seatbelt: // elsewhere, what is not found does not exist
	case !readable && filepath.Dir(path) != s.home && !confine.Within("/tmp", filepath.Dir(path)) && disk.IsFolder(filepath.Dir(path)):
		return advise("hides that folder; to write there,", "write")
	}
	return ""
}

// shown writes a path as the config would.
func (s *Sandbox) shown(path string) string {
	if name, inside := disk.Within(s.setup.Project, path); inside {
		return name
	}
	if name, inside := disk.Within(s.home, path); inside && s.home != "" {
		return filepath.Join("~", name)
	}
	return path
}

// isProgram tells the program that reports an error from the file that the error is about.
func isProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && info.Mode()&0o111 != 0
}

// explainVariable looks for the name of a variable that nbcheck has and the workspace lacks.
func (w *Workspace) explainVariable(text string) string {
	if !unset.in(text) {
		return ""
	}
	words := strings.FieldsFunc(text, func(c rune) bool { return c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c) })
	passed := w.environment(nil)
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		named := func(other string) bool { return strings.HasPrefix(other, name+"=") }
		// Every panic in Rust names its variable.
		if len(name) > 2 && name != "PWD" && name != "RUST_BACKTRACE" && slices.Contains(words, name) && !slices.ContainsFunc(passed, named) {
			return fmt.Sprintf("the sandbox does not pass the variable %s on; pass --env %[1]s, or list it under `sandbox.env` and pass --trust-config", name)
		}
	}
	return ""
}
