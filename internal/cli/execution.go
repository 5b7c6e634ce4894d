package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"nbcheck/internal/coverage"
	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/project"
	"nbcheck/internal/report"
	"nbcheck/internal/run"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/sandbox"
	"nbcheck/internal/secret"
)

// execution is what the commands that run code share. A command calls open and documents, then
// execute as often as it likes, records one run of each document, and returns finish.
type execution struct {
	*invocation
	selectionFlags

	python, goEngine, keep string
	cold, updateOutput     bool
	timeout                time.Duration
	noSandbox, trustConfig toggle
	envFiles, envNames     []string
	minBlocks              int
	timing                 timing

	recorder *coverage.Recorder // set before execute, to measure lines
	progress *report.Progress
	runner   *run.Runner
	closeErr error           // from saving kept files and cleaning up
	ctx      context.Context // ends on Ctrl-C
	stop     context.CancelFunc
}

// newExecution gives a command the flags for running code.
func newExecution(x *invocation, cmd *cobra.Command) *execution {
	e := &execution{invocation: x}
	e.registerSelection(cmd, x.args)
	flags := cmd.Flags()
	e.registerConfinement(flags)
	flags.BoolVar(&e.cold, "cold", false, "start a fresh interpreter for each document, instead of forking a warm one")
	flags.StringVar(&e.goEngine, "go-engine", "", "run Go blocks with `ENGINE`: auto, toolchain or yaegi")
	flags.DurationVar(&e.timeout, "timeout", 0, "how long one block may run (default 5m)")
	flags.StringVar(&e.keep, "keep", "", "save the files that each document wrote under `DIR`")
	e.registerVariables(flags)
	e.registerMinBlocks(flags)
	e.timing.register(flags)
	complete(cmd, "go-engine", goEngines)
	return e
}

// registerConfinement adds the flags that running any of the project's Python takes.
func (e *execution) registerConfinement(flags *pflag.FlagSet) {
	flags.StringVar(&e.python, "python", "", "run Python code with the interpreter at `PATH`")
	e.noSandbox.register(flags, "no-sandbox", "run code unconfined")
	e.trustConfig.register(flags, "trust-config", "grant the variables, paths and services that the config asks for")
}

func (e *execution) registerVariables(flags *pflag.FlagSet) {
	flags.StringArrayVar(&e.envFiles, "env-file", nil, "pass the variables in `FILE` to the code, and mask their values; repeatable")
	flags.StringSliceVar(&e.envNames, "env", nil, "pass these `VARIABLES` to the code, and mask their values")
}

func (e *execution) registerMinBlocks(flags *pflag.FlagSet) {
	flags.IntVar(&e.minBlocks, "min-blocks", 0, "fail if fewer than `N` blocks run")
}

var goEngines = []string{"auto", "toolchain", "yaegi"}

// open checks every flag before anything runs. The caller must defer close.
func (e *execution) open(paths []string) error {
	err := e.invocation.open(paths)
	if err != nil {
		return err
	}
	e.goEngine = cmp.Or(e.goEngine, e.config.Go.Engine, "auto")
	if e.timeout < 0 {
		return fmt.Errorf("--timeout must be positive, not %s", e.timeout)
	}
	if err := errors.Join(oneOf("--go-engine", e.goEngine, goEngines), e.resolveSelection(e.config)); err != nil {
		return err
	}
	if e.secret, err = secret.Load(e.envFiles, e.envNames); err != nil {
		return err
	}
	e.report.Blocks = []report.Block{}
	e.progress = report.NewProgress(e.stderr)
	e.ctx, e.stop = signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// A closed pipe is then a failed write, not a death that skips cleaning up. Unlike an ignored
	// signal, a handled one is not inherited by the code that runs.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return nil
}

// close ends every process that was started. It may be called twice.
func (e *execution) close() {
	e.closeRunner()
	if e.stop != nil {
		e.stop()
	}
}

// closeRunner makes the next execute start from fresh processes.
func (e *execution) closeRunner() {
	if e.runner != nil {
		e.closeErr = errors.Join(e.closeErr, e.runner.Close())
		e.runner = nil
	}
}

// documents returns the documents of this command, or of its shard, and counts them in the report.
func (e *execution) documents(command string, opts project.FindOptions) ([]*notebook.Document, error) {
	all, err := e.invocation.documents(opts)
	if err != nil {
		return nil, err
	}
	return e.share(command, all)
}

// share is documents, for a command that has read them itself.
func (e *execution) share(command string, all []*notebook.Document) ([]*notebook.Document, error) {
	mine, shard, err := e.shardOf(e.config, all)
	if err != nil {
		return nil, err
	}
	if e.report.Shard = shard; shard != nil {
		shard.Command, shard.MinBlocks, shard.Folder = command, e.minBlocks, report.Relative(e.config.Root, e.folder)
	}
	if !slices.ContainsFunc(all, hasWork) && e.walksFolders() {
		e.addFinding(diag.Findingf(diag.NothingChecked, e.projectLocation(), "",
			"found no code to run in %s; check the path, .gitignore and `exclude`", report.Count(len(all), "file")))
	}
	for _, doc := range mine {
		e.admit(doc)
		if !hasWork(doc) && doc.Format != notebook.Markdown && len(doc.Problems.Unchecked) == 0 {
			e.add(diag.Verdict{Unchecked: []diag.Unchecked{{What: "notebook", Reason: "it has no code", Count: 1, Path: doc.Path}}})
		}
	}
	return mine, nil
}

