package cli

import (
	"embed"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"golang.org/x/tools/txtar"

	"nbcheck/internal/diag"
)

// A rule's archive holds its explanation, then the files of an example and the command that shows it.
//
//go:embed rules/*.txtar
var explanations embed.FS

func explainCommand(x *invocation) *cobra.Command {
	return &cobra.Command{
		Use:       "explain [RULE]",
		Short:     "Say what a rule means and how to mend it, or list the rules",
		Example:   "  nbcheck explain unbound-name",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: diag.RuleNames(),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				table := tabwriter.NewWriter(x.stdout, 0, 0, 2, ' ', 0)
				for _, info := range diag.Rules {
					fmt.Fprintf(table, "%s\t%s\t%s\n", info.Rule, info.Severity, info.Summary)
				}
				return table.Flush()
			}
			if err := knownRule(args[0]); err != nil {
				return err
			}
			text, err := explain(diag.Rule(args[0]))
			if err == nil {
				_, err = fmt.Fprint(x.stdout, text)
			}
			return err
		},
	}
}

// explain returns a rule's section of the manual.
func explain(rule diag.Rule) (string, error) {
	data, err := explanations.ReadFile("rules/" + string(rule) + ".txtar")
	if err != nil {
		return "", err
	}
	archive := txtar.Parse(data)
	info, _ := rule.Info()
	var text strings.Builder
	fmt.Fprintf(&text, "## %s\n\n%s Default: %s.\n\n%s", rule, info.Summary, defaultSeverity(info), archive.Comment)
	for _, file := range archive.Files {
		if file.Name == "command" {
			fmt.Fprintf(&text, "\nTry it with `%s`.\n", strings.TrimSpace(string(file.Data)))
		} else {
			fmt.Fprintf(&text, "\n`%s`:\n\n````text\n%s````\n", file.Name, file.Data)
		}
	}
	return text.String(), nil
}

func defaultSeverity(info diag.RuleInfo) string {
	if info.Strict {
		return "warning, and an error under `--strict`"
	}
	return string(info.Severity)
}
