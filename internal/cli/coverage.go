package cli

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"nbcheck/internal/coverage"
	"nbcheck/internal/executor"
	"nbcheck/internal/report"
)

func coverageCommand(x *invocation) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "coverage [PATH...]",
		Short: "Execute, and report which blocks and lines were exercised",
		Example: `  nbcheck coverage
  nbcheck coverage --branch --fail-under 80
  nbcheck coverage --html htmlcov --lcov lcov.info --badge docs/coverage.svg
  nbcheck coverage --reaches src/shop/prices.py`,
	}
	e, reports := newExecution(x, cmd), registerCoverage(cmd.Flags())
	branch := cmd.Flags().Bool("branch", false, "measure Python's branches too")
	cmd.RunE = func(_ *cobra.Command, paths []string) error {
		if err := validateCoverage(reports); err != nil {
			return err
		}
		return e.perform(paths, func(runs *executor.Executor) (*executor.Result, error) {
			return newCoverage(runs, reports).Run(*branch)
		})
	}
	return cmd
}

func newCoverage(runs *executor.Executor, reports *coverage.Options) *coverage.Command {
	return &coverage.Command{Executor: runs, Reports: *reports, Version: version(), WriteFile: report.WriteFile}
}

// registerCoverage adds the flags that `coverage` and `merge` share.
func registerCoverage(flags *pflag.FlagSet) *coverage.Options {
	o := &coverage.Options{}
	flags.Float64Var(&o.FailUnder, "fail-under", 0, "fail if coverage is under `PERCENT`")
	flags.StringVar(&o.Reaches, "reaches", "", "list the documents that run a line of the source `FILE`")
	flags.StringVar(&o.HTML, "html", "", "write a browsable coverage report into `DIR`")
	flags.StringVar(&o.LCOV, "lcov", "", "write coverage as LCOV to `FILE`")
	flags.StringVar(&o.Cobertura, "cobertura", "", "write coverage as Cobertura XML to `FILE`")
	flags.StringVar(&o.Badge, "badge", "", "write an SVG coverage badge to `FILE`")
	flags.StringVar(&o.GoProfile, "go-profile", "", "write a profile for \"go tool cover\" to `FILE`")
	flags.StringVar(&o.DataFile, "data-file", "", "write coverage.py's data to `FILE` (default .coverage.nbcheck)")
	return o
}

func validateCoverage(o *coverage.Options) error {
	if inRange := o.FailUnder >= 0 && o.FailUnder <= 100; !inRange { // NaN is in none
		return fmt.Errorf("--fail-under takes a percentage from 0 to 100, not %g", o.FailUnder)
	}
	err := errors.Join(replaceable("--lcov", o.LCOV), replaceable("--cobertura", o.Cobertura), replaceable("--badge", o.Badge),
		replaceable("--go-profile", o.GoProfile), replaceable("--data-file", o.DataFile))
	if o.HTML == "" {
		return err
	}
	return errors.Join(err, replaceable("--html", filepath.Join(o.HTML, coverage.IndexPage)), coverage.CheckPagesFolder(o.HTML))
}
