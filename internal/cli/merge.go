package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"nbcheck/internal/coverage"
	"nbcheck/internal/diag"
	"nbcheck/internal/executor"
	"nbcheck/internal/report"
	"nbcheck/internal/snapshot/flow"
)

func mergeCommand(x *invocation) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "merge REPORT...",
		Short: "Join the results of shards into one report",
		Long: `merge reads the JSON report of each shard, given as files or as folders that hold them, and prints
what one unsharded run would have. It fails if a shard is missing, repeated or from another run.`,
		Example: `  nbcheck run --shard 1/2 --output json=shards/1.json    # on one machine
  nbcheck run --shard 2/2 --output json=shards/2.json    # on another
  nbcheck merge shards/`,
		Args: cobra.MinimumNArgs(1),
	}
	e, reports := &execution{invocation: x}, registerCoverage(cmd.Flags())
	e.registerConfinement(cmd.Flags())
	e.registerWholeRun(cmd.Flags())
	cmd.RunE = func(_ *cobra.Command, paths []string) error {
		if err := validateCoverage(reports); err != nil {
			return err
		}
		return e.perform(nil, func(runs *executor.Executor) (*executor.Result, error) { return x.merge(runs, paths, reports) })
	}
	return cmd
}

func (x *invocation) merge(runs *executor.Executor, paths []string, reports *coverage.Options) (*executor.Result, error) {
	shards, err := report.ReadShards(paths)
	if err != nil {
		return nil, err
	}
	// The shards' findings have been through the policy, so they go straight into the report.
	joined, blocks, strict := shards.Join(x.scope.Root)
	x.report.Merge(joined)
	first := shards[0].Shard
	runs.Adopt(blocks, first, strict)

	var own diag.Verdict
	switch {
	case first.Command == "coverage":
		own, err = newCoverage(runs, reports).Merge(shards.Section(coverage.ShardSection))
	case *reports != (coverage.Options{}):
		return nil, fmt.Errorf("these shards ran `nbcheck %s`, which measures no coverage", first.Command)
	default:
		own, err = flow.Merge(x.scope.Config, shards.Section)
	}
	if err != nil && len(own.Sections) == 0 {
		return nil, err
	}
	result, unfinished := runs.Finish(own)
	return result, cmp.Or(err, unfinished)
}
