package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"nbcheck/internal/snapshot"
	"nbcheck/internal/snapshot/review"
	"nbcheck/internal/snapshot/store"
)

// What --against takes, beside a slot's name.
const (
	againstBaseline = "baseline"
	againstStored   = "stored"
)

// snapshotFlags is the flags of `nbcheck snapshot`.
type snapshotFlags struct {
	update, compare, replay, accept, publish, list bool
	gate                                           string

	against, from, label, reportPath string
	lax, bump, dryRun, prune         bool
}

// snapshots is one run of `nbcheck snapshot`.
type snapshots struct {
	*execution
	flags snapshotFlags

	builder *snapshot.Builder
	inputs  *snapshot.Inputs
	store   *store.Store
	draft   *store.Draft // of the slot that keeps this run, if it executes
	review  review.Page
	rows    []snapshotRow

	unverified []*taken // the runs that --update could not record for that reason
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
	s := &snapshots{execution: newExecution(x, cmd)}
	f, flags := &s.flags, cmd.Flags()
	flags.BoolVar(&f.update, "update", false, "run each document twice, and record its baseline")
	flags.BoolVar(&f.compare, "compare", false, "run each document, and fail where it differs from its baseline")
	flags.BoolVar(&f.replay, "replay", false, "rebuild snapshots from stored raw outputs without running; with --update, record them")
	flags.BoolVar(&f.accept, "accept", false, "record the run in a slot as the baseline, without running")
	flags.BoolVar(&f.publish, "publish", false, "upload baselines to the bucket that the config names")
	flags.BoolVar(&f.list, "list", false, "show each baseline and its state, and the slots")
	flags.StringVar(&f.gate, "gate", "", "skip, replay, compare or fail each document by what changed since the git `REF`")
	flags.StringVar(&f.against, "against", againstBaseline, "compare with `WHAT`: baseline, stored (the outputs saved in each .ipynb) or a slot's name")
	flags.BoolVar(&f.lax, "lax", false, "with --against stored, compare only the cells marked check-output")
	flags.StringVar(&f.from, "from", "", "take the outputs in `SLOT` instead of running")
	flags.StringVar(&f.label, "label", "", "the `SLOT` that keeps this run, or that --accept and --replay read (default latest)")
	flags.StringVar(&f.reportPath, "report", "", "write a page that shows the changes to `FILE`")
	flags.BoolVar(&f.bump, "bump", false, "with --update or --accept, raise the baselines' versions, which --gate asks for")
	flags.BoolVar(&f.dryRun, "dry-run", false, "with --publish, only say what would be uploaded")
	flags.BoolVar(&f.prune, "prune", false, "with --update, also remove the baselines of excluded or wholly skipped documents and of unbuilt sites; with --publish, withdraw those of documents that are gone")
	cmd.RunE = func(_ *cobra.Command, paths []string) error {
		mode, err := f.resolve(flags.Changed)
		if err != nil {
			return err
		}
		return s.perform(mode, paths)
	}
	return cmd
}

// resolve returns the flag that says what to do, and refuses those that mean nothing with it.
func (f *snapshotFlags) resolve(given func(flag string) bool) (mode string, err error) {
	var modes []string
	for _, each := range []struct {
		name string
		on   bool
	}{
		{"update", f.update}, {"compare", f.compare}, {"replay", f.replay && !f.update}, {"accept", f.accept},
		{"publish", f.publish}, {"list", f.list}, {"gate", given("gate")},
	} {
		if each.on {
			modes = append(modes, each.name)
		}
	}
	switch {
	case len(modes) > 1:
		return "", fmt.Errorf("--%s cannot be used together", strings.Join(modes, " and --"))
	case len(modes) == 1:
		mode = modes[0]
	case given("against") || given("from"):
		mode = "compare"
	default:
		return "", errors.New("say what to do: --update, --compare, --replay, --accept, --gate REF, --publish or --list")
	}
	for _, each := range [][2]string{
		{"against", "compare"}, {"from", "compare, replay, accept"}, {"label", "update, compare, replay, accept, gate"},
		{"report", "update, compare, replay, accept, gate"}, {"bump", "update, accept"}, {"dry-run", "publish"}, {"prune", "update, publish"},
		{"shard", "update, compare, replay, gate"},
	} {
		if given(each[0]) && !strings.Contains(each[1], mode) {
			return "", fmt.Errorf("--%s does not go with --%s; it is for --%s", each[0], mode, strings.ReplaceAll(each[1], ", ", ", --"))
		}
	}
	switch {
	case f.lax && f.against != againstStored:
		return "", errors.New("--lax needs --against stored")
	case f.prune && f.replay:
		return "", errors.New("--prune does not go with --replay, which removes no baseline")
	case given("label") && (given("from") || f.replay && f.update):
		return "", errors.New("--label names the slot for a run, and nothing runs here")
	case f.label == againstBaseline || f.label == againstStored:
		return "", fmt.Errorf("a slot cannot be called `%s`, which --against takes to mean something else", f.label)
	case f.accept:
		f.from = cmp.Or(f.from, f.label, store.LatestSlot)
	case f.replay:
		f.from = cmp.Or(f.from, f.label)
	}
	return mode, store.CheckLabel(f.slot())
}

func (f *snapshotFlags) slot() string { return cmp.Or(f.label, store.LatestSlot) }

func (f *snapshotFlags) executes() bool { return !f.replay && !f.publish && !f.list && f.from == "" }

func (s *snapshots) perform(mode string, paths []string) error {
	defer s.close()
	if err := s.open(paths); err != nil {
		return err
	}
	var err error
	if s.builder, err = snapshot.NewBuilder(s.config, s.secret.Mask); err != nil {
		return err
	}
	if s.store, err = store.Open(s.config, s.trustConfig.on); err != nil {
		return err
	}
	defer s.store.Close()
	s.inputs = snapshot.NewInputs(s.config)
	found, err := s.survey("snapshot --" + mode + " --against " + s.flags.against)
	if err != nil {
		return err
	}

	if !s.flags.executes() {
		s.report.Blocks = nil
	} else if s.draft, err = s.store.Draft(s.flags.slot()); err == nil {
		defer s.draft.Discard()
	} else if s.draft = nil; s.flags.label != "" {
		return err
	} else { // a read-only checkout can still be compared
		s.note("this run is kept in no slot: " + err.Error())
	}
	do := map[string]func(*survey) error{
		"update": s.update, "accept": s.update, "compare": s.compare, "replay": s.compare, "gate": s.gate,
		"publish": s.publishBaselines, "list": s.listBaselines,
	}[mode]
	if err := do(found); err != nil && s.ctx.Err() == nil {
		return err
	}
	s.report.Summary.Interrupted = s.ctx.Err() != nil
	unkept := s.keepSlot()
	summary := s.addSnapshotRows(s.rows)
	verdict := s.finish()
	return cmp.Or(unkept, s.writeReview(summary), verdict)
}
