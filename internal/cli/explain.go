package cli

import (
	"fmt"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"nbcheck/internal/config"
	"nbcheck/internal/diag"
)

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
			info, err := diag.Lookup(args[0])
			if err == nil {
				_, err = fmt.Fprint(x.stdout, info.Explanation())
			}
			return err
		},
	}
}

func schemaCommand(x *invocation) *cobra.Command {
	return &cobra.Command{
		Use:     "schema",
		Short:   "Print the JSON Schema of " + config.FileName + ", for editors",
		Example: "  nbcheck schema > nbcheck.schema.json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			schema, err := config.Schema()
			if err == nil {
				_, err = x.stdout.Write(schema)
			}
			return err
		},
	}
}
