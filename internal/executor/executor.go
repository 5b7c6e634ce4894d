// Package executor is what the commands that run code share: it picks this shard's documents, runs
// them with secrets masked, keeps the account of their blocks, and applies the gates on a whole run.
//
// A command calls Open and Documents, then Execute as often as it likes, records one run of each
// document, and ends with Finish.
package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/policy"
	"nbcheck/internal/project"
	"nbcheck/internal/run"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/sandbox"
	"nbcheck/internal/secret"
)

// Options is how the user wants code run. Paths are as the user gave them.
type Options struct {
	Python, GoEngine, Keep string
	Cold, UpdateOutput     bool
	Timeout                time.Duration
	NoSandbox, TrustConfig bool
	EnvFiles, EnvNames     []string

	Selection              *run.Selection
	Required               []string // what no block may be unverified for want of
	ShardIndex, ShardCount int      // zero without shards
	MinBlocks              *int     // nil unless the user gave it

	Slowest         int // how many of the slowest blocks to list
	RecordDurations bool
}

// Progress is told how the run is going.
type Progress interface {
	Expect(documents int)
	Start(name string)
	Finish(name string, run *outcome.Run)
	Say(line string)
}

// Executor serves one command.
type Executor struct {
	*project.Scope
	Options Options
	Policy  *policy.Policy
	Secrets *secret.Set
	Context context.Context // ends on Ctrl-C

	// Instrument, if it is set before the first Execute, adds to the runner's options.
	Instrument func(*run.Options)

	progress Progress
	runner   *run.Runner
	closeErr error // from saving kept files and cleaning up
	verdict  diag.Collector
	blocks   []outcome.Block
	shard    *outcome.Shard
}

// Result is what a command came to. Where it is returned beside an error, it is still to be printed.
type Result struct {
	diag.Verdict
	Blocks      []outcome.Block // nil if the command runs none
	Shard       *outcome.Shard
	Interrupted bool
}

// Open reads the secrets, and starts nothing. The caller must defer Close.
func Open(ctx context.Context, scope *project.Scope, policy *policy.Policy, options Options, progress Progress) (*Executor, error) {
	secrets, err := secret.Load(options.EnvFiles, options.EnvNames)
	if err != nil {
		return nil, err
	}
	options.GoEngine = cmp.Or(options.GoEngine, scope.Config.Go.Engine, "auto")
	e := &Executor{Scope: scope, Options: options, Policy: policy, Secrets: secrets, Context: ctx, progress: progress}
	return e, secrets.Hide(sandbox.Exposed(e.sandboxPolicy()))
}

func (e *Executor) sandboxPolicy() sandbox.Policy {
	policy := sandbox.Policy{
		Project: e.Root, Disabled: e.Options.NoSandbox, Trust: e.Options.TrustConfig, Config: e.Config.Sandbox, Env: e.Secrets.Environment,
		Own: e.ownFolders(),
	}
	if e.Options.Keep != "" {
		policy.Keep = e.Absolute(e.Options.Keep)
	}
	return policy
}

// Interrupted reports whether the user has pressed Ctrl-C.
func (e *Executor) Interrupted() bool { return e.Context.Err() != nil }

// Close ends every process that was started, so that the next Execute begins with fresh ones.
func (e *Executor) Close() {
	if e.runner != nil {
		e.closeErr = errors.Join(e.closeErr, e.runner.Close())
		e.runner = nil
	}
}

// Runner opens the sandbox, unless it is open.
func (e *Executor) Runner() (*run.Runner, error) {
	if e.runner != nil {
		return e.runner, nil
	}
	runner, err := run.Open(e.Context, e.runOptions())
	if err != nil {
		return nil, err
	}
	e.runner = runner
	e.verdict.Merge(diag.Verdict{Notes: runner.Sandbox().Notes()})
	return runner, nil
}

