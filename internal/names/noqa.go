package names

import (
	"slices"
	"sort"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/lazy"
	"nbcheck/internal/notebook"
)

// noqaCodes are the codes by which ruff and flake8 know nbcheck's rules. A rule's name works too.
var noqaCodes = [...]struct {
	code string
	rule diag.Rule
}{
	{"F821", diag.UnboundName},
	{"F821", diag.UsedBeforeBound},
	{"F823", diag.UsedBeforeBound},
	{"E999", diag.SyntaxError},
}

const noqaPattern = `noqa\b(?:\s*:\s*([\w-]+(?:[, \t]+[\w-]+)*))?`

var (
	lineNoqa = lazy.Regexp(`(?i)#\s*` + noqaPattern)
	fileNoqa = lazy.Regexp(`(?im)^[ \t]*#\s*(?:ruff|flake8)\s*:\s*` + noqaPattern)
)

// noqa is a line with such a comment, and the codes that it lists.
type noqa struct {
	diag.Span
	list string
}

// hasNoqa reports whether a comment on an offset's line silences a rule.
func (c *snippet) hasNoqa(offset int, rule diag.Rule) bool {
	if c.noqas == nil {
		c.noqas = []noqa{}
		for line, comment := range c.CommentedLines() {
			if !strings.Contains(strings.ToLower(comment), "noqa") {
				continue
			}
			if match := lineNoqa().FindStringSubmatch(comment); match != nil {
				c.noqas = append(c.noqas, noqa{line, match[1]})
			}
		}
	}
	i := sort.Search(len(c.noqas), func(i int) bool { return c.noqas[i].End >= offset })
	return i < len(c.noqas) && c.noqas[i].Start <= offset && covers(c.noqas[i].list, rule)
}

// covers reports whether a comment's list of codes has a rule. With no list it has those on names.
func covers(list string, rule diag.Rule) bool {
	if list == "" {
		return slices.Contains([]diag.Rule{diag.UnboundName, diag.UsedBeforeBound, diag.MissingImport, diag.MissingMember, diag.BadCall}, rule)
	}
	codes := strings.Fields(strings.ReplaceAll(list, ",", " "))
	for _, known := range noqaCodes {
		if known.rule == rule && slices.Contains(codes, known.code) {
			return true
		}
	}
	return slices.Contains(codes, string(rule))
}

// exemptRules returns the rules that `# ruff: noqa` or `# flake8: noqa` turns off in a document.
func exemptRules(doc *notebook.Document) map[diag.Rule]bool {
	exempt := map[diag.Rule]bool{}
	scan := func(code string) {
		if !strings.Contains(code, "noqa") {
			return
		}
		for _, match := range fileNoqa().FindAllStringSubmatch(code, -1) {
			for _, info := range diag.Rules {
				exempt[info.Rule] = exempt[info.Rule] || covers(match[1], info.Rule)
			}
		}
	}
	if doc.Format.Script {
		scan(doc.File.Value)
	} else {
		for _, block := range doc.Blocks {
			scan(block.Code.Value)
		}
	}
	return exempt
}
