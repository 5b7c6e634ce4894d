// Package flow is what `nbcheck snapshot` does in each of its modes. It takes snapshots through an
// executor, or from a slot or the store, and returns a row for each document and a verdict.
package flow

import (
	"cmp"
	"errors"
	"sync"

	"nbcheck/internal/diag"
	"nbcheck/internal/executor"
	"nbcheck/internal/run"
	"nbcheck/internal/snapshot"
	"nbcheck/internal/snapshot/review"
	"nbcheck/internal/snapshot/store"
)

// Mode is what the command is to do.
type Mode string

// The modes.
const (
	Update  Mode = "update"
	Accept  Mode = "accept"
	Compare Mode = "compare"
	Replay  Mode = "replay"
	Gate    Mode = "gate"
	Publish Mode = "publish"
	List    Mode = "list"
)

var modes = map[Mode]func(*command, *documents) error{
	Update: (*command).update, Accept: (*command).update, Compare: (*command).compare, Replay: (*command).compare,
	Gate: (*command).gate, Publish: (*command).publishBaselines, List: (*command).listBaselines,
}

// What Options.Against can be, beside a slot's name.
const (
	AgainstBaseline = "baseline"
	AgainstStored   = "stored"
)

// Options is what the user asked for.
type Options struct {
	Mode    Mode
	Replay  bool   // snapshots are rebuilt from raw outputs, in the modes Replay and Update
	Gate    string // the git ref
	Against string
	From    string // the slot to take outputs from, instead of running
	Label   string // the slot that keeps this run
	Review  bool   // make the review page

	Lax, Bump, DryRun, Prune bool
}

func (o *Options) slot() string { return cmp.Or(o.Label, store.LatestSlot) }

func (o *Options) executes() bool {
	return !o.Replay && o.Mode != Publish && o.Mode != List && o.From == ""
}

// command is one run of `nbcheck snapshot`.
type command struct {
	*executor.Executor
	options Options

	builder *snapshot.Builder
	inputs  *snapshot.Inputs
	store   *store.Store
	draft   *store.Draft // of the slot that keeps this run, if it executes

	verdict    diag.Collector
	review     review.Page
	unverified []*taken // the runs that Update could not record for that reason

	hadReleased func() bool // the first answer of findReleased

	mu   sync.Mutex
	rows []Row
}

// Run returns the command's result and, if it was asked for, the review page.
func Run(runs *executor.Executor, options Options) (result *executor.Result, reviewPage []byte, err error) {
	s := &command{Executor: runs, options: options, inputs: snapshot.NewInputs(runs.Config)}
	s.hadReleased = sync.OnceValue(s.findReleased)
	if s.builder, err = snapshot.NewBuilder(s.Config, s.Secrets); err != nil {
		return nil, nil, err
	}
	if s.store, err = store.Open(s.Config, s.Options.TrustConfig); err != nil {
		return nil, nil, err
	}
	defer s.store.Close()
	if options.Mode == Gate { // it may rightly run no block at all
		s.Options.MinBlocks = cmp.Or(s.Options.MinBlocks, new(0))
	}
	if options.Mode != Update {
		s.Instrument = func(options *run.Options) { options.Rules.Changed = s.changedBlocks }
	}
	found, err := s.findDocuments("snapshot --" + string(options.Mode) + " --against " + options.Against)
	if err != nil {
		return nil, nil, err
	}
	if err := s.openDraft(); err != nil {
		return nil, nil, err
	}
	if s.draft != nil {
		defer s.draft.Discard()
	}
	if err := modes[options.Mode](s, found); err != nil && !s.Interrupted() {
		return nil, nil, err
	}
	return s.finish()
}

func (s *command) openDraft() error {
	if !s.options.executes() {
		return nil
	}
	draft, err := s.store.Draft(s.options.slot())
	switch {
	case err == nil:
		s.draft = draft
	case s.options.Label != "":
		return err
	default: // a read-only checkout can still be compared
		s.verdict.Note("this run is kept in no slot: " + err.Error())
	}
	return nil
}

func (s *command) finish() (result *executor.Result, reviewPage []byte, err error) {
	unkept := s.keepSlot()
	rows := sectionOf(s.rows)
	s.verdict.Section(rows.Key, rows.Value, rows.Tables...)
	result, err = s.Finish(s.verdict.Verdict())
	if !s.options.executes() {
		result.Blocks = nil
	}
	var unreviewed error
	if s.options.Review {
		reviewPage, unreviewed = s.reviewPage(rows.Tables[0].Title, result.Findings)
	}
	return result, reviewPage, errors.Join(unkept, err, unreviewed)
}