func (e *Executor) runOptions() run.Options {
	o := &e.Options
	options := run.Options{
		Shared: engine.Shared{
			Config: e.Config, Workers: e.Jobs, Python: o.Python, Cold: o.Cold, GoEngine: o.GoEngine,
			Say: func(format string, args ...any) { e.progress.Say(e.Secrets.Mask(fmt.Sprintf(format, args...))) },
		},
		Policy:    e.sandboxPolicy(),
		Selection: o.Selection,
		Durations: e.knownDurations(),
		Rules:     engine.Rules{Timeout: cmp.Or(o.Timeout, e.Config.Timeout, run.DefaultTimeout), UpdateOutput: o.UpdateOutput, Mask: e.Secrets.Mask},
		Threads:   max(runtime.GOMAXPROCS(0)/e.Jobs, 1),
		Started:   func(doc *notebook.Document) { e.progress.Start(e.Shown(doc.Path)) },
	}
	if strings.ContainsRune(o.Python, filepath.Separator) {
		options.Shared.Python = e.Absolute(o.Python)
	}
	if e.Instrument != nil {
		e.Instrument(&options)
	}
	return options
}

// Execute runs the documents that have code, and hands each run to finished, one at a time, with
// secrets masked. The run is emptied when finished returns. After Ctrl-C it returns nil, and hands
// over nothing that was cut short.
func (e *Executor) Execute(docs []*notebook.Document, finished func(*outcome.Run) error) error {
	docs = slices.DeleteFunc(slices.Clone(docs), func(doc *notebook.Document) bool { return len(doc.Blocks) == 0 })
	if len(docs) == 0 || e.Interrupted() {
		return nil
	}
	runner, err := e.Runner()
	if err != nil {
		return err
	}
	e.progress.Expect(len(docs))
	waiting := len(docs)
	err = runner.Run(e.Context, docs, func(result *outcome.Run) error {
		waiting--
		e.Secrets.MaskRun(result)
		e.progress.Finish(e.Shown(result.Document.Path), result)
		if e.Interrupted() {
			e.Record(result)
			return nil
		}
		return finished(result)
	})
	if e.Interrupted() {
		e.verdict.Leave(diag.Unchecked{What: "document", Reason: "the run was interrupted before its turn", Count: waiting})
		return nil
	}
	return err
}

// Run is the whole of the command `run`.
func (e *Executor) Run() (*Result, error) {
	docs, err := e.Documents("run")
	if err != nil {
		return nil, err
	}
	err = e.Execute(docs, func(result *outcome.Run) error {
		e.Record(result)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return e.Finish(diag.Verdict{})
}

// Record adds a run's blocks, findings and notes to the account.
func (e *Executor) Record(result *outcome.Run) {
	path := result.Document.Path
	e.verdict.Add(result.Findings...)
	for _, note := range result.Notes {
		e.verdict.Note(e.Shown(path) + ": " + note)
	}
	for _, each := range result.Results {
		e.verdict.Add(each.Findings...)
		block := outcome.BlockOf(path, each)
		block.Required = each.Status == outcome.Unverified && (e.Policy.Strict || e.requires(each.Missing))
		e.blocks = append(e.blocks, block)
	}
}

func (e *Executor) requires(missing string) bool {
	return slices.ContainsFunc(e.Options.Required, func(name string) bool { return run.SameRequirement(name, missing) })
}

// Finish ends a command that executes, given what the command itself found.
func (e *Executor) Finish(own diag.Verdict) (*Result, error) {
	e.Close()
	if e.shard == nil {
		e.requireBlocks(e.minBlocks())
	}
	err := errors.Join(e.closeErr, e.finishDurations())
	result := e.Conclude(own)
	result.Blocks = append([]outcome.Block{}, e.blocks...)
	return result, err
}

// Conclude ends a command that runs no block.
func (e *Executor) Conclude(own diag.Verdict) *Result {
	e.verdict.Merge(own)
	result := &Result{Verdict: e.verdict.Verdict(), Shard: e.shard, Interrupted: e.Interrupted()}
	e.Policy.Apply(&result.Verdict)
	e.Secrets.MaskFindings(result.Findings) // some were made after the run, such as a diff against stored outputs
	e.Secrets.MaskAll(result.Notes)
	return result
}
