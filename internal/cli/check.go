package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"nbcheck/internal/check"
	"nbcheck/internal/config"
	"nbcheck/internal/diag"
	"nbcheck/internal/executor"
	"nbcheck/internal/policy/accepted"
)

func checkCommand(x *invocation) *cobra.Command {
	e := &execution{invocation: x}
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Check names, syntax, imports, links and translations, executing nothing",
		Example: `  nbcheck check                          # the whole project
  nbcheck check analysis.ipynb docs/
  nbcheck check --select broken-link,broken-anchor
  nbcheck check --format sarif --output nbcheck.sarif`,
	}
	installed := cmd.Flags().Bool("installed", false, "also judge uses of installed packages, by importing them in the sandbox; no cell runs")
	e.registerConfinement(cmd.Flags())
	cmd.RunE = func(_ *cobra.Command, paths []string) error {
		if !*installed && e.run.Python != "" {
			return errors.New("check takes --python only with --installed")
		} else if !*installed {
			return x.check(paths)
		}
		return e.perform(paths, func(runs *executor.Executor) (*executor.Result, error) {
			return (&check.Command{Scope: x.scope, Policy: x.policy}).RunInstalled(runs)
		})
	}
	return cmd
}

func (x *invocation) check(paths []string) error {
	if err := x.open(paths); err != nil {
		return err
	}
	verdict, err := (&check.Command{Scope: x.scope, Policy: x.policy}).Run()
	if err != nil {
		return err
	}
	return x.conclude(&executor.Result{Verdict: verdict}, nil)
}

func initCommand(x *invocation) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Adopt nbcheck in an old project: accept today's findings, so that only new ones fail",
		Long: "init writes " + config.FileName + ", unless there is one, and lists every finding of `nbcheck check` in\n" +
			accepted.FileName + ". Commit both. Entries survive moved lines, and stale ones are reported.",
		Example: "  nbcheck init\n  nbcheck init --prune     # drop what has been mended, and accept nothing new",
		Args:    cobra.NoArgs,
	}
	prune := cmd.Flags().Bool("prune", false, "only remove the entries that no longer occur")
	cmd.RunE = func(*cobra.Command, []string) error { return x.adopt(*prune) }
	return cmd
}

func (x *invocation) adopt(prune bool) error {
	if len(x.options.selected)+len(x.options.ignored) > 0 {
		return errors.New("init takes neither --select nor --ignore, which would drop other rules' entries; set `rules` in " + config.FileName)
	}
	if err := x.openProject(nil); err != nil {
		return err
	}
	done, err := (&check.Command{Scope: x.scope, Policy: x.policy}).Adopt(prune)
	if err != nil {
		return err
	}
	if done.ConfigPath != "" {
		fmt.Fprintf(x.stdout, "Wrote %s.\n", x.scope.Shown(done.ConfigPath))
	}
	if done.AcceptedPath == "" {
		fmt.Fprintln(x.stdout, "There are no findings to accept.")
	} else {
		fmt.Fprintf(x.stdout, "Wrote %s, which accepts %s. Only new ones fail from now on.\n", x.scope.Shown(done.AcceptedPath), diag.Count(done.Accepted, "finding"))
	}
	return nil
}
