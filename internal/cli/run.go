package cli

import (
	"github.com/spf13/cobra"

	"nbcheck/internal/outcome"
	"nbcheck/internal/project"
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
	cmd.Flags().BoolVar(&e.updateOutput, "update-output", false, "rewrite stale expected output in Markdown pages")
	cmd.RunE = func(_ *cobra.Command, paths []string) error { return e.run(paths) }
	return cmd
}

func (e *execution) run(paths []string) error {
	defer e.close()
	if err := e.open(paths); err != nil {
		return err
	}
	docs, err := e.documents("run", project.FindOptions{})
	if err != nil {
		return err
	}
	err = e.execute(docs, func(result *outcome.Run) error {
		e.record(result)
		return nil
	})
	if err != nil {
		return err
	}
	return e.finish()
}
