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
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"nbcheck/internal/diag"
	"nbcheck/internal/executed"
	"nbcheck/internal/normal"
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
	Python, GoEngine, Keep, Home     string
	Cold, UpdateOutput               bool
	Timeout                          time.Duration
	NoSandbox, TrustConfig           bool
	EnvFiles, EnvNames               []string
	SetEnv                           []string // NAME=value, which are no secrets
	Executed                         string   // the folder for executed notebooks
	InlineDeps, FailFast, ShowOutput bool
	Cached                           bool
	CacheDir                         string // implies Cached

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
	Context context.Context // ends on Ctrl-C, or at the first failure under FailFast

	// Instrument, if it is set before the first Execute, adds to the runner's options.
	Instrument func(*run.Options)

	stop      context.CancelCauseFunc
	notebooks notebooks
	noise     *normal.Rules
	cache     string // its folder, or ""
	progress  Progress
	runner    *run.Runner
	closeErr  error // from saving kept files and cleaning up
	verdict   diag.Collector
	recorded  map[string]bool // by document
	blocks    []outcome.Block
	shard     *outcome.Shard
}

// Result is what a command came to. Where it is returned beside an error, it is still to be printed.
type Result struct {
	diag.Verdict
	Blocks      []outcome.Block // nil if the command runs none
	Shard       *outcome.Shard
	Interrupted bool
}

// Open reads the secrets, and starts nothing. The caller must end with Discard.
func Open(ctx context.Context, scope *project.Scope, policy *policy.Policy, options Options, progress Progress) (*Executor, error) {
	secrets, err := secret.Load(options.EnvFiles, options.EnvNames)
	if err != nil {
		return nil, err
	}
	options.GoEngine = cmp.Or(options.GoEngine, scope.Config.Go.Engine, "auto")
	e := &Executor{Scope: scope, Options: options, Policy: policy, Secrets: secrets, progress: progress, recorded: map[string]bool{}}
	e.Context, e.stop = context.WithCancelCause(ctx)
	if options.Executed != "" {
		e.notebooks.folder = &executed.Folder{Path: e.Absolute(options.Executed), Root: e.Root}
	}
	if e.noise, err = normal.Compile(e.Config.Snapshot.Rules, os.DirFS(e.Root)); err != nil {
		return nil, err
	}
	if e.cache, err = e.cacheFolder(); err != nil {
		return nil, err
	}
	return e, secrets.Hide(sandbox.Exposed(e.sandboxPolicy()))
}

// mask hides the secret variables, and what the config's `secret` rules match.
func (e *Executor) mask(text string) string {
	var failed error
	text = e.noise.Redactor(nil, e.Secrets.Mask, &failed)(text)
	if failed != nil {
		return "[left out, since a `secret` rule failed on it]\n"
	}
	return text
}

// reveals reports whether rewriting a page's expected output would put a secret there.
func (e *Executor) reveals(before, after string) bool {
	return e.Secrets.Reveals(before, after) || e.noise.FindsSecret(after) && !e.noise.FindsSecret(before)
}

func (e *Executor) sandboxPolicy() sandbox.Policy {
	policy := sandbox.Policy{
		Project: e.Root, Disabled: e.Options.NoSandbox, Trust: e.Options.TrustConfig, Config: e.Config.Sandbox,
		Env: slices.Concat(e.Options.SetEnv, e.Secrets.Environment),
		Own: e.ownFolders(),
	}
	if e.Options.Home != "" {
		policy.Home = e.Absolute(e.Options.Home)
	}
	if e.Options.Keep != "" {
		policy.Keep = e.Absolute(e.Options.Keep)
	}
	return policy
}

var errFailFast = errors.New("--fail-fast stopped the run")

// FailFast stops the run, if the user asked for that and one of the findings fails the command.
func (e *Executor) FailFast(findings ...diag.Finding) {
	if e.Options.FailFast && slices.ContainsFunc(findings, e.Policy.Fails) {
		e.stop(errFailFast)
	}
}

// Interrupted reports whether the run is being cut short.
func (e *Executor) Interrupted() bool { return e.Context.Err() != nil }

// Close ends every process that was started, so that the next Execute begins with fresh ones.
func (e *Executor) Close() {
	if e.runner != nil {
		e.closeErr = errors.Join(e.closeErr, e.runner.Close())
		e.runner = nil
	}
}