// hasWork is true of a document that has code, a snapshot of its own, or a fault to report.
func hasWork(doc *notebook.Document) bool {
	return len(doc.Blocks) > 0 || doc.Format == notebook.HTML || len(doc.Problems.Findings) > 0
}

// execute runs the documents that have code, and hands each run to finished, one at a time, with
// secrets masked. The run is emptied when finished returns. After Ctrl-C it returns nil, with
// e.report.Summary.Interrupted set, and hands over nothing that was cut short.
func (e *execution) execute(docs []*notebook.Document, finished func(*outcome.Run) error) error {
	docs = slices.DeleteFunc(slices.Clone(docs), func(doc *notebook.Document) bool { return len(doc.Blocks) == 0 })
	if len(docs) == 0 || e.report.Summary.Interrupted {
		return nil
	}
	if err := e.start(); err != nil {
		return err
	}
	e.progress.Expect(len(docs))
	waiting := len(docs)
	err := e.runner.Run(e.ctx, docs, func(result *outcome.Run) error {
		waiting--
		e.secret.MaskRun(result)
		e.progress.Finish(e.shown(result.Document.Path), result)
		if e.ctx.Err() != nil {
			e.record(result)
			return nil
		}
		return finished(result)
	})
	if e.ctx.Err() != nil {
		e.report.Summary.Interrupted = true
		e.add(diag.Verdict{Unchecked: []diag.Unchecked{{What: "document", Reason: "the run was interrupted before its turn", Count: waiting}}})
		return nil
	}
	return err
}

// start opens the sandbox, unless it is open.
func (e *execution) start() (err error) {
	if e.runner != nil {
		return nil
	}
	if e.runner, err = run.Open(e.ctx, e.runOptions()); errors.Is(err, context.Canceled) {
		return exitCode(exitInterrupted)
	} else if err != nil {
		return err
	}
	for _, note := range e.runner.Sandbox().Notes() {
		e.note(note)
	}
	return nil
}

func (e *execution) runOptions() run.Options {
	options := run.Options{
		Shared: engine.Shared{
			Config: e.config, Workers: e.options.jobs, Python: e.python, Cold: e.cold, GoEngine: e.goEngine,
			Say: func(format string, args ...any) { e.progress.Say(e.secret.Mask(fmt.Sprintf(format, args...))) },
		},
		Policy: sandbox.Policy{
			Project: e.config.Root, Disabled: e.noSandbox.on, Trust: e.trustConfig.on, Config: e.config.Sandbox, Env: e.secret.Environment,
		},
		Selection: e.selection,
		Durations: e.timing.known(e.config),
		Rules:     engine.Rules{Timeout: cmp.Or(e.timeout, e.config.Timeout, run.DefaultTimeout), UpdateOutput: e.updateOutput, Mask: e.secret.Mask},
		Threads:   max(runtime.GOMAXPROCS(0)/e.options.jobs, 1),
		Started:   func(doc *notebook.Document) { e.progress.Start(e.shown(doc.Path)) },
	}
	if e.recorder != nil {
		options.Hooks, options.Shared.Coverage = append(options.Hooks, e.recorder.Hook()), e.recorder.Engines()
	}
	if e.keep != "" {
		options.Policy.Keep = e.absolute(e.keep)
	}
	if strings.ContainsRune(e.python, filepath.Separator) {
		options.Shared.Python = e.absolute(e.python)
	}
	return options
}

// record puts a run's blocks, findings and notes in the report.
func (e *execution) record(result *outcome.Run) {
	e.add(diag.Verdict{Findings: result.Findings})
	for _, note := range result.Notes {
		e.note(e.shown(result.Document.Path) + ": " + note)
	}
	for _, each := range result.Results {
		e.add(diag.Verdict{Findings: each.Findings})
		block := report.BlockOf(each)
		block.Path = result.Document.Path
		block.Required = each.Status == outcome.Unverified && (e.report.Summary.Strict || e.requires(each.Missing))
		e.mu.Lock()
		e.report.Blocks = append(e.report.Blocks, block)
		e.mu.Unlock()
	}
}

// finish applies the gates on the whole run, and prints the report.
func (e *execution) finish() error {
	e.close()
	if e.report.Shard == nil {
		e.gateBlocks(e.minBlocks)
	}
	trouble := errors.Join(e.closeErr, e.timing.finish(e.invocation))
	return cmp.Or(trouble, e.invocation.finish()) // what the run found is printed all the same
}

// gateBlocks makes sure that a run in which little or nothing ran does not look like a pass.
func (x *invocation) gateBlocks(least int) {
	ran, interpreted := 0, 0
	for _, block := range x.report.Blocks {
		if block.Status == outcome.Passed || block.Status == outcome.Failed {
			ran++
			if block.Interpreted {
				interpreted++
			}
		}
	}
	if ran < least && !x.report.Summary.Interrupted {
		x.failGate(diag.NothingChecked, "%s ran, and --min-blocks asks for %d; `nbcheck list` shows what is left out", report.Count(ran, "block"), least)
	} else if ran == 0 && len(x.report.Blocks) > 0 {
		x.note("no block ran")
	}
	if interpreted > 0 {
		x.note(report.Count(interpreted, "Go block") + " interpreted by yaegi, not compiled")
	}
}
