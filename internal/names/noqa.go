package names

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"nbcheck/internal/diag"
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
	lineNoqa = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)#\s*` + noqaPattern) })
	fileNoqa = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?im)^[ \t]*#\s*(?:ruff|flake8)\s*:\s*` + noqaPattern)
	})
)

// noqaReach is how far along its line a finding's comment is looked for.
const noqaReach = 4096

// hasNoqa reports whether a comment after an offset, on its line, silences a rule.
func hasNoqa(code string, offset int, rule diag.Rule) bool {
	line, _, _ := strings.Cut(code[offset:min(offset+noqaReach, len(code))], "\n")
	if !strings.Contains(line, "#") {
		return false
	}
	match := lineNoqa().FindStringSubmatch(line)
	return match != nil && covers(match[1], rule)
}

// covers reports whether a comment's list of codes has a rule. With no list it has those on names.
func covers(list string, rule diag.Rule) bool {
	if list == "" {
		return rule == diag.UnboundName || rule == diag.UsedBeforeBound || rule == diag.MissingImport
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
	if doc.Format == notebook.Marimo || doc.Format == notebook.Percent {
		scan(doc.File.Value)
	} else {
		for _, block := range doc.Blocks {
			scan(block.Code.Value)
		}
	}
	return exempt
}
