package notebook

import (
	"strings"

	"nbcheck/internal/lazy"
	"nbcheck/internal/python"
	"nbcheck/internal/rst"
	"nbcheck/internal/source"
)

// A block after "::" names no language, and Sphinx's default, Python, falls back to plain text
// without a word. So authors put anything there, and only the code itself can tell what it is.

// pythonOpener matches a first line that no other common language has.
var pythonOpener = lazy.Regexp(`^(?:from [\w.]+ import |(?:import [\w.]+(?: as \w+|, [\w.]+)*|(?:async )?def \w+\(.*:|class \w+(?:\(.*\))?:) *(?:#.*)?$)`)

// notOnlyCode matches a prompt, or a row of marks that points at the line above.
var notOnlyCode = lazy.Regexp(`(?m)^(?:>>> |\$ | *[~^]+$)`)

// readUnnamedCode reads a block that names no language.
func (p *pageReader) readUnnamedCode(n *rst.Node) {
	configured, _ := p.Sphinx.Setting("highlight_language").Str("")
	name, code := n.Highlight, n.Content.Value
	if name == "" {
		name = configured
	}
	mayBePython := name == "" || name == "default" || p.languageNamed(strings.ToLower(name)).Input() == Python
	switch isMarked := p.waiting != nil; {
	case startsTranscript(code) || p.EveryPrompt && strings.Contains(code, ">>> "):
		p.readShown(n, string(PyCon))
	case isMarked && strings.HasPrefix(code, "$ "):
		p.readShown(n, string(Console))
	case isMarked && !mayBePython:
		p.readShown(n, name)
	case isMarked || mayBePython && isEvidentlyPython(code):
		p.readShown(n, string(Python))
	case mayBePython && mayBindNames(code):
		p.uncheckedCode(n, notEvident)
	default:
		p.countUnchecked(n.At.Locate(), "block", notEvident)
		p.HasUnreadCode = p.HasUnreadCode || mayBePython && strings.Contains(code, "(") && parses(code)
	}
}

func mayBindNames(code string) bool {
	return strings.Contains(code, "import ") || strings.Contains(code, "def ") || strings.Contains(code, "class ") ||
		strings.Contains(code, " = ") || strings.Contains(code, "=") && parses(code)
}

func parses(code string) bool { return python.Parses(code, python.TopLevelAwait|python.Fragment) }

const notEvident = "it names no language, and is not evidently Python"

// isEvidentlyPython reports whether code starts as only Python does, or parses and does something.
// A word, a path, a setting or a piece of JSON often parses too.
func isEvidentlyPython(code string) bool {
	for line := range strings.Lines(code) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' && line[0] != '@' {
			if pythonOpener().MatchString(line) {
				return !notOnlyCode().MatchString(code)
			}
			break
		}
	}
	if !strings.Contains(code, "(") && !strings.Contains(code, "import ") || strings.Contains(code, ";\n") {
		return false
	}
	module, err := python.Parse(code, python.TopLevelAwait|python.Fragment)
	if err != nil {
		return false
	}
	defer module.Release()
	for statement := range module.Body.Children() {
		switch statement.Kind {
		case python.Import, python.ImportFrom, python.FunctionDef, python.ClassDef, python.For, python.While, python.With, python.Try, python.If:
			return true
		case python.Assign:
			if kind := statement.Last().Kind; kind == python.Call || kind == python.Await {
				return true
			}
		}
	}
	return false
}

// breaksStatement reports whether a part of a sound file fails to parse, only because of where it was cut.
func breaksStatement(part *source.Text) bool {
	file, _ := part.Origin(0)
	return !parses(part.Value) && parses(file.Value)
}
