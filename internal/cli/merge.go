package cli

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"nbcheck/internal/report"
)

func mergeCommand(x *invocation) *cobra.Command {
	e, reports := &execution{invocation: x}, &coverageFlags{}
	cmd := &cobra.Command{
		Use:   "merge REPORT...",
		Short: "Join the results of shards into one report",
		Long: `merge reads the JSON report of each shard, given as files or as folders that hold them, and prints
what one unsharded run would have. It fails if a shard is missing, repeated or from another run.`,
		Example: `  nbcheck run --shard 1/2 --output json=shards/1.json    # on one machine
  nbcheck run --shard 2/2 --output json=shards/2.json    # on another
  nbcheck merge shards/`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, paths []string) error { return e.merge(paths, reports) },
	}
	e.timing.register(cmd.Flags())
	e.registerConfinement(cmd.Flags())
	e.registerMinBlocks(cmd.Flags())
	reports.register(cmd.Flags())
	return cmd
}

func (e *execution) merge(paths []string, reports *coverageFlags) error {
	defer e.close()
	if err := e.open(nil); err != nil {
		return err
	}
	parts, err := readShards(paths)
	if err != nil {
		return err
	}
	if err := e.report.Join(e.config.Root, parts); err != nil {
		return err
	}
	measured, err := shardsCoverage(parts, reports)
	if err != nil {
		return err
	}
	unreported := e.mergeCoverage(measured, reports)
	if err := e.mergeSnapshots(parts); err != nil {
		return err
	}
	e.gateBlocks(max(e.minBlocks, parts[0].Shard.MinBlocks))
	return cmp.Or(unreported, e.timing.finish(e.invocation), e.publish())
}

// readShards reads the named reports, and those in the named folders, where other files are passed over.
func readShards(paths []string) ([]*report.Report, error) {
	var parts []*report.Report
	for _, named := range paths {
		err := filepath.WalkDir(named, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || path != named && filepath.Ext(path) != ".json" {
				return err
			}
			data, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			switch part, err := report.ReadJSON(data); {
			case err == nil && part.Shard != nil:
				parts = append(parts, part)
			case path == named && err != nil:
				return fmt.Errorf("%s: %w", path, err)
			case path == named:
				return fmt.Errorf("%s is not a shard's report: it was not written under --shard", path)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return parts, nil
}
