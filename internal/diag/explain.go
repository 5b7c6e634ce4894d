package diag

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"
)

// A rule's archive holds its explanation, then the files of an example and the command that shows it.
//
//go:embed rules/*.txtar
var explanations embed.FS

// Lookup returns the rule of a name that a user wrote.
func Lookup(name string) (RuleInfo, error) {
	info, known := Rule(name).Info()
	if !known {
		return info, fmt.Errorf("there is no rule `%s`%s (`nbcheck explain` lists them)", name, DidYouMean(name, slices.Values(RuleNames())))
	}
	return info, nil
}

func (info RuleInfo) archive() *txtar.Archive {
	data, _ := explanations.ReadFile("rules/" + string(info.Rule) + ".txtar") // a test holds that every rule has one
	return txtar.Parse(data)
}

// Advice says, in Markdown, what the rule means and how to mend a finding.
func (info RuleInfo) Advice() string { return string(info.archive().Comment) }

// Explanation returns the rule's section of the manual, with its example.
func (info RuleInfo) Explanation() string {
	severity := string(info.Severity)
	if info.Strict {
		severity = "warning, and an error under `--strict`"
	}
	var text strings.Builder
	fmt.Fprintf(&text, "## %s\n\n%s Default: %s.\n\n%s", info.Rule, info.Summary, severity, info.Advice())
	for _, file := range info.archive().Files {
		if file.Name == "command" {
			fmt.Fprintf(&text, "\nTry it with `%s`.\n", strings.TrimSpace(string(file.Data)))
		} else {
			fmt.Fprintf(&text, "\n`%s`:\n\n````text\n%s````\n", file.Name, file.Data)
		}
	}
	return text.String()
}
