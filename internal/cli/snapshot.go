package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"nbcheck/internal/executor"
	"nbcheck/internal/report"
	"nbcheck/internal/snapshot/flow"
	"nbcheck/internal/snapshot/store"
)

// snapshotFlags is the flags of `nbcheck snapshot`.
type snapshotFlags struct {
	flow.Options
	update, compare, accept, publish, list bool
	reportPath                             string
}

func snapshotCommand(x *invocation) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "snapshot [PATH...]",
		Short: "Record the outputs of documents as baselines, and compare with them",
		Example: `  nbcheck snapshot --update                         # record baselines, and commit them
  nbcheck snapshot --compare --report review.html   # what has changed since?
  nbcheck snapshot --accept docs/intro.ipynb        # take what that run gave
  nbcheck snapshot --compare --against stored       # compare with the outputs saved in notebooks
  nbcheck snapshot --gate origin/main               # check only what a branch can have changed`,
	}
	e, f, flags := newExecution(x, cmd), &snapshotFlags{}, cmd.Flags()
	e.registerCache(flags)
	flags.BoolVar(&f.update, "update", false, "run each document twice, and record its baseline")
	flags.BoolVar(&f.compare, "compare", false, "run each document, and fail where it differs from its baseline")
	flags.BoolVar(&f.Replay, "replay", false, "rebuild snapshots from stored raw outputs without running; with --update, record them")
	flags.BoolVar(&f.accept, "accept", false, "record the run in a slot as the baseline, without running")
	flags.BoolVar(&f.publish, "publish", false, "upload baselines to the bucket that the config names")
	flags.BoolVar(&f.list, "list", false, "show each baseline and its state, and the slots")
	flags.StringVar(&f.Gate, "gate", "", "skip, replay, compare or fail each document by what changed since the git `REF`")
	flags.StringVar(&f.Against, "against", flow.AgainstBaseline, "compare with `WHAT`: baseline, stored (the outputs saved in each .ipynb) or a slot's name")
	flags.BoolVar(&f.Lax, "lax", false, "with --against stored, compare only the cells marked check-output")
	flags.StringVar(&f.From, "from", "", "take the outputs in `SLOT` instead of running")
	flags.StringVar(&f.Label, "label", "", "the `SLOT` that keeps this run, or that --accept and --replay read (default latest)")
	flags.StringVar(&f.reportPath, "report", "", "write a page that shows the changes to `FILE`")
	flags.BoolVar(&f.Bump, "bump", false, "with --update or --accept, raise the baselines' versions, which --gate asks for")
	flags.BoolVar(&f.DryRun, "dry-run", false, "with --publish, only say what would be uploaded")
	flags.BoolVar(&f.Prune, "prune", false, "with --update, also remove the baselines of excluded or wholly skipped documents and of unbuilt sites; with --publish, withdraw those of documents that are gone")
	cmd.RunE = func(_ *cobra.Command, paths []string) error {
		if err := cmp.Or(f.resolve(flags.Changed), replaceable("--report", f.reportPath)); err != nil {
			return err
		}
		return e.perform(paths, f.perform)
	}
	return cmd
}

// resolve sets the mode, and refuses the flags that mean nothing with it.
func (f *snapshotFlags) resolve(given func(flag string) bool) error {
	var mode string
	var modes []string
	for _, each := range []struct {
		name string
		on   bool
	}{
		{"update", f.update}, {"compare", f.compare}, {"replay", f.Replay && !f.update}, {"accept", f.accept},
		{"publish", f.publish}, {"list", f.list}, {"gate", given("gate")},
	} {
		if each.on {
			modes = append(modes, each.name)
		}
	}
	switch {
	case len(modes) > 1:
		return fmt.Errorf("--%s cannot be used together", strings.Join(modes, " and --"))
	case len(modes) == 1:
		mode = modes[0]
	case given("against") || given("from"):
		mode = "compare"
	default:
		return errors.New("say what to do: --update, --compare, --replay, --accept, --gate REF, --publish or --list")
	}
	for _, each := range [][2]string{
		{"against", "compare"}, {"from", "compare, replay, accept"}, {"label", "update, compare, replay, accept, gate"},
		{"report", "update, compare, replay, accept, gate"}, {"bump", "update, accept"}, {"dry-run", "publish"}, {"prune", "update, publish"},
		{"shard", "update, compare, replay, gate"}, {"cached", "compare, gate"}, {"cache-dir", "compare, gate"},
	} {
		if given(each[0]) && !strings.Contains(each[1], mode) {
			return fmt.Errorf("--%s does not go with --%s; it is for --%s", each[0], mode, strings.ReplaceAll(each[1], ", ", ", --"))
		}
	}
	switch {
	case f.Lax && f.Against != flow.AgainstStored:
		return errors.New("--lax needs --against stored")
	case f.Prune && f.Replay:
		return errors.New("--prune does not go with --replay, which removes no baseline")
	case given("label") && (given("from") || f.Replay && f.update):
		return errors.New("--label names the slot for a run, and nothing runs here")
	case f.Label == flow.AgainstBaseline || f.Label == flow.AgainstStored:
		return fmt.Errorf("a slot cannot be called `%s`, which --against takes to mean something else", f.Label)
	case f.accept:
		f.From = cmp.Or(f.From, f.Label, store.LatestSlot)
	case f.Replay:
		f.From = cmp.Or(f.From, f.Label)
	}
	f.Mode, f.Review = flow.Mode(mode), f.reportPath != ""
	return store.CheckLabel(cmp.Or(f.Label, store.LatestSlot))
}

func (f *snapshotFlags) perform(runs *executor.Executor) (*executor.Result, error) {
	result, review, err := flow.Run(runs, f.Options)
	if review == nil {
		return result, err
	}
	if unwritten := report.WriteFile(f.reportPath, review); unwritten != nil {
		err = errors.Join(err, fmt.Errorf("--report: %w", unwritten))
	}
	return result, err
}
