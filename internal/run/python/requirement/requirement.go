// Package requirement reads what Python code says that it needs, and holds that against what is installed.
package requirement

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"nbcheck/internal/lazy"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
)

// Header is a script's inline metadata, as PEP 723 defines it.
type Header struct {
	Python       string `toml:"requires-python"`
	Dependencies []string
}

var (
	headerPattern = lazy.Regexp(`(?m)^\x{FEFF}?# /// script[ \t]*\r?\n((?:#(?: .*|\r)?\n)*?)# ///[ \t]*\r?$`)
	commentSign   = lazy.Regexp(`(?m)^# ?`)
)

// HeaderText returns the TOML of the `# /// script` comment in some code, or "".
func HeaderText(code string) string {
	if !strings.Contains(code, "# /// script") {
		return ""
	}
	return commentSign().ReplaceAllString(append(headerPattern().FindStringSubmatch(code), "", "")[1], "")
}

// HeaderOf returns the TOML of a document's first PEP 723 header, or "".
func HeaderOf(doc *notebook.Document) string {
	switch {
	case doc.Format.Script:
		return HeaderText(doc.File.Value)
	case doc.Page != nil && !doc.Format.Fenced: // where marimo keeps it
		pyproject, _ := doc.Page.FrontMatter["pyproject"].(string)
		header, _ := doc.Page.FrontMatter["header"].(string)
		return cmp.Or(pyproject, HeaderText(header))
	}
	header := ""
	for _, block := range doc.Blocks {
		header = cmp.Or(header, HeaderText(block.Code.Value))
	}
	return header
}

// ParseHeader reads that TOML.
func ParseHeader(text string) (header Header, err error) {
	err = toml.Unmarshal([]byte(text), &header)
	return header, err
}

// Requirement is one dependency, as PEP 508 writes it.
type Requirement struct {
	Name       string // normalised
	Specifiers string
	marker     string
}

var requirementPattern = lazy.Regexp(`^\s*([\w.-]*)\s*(?:\[[^\]]*\])?\s*(?:@\s*\S+|\(?([^;()]*)\)?)\s*;?(.*)`)

// Parse reads a requirement such as "pandas[excel]>=2; python_version < '3.14'".
func Parse(text string) Requirement {
	m := requirementPattern().FindStringSubmatch(text) // every part is optional
	return Requirement{Name: NormalName(m[1]), Specifiers: strings.TrimSpace(m[2]), marker: m[3]}
}

// NormalName spells a project's name as PEP 503 does.
func NormalName(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune("-_.", r) }), "-")
}

// Unmet says how the installed versions fall short of a requirement, or returns "".
func (r Requirement) Unmet(installed outcome.Versions) string {
	have := installed[r.Name]
	if r.Name == "python" { // as doctestplus's users write it
		have = installed["Python"]
	}
	switch {
	case !r.applies(installed["Python"]):
	case have == "":
		return fmt.Sprintf("%s is not installed", r.Name)
	case !Allows(r.Specifiers, have):
		return fmt.Sprintf("%s is %s, not %s", r.Name, have, r.Specifiers)
	}
	return ""
}

var comparison = lazy.Regexp(`^\s*(\w+)\s*([<>=!~]+)\s*["']([^"']*)["']\s*$`)

// applies reads markers that compare Python's version or the system, joined by `and` and `or`. A
// requirement with any other marker is not held against the machine.
func (r Requirement) applies(python string) bool {
	fails := func(text string) bool {
		m := append(comparison().FindStringSubmatch(text), "", "")
		switch m[1] {
		case "python_full_version":
			return !Allows(m[2]+m[3], python)
		case "python_version":
			return !Allows(m[2]+m[3], python[:max(strings.LastIndexByte(python, '.'), 0)])
		case "sys_platform", "platform_system":
			return strings.EqualFold(m[3], runtime.GOOS) != (m[2] == "==")
		}
		return true
	}
	return r.marker == "" || slices.ContainsFunc(strings.Split(r.marker, " or "), func(all string) bool {
		return !slices.ContainsFunc(strings.Split(all, " and "), fails)
	})
}
