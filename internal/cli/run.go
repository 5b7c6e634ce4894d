package cli

import (
	"github.com/spf13/cobra"

	"nbcheck/internal/executor"
)

func runCommand(x *invocation) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [PATH...]",
		Short: "Execute notebooks and the code in docs, in the sandbox",
		Example: `  nbcheck run                            # everything
  nbcheck run docs/ -m "not slow" --durations
  nbcheck run README.md --update-output  # rewrite the expected output that is stale
  nbcheck run --shard 2/8 --output json=shard-2.json`,
	}
	e := newExecution(x, cmd)
	e.registerCache(cmd.Flags())
	cmd.Flags().BoolVar(&e.run.UpdateOutput, "update-output", false, "rewrite stale expected output in pages, and the outputs of each .ipynb that is named itself")
	cmd.RunE = func(_ *cobra.Command, paths []string) error { return e.perform(paths, (*executor.Executor).Run) }
	return cmd
}

func listCommand(x *invocation) *cobra.Command {
	e := &execution{invocation: x}
	cmd := &cobra.Command{
		Use:     "list [PATH...]",
		Short:   "Show what would run, and why the rest would not",
		Example: "  nbcheck list\n  nbcheck list -m \"not slow\" --shard 2/8",
		RunE:    func(_ *cobra.Command, paths []string) error { return e.perform(paths, (*executor.Executor).List) },
	}
	e.registerSelection(cmd.Flags())
	e.registerConfinement(cmd.Flags())
	e.registerVariables(cmd.Flags())
	return cmd
}

func doctorCommand(x *invocation) *cobra.Command {
	e := &execution{invocation: x}
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Show the interpreters found and the protections in force",
		Long: `doctor probes the sandbox, and shows what "run" would use in this project. It exits with 2 where
code cannot be confined. A missing interpreter is shown, and is no failure.`,
		Example: "  nbcheck doctor\n  nbcheck doctor --python .venv --trust-config",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			x.report.NoFiles = true
			return e.perform(nil, (*executor.Executor).Doctor)
		},
	}
	e.registerConfinement(cmd.Flags())
	return cmd
}
