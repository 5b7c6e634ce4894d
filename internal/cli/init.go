package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/moby/sys/atomicwriter"
	"github.com/spf13/cobra"

	"nbcheck/internal/accepted"
	"nbcheck/internal/config"
	"nbcheck/internal/diag"
	"nbcheck/internal/report"
)

const starterConfig = `# Settings for nbcheck. Every key is optional; "nbcheck schema" describes them all.

# Files to pass over.
exclude: []

# Names that the platform provides, such as spark or dbutils.
globals: []

# A severity for each rule: error, warning or off. "nbcheck explain" lists the rules.
rules: {}
`

func initCommand(x *invocation) *cobra.Command {
	var prune bool
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Adopt nbcheck in an old project: accept today's findings, so that only new ones fail",
		Long: "init writes " + config.FileName + ", unless there is one, and lists every finding of `nbcheck check` in\n" +
			accepted.FileName + ". Commit both. Entries survive moved lines, and stale ones are reported.",
		Example: "  nbcheck init\n  nbcheck init --prune     # drop what has been mended, and accept nothing new",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return x.adopt(prune) },
	}
	cmd.Flags().BoolVar(&prune, "prune", false, "only remove the entries that no longer occur")
	return cmd
}

func (x *invocation) adopt(prune bool) error {
	if len(x.options.selected)+len(x.options.ignored) > 0 {
		return errors.New("init takes neither --select nor --ignore, which would drop other rules' entries; set `rules` in " + config.FileName)
	}
	x.ignoreAccepted = !prune // so that a damaged list can be written anew
	if err := x.open(nil); err != nil {
		return err
	}
	if _, err := x.inspect(); err != nil {
		return err
	}
	known := x.filter.accepted
	x.filter.accepted = &accepted.List{}
	x.filter.apply(&x.report)

	var keys []accepted.Key
	for _, finding := range x.report.Findings {
		if key := x.filter.key(finding); finding.Rule != diag.NothingChecked && (!prune || known.Take(key)) {
			keys = append(keys, key)
		}
	}
	if x.config.Path == "" {
		path := filepath.Join(x.config.Root, config.FileName)
		if err := atomicwriter.WriteFile(path, []byte(starterConfig), 0o644); err != nil {
			return err
		}
		fmt.Fprintf(x.stdout, "Wrote %s.\n", x.shown(path))
	}
	return x.writeAccepted(keys)
}

func (x *invocation) writeAccepted(keys []accepted.Key) error {
	path := filepath.Join(x.config.Root, accepted.FileName)
	if _, err := os.Stat(path); err != nil && len(keys) == 0 {
		fmt.Fprintln(x.stdout, "There are no findings to accept.")
		return nil
	}
	content, err := accepted.Encode(keys)
	if err != nil {
		return err
	}
	if err := atomicwriter.WriteFile(path, content, 0o644); err != nil {
		return err
	}
	fmt.Fprintf(x.stdout, "Wrote %s, which accepts %s. Only new ones fail from now on.\n", x.shown(path), report.Count(len(keys), "finding"))
	return nil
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