// Discard ends every process, and drops what Finish has not written.
func (e *Executor) Discard() {
	e.Close()
	if e.notebooks.folder != nil {
		e.notebooks.folder.Discard()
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
			Config: e.Config, Workers: e.Jobs, Python: o.Python, Cold: o.Cold, InlineDeps: o.InlineDeps, GoEngine: o.GoEngine,
			Say: func(format string, args ...any) { e.progress.Say(e.Secrets.Mask(fmt.Sprintf(format, args...))) },
		},
		Policy:    e.sandboxPolicy(),
		Selection: o.Selection,
		Durations: e.knownDurations(),
		Rules:     engine.Rules{Timeout: cmp.Or(o.Timeout, e.Config.Timeout), Updates: e.updates, Reveals: e.reveals, Noise: e.noise},
		Cache:     e.cache,
		Mask:      e.Secrets.MaskRun,
		Threads:   max(runtime.GOMAXPROCS(0)/e.Jobs, 1),
		Started:   func(doc *notebook.Document) { e.progress.Start(e.Shown(doc.Path)) },
	}
	if strings.ContainsRune(o.Python, filepath.Separator) {
		options.Shared.Python = e.Absolute(o.Python)
	}
	if o.ShowOutput {
		options.Rules.Show = func(doc *notebook.Document, block *notebook.Block, line string) {
			place := outcome.BlockOf(doc.Path, &outcome.Result{Block: block}, e.Shown).Place()
			e.progress.Say(place + " | " + e.mask(line))
		}
	}
	if e.Instrument != nil {
		e.Instrument(&options)
	}
	return options
}

// updates leaves out the documents that run only as earlier members of a group.
func (e *Executor) updates(path string) bool { return e.Options.UpdateOutput && e.Covers(path) }

// Execute runs the documents that have code, and hands each run to finished, one at a time, with
// secrets masked. The run is emptied when finished returns. After Ctrl-C it returns nil, and hands
// over nothing that was cut short.
func (e *Executor) Execute(docs []*notebook.Document, finished func(*outcome.Run) error) error {
	docs = slices.DeleteFunc(slices.Clone(docs), func(doc *notebook.Document) bool { return len(doc.Blocks) == 0 })
	if len(docs) == 0 || e.Interrupted() {
		return nil
	}
	docs, err := e.withEarlierMembers(docs)
	if err != nil {
		return err
	}
	runner, err := e.Runner()
	if err != nil {
		return err
	}
	e.progress.Expect(len(docs))
	waiting := len(docs)
	err = runner.Run(e.Context, docs, func(result *outcome.Run) error {
		waiting--
		e.progress.Finish(e.Shown(result.Document.Path), result)
		if e.Interrupted() || !e.Covers(result.Document.Path) {
			e.Record(result)
			return nil
		}
		return finished(result)
	})
	if e.Interrupted() {
		cause := "the run was interrupted"
		if errors.Is(context.Cause(e.Context), errFailFast) {
			cause = errFailFast.Error()
		}
		e.verdict.Leave(diag.Unchecked{What: "document", Reason: cause + " before its turn", Count: waiting})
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
	if e.recorded[path] { // an earlier member of a group runs each time that the group does
		return
	}
	e.recorded[path] = true
	e.keepNotebook(result)
	e.verdict.Add(result.Findings...)
	e.FailFast(result.Findings...)
	for _, note := range result.Notes {
		e.verdict.Note(e.Shown(path) + ": " + note)
	}
	for _, each := range result.Results {
		e.verdict.Add(each.Findings...)
		e.FailFast(each.Findings...)
		block := outcome.BlockOf(path, each, e.Absolute)
		block.Cached = result.Cached && each.Status == outcome.Passed
		isRequired := e.requires(each.Missing)
		if isRequired && each.Status == outcome.Skipped { // doctestplus's requirements only skip
			block.Status = outcome.Unverified
		}
		block.Required = block.Status == outcome.Unverified && (e.Policy.Strict || isRequired)
		e.blocks = append(e.blocks, block)
	}
	for _, status := range result.Unlisted {
		e.blocks = append(e.blocks, outcome.Block{
			Path: path, Line: 1, Language: string(notebook.PyCon), Status: status, Reason: "its docstring is made at run time",
			Cached: result.Cached && status == outcome.Passed, Required: status == outcome.Unverified && e.Policy.Strict,
		})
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
	err := errors.Join(e.closeErr, e.writeNotebooks(), e.finishDurations())
	result := e.Conclude(own)
	result.Blocks = append([]outcome.Block{}, e.blocks...)
	return result, err
}

// Conclude ends a command that runs no block.
func (e *Executor) Conclude(own diag.Verdict) *Result {
	e.verdict.Merge(own)
	result := &Result{Verdict: e.verdict.Verdict(), Shard: e.shard, Interrupted: e.Interrupted() && !errors.Is(context.Cause(e.Context), errFailFast)}
	e.Policy.Apply(&result.Verdict)
	e.Secrets.MaskFindings(result.Findings) // some were made after the run, such as a diff against stored outputs
	e.Secrets.MaskAll(result.Notes)
	return result
}
