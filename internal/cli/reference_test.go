package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// commandReference describes every command. A flag that several take is described at the first.
func commandReference() string {
	defer func(was bool) { cobra.EnableCommandSorting = was }(cobra.EnableCommandSorting)
	cobra.EnableCommandSorting = false
	root := newRoot(&invocation{})

	var page strings.Builder
	page.WriteString("\n## Flags of every command\n\n")
	root.PersistentFlags().VisitAll(func(flag *pflag.Flag) { page.WriteString(flagEntry(flag)) })
	described := map[string]bool{}
	for _, cmd := range root.Commands() {
		var entries string
		var shared []string
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			entry := flagEntry(flag)
			if described[entry] {
				shared = append(shared, "`--"+flag.Name+"`")
			} else if !flag.Hidden {
				entries += entry
				described[entry] = true
			}
		})
		fmt.Fprintf(&page, "\n## %s\n\n`nbcheck %s`: %s.\n", cmd.Name(), cmd.Use, cmd.Short)
		if entries != "" {
			page.WriteString("\n" + entries)
		}
		if shared != nil {
			fmt.Fprintf(&page, "\nAs above: %s.\n", strings.Join(shared, ", "))
		}
	}
	return page.String()
}

func flagEntry(flag *pflag.Flag) string {
	value, usage := pflag.UnquoteUsage(flag)
	spelling := "--" + flag.Name
	switch {
	case flag.Value.Type() == "bool":
	case flag.NoOptDefVal != "":
		spelling += "[=" + value + "]"
	default:
		spelling += " " + strings.ToUpper(value)
	}
	if flag.Shorthand != "" {
		spelling = "-" + flag.Shorthand + ", " + spelling
	}
	if flag.Value.Type() == "string" && flag.DefValue != "" {
		usage += " (default " + flag.DefValue + ")"
	}
	return fmt.Sprintf("- `%s`: %s\n", spelling, usage)
}
