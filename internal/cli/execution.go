package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"nbcheck/internal/config"
	"nbcheck/internal/executor"
	"nbcheck/internal/report"
	"nbcheck/internal/run"
)

// execution is the flags of a command that runs code. Each command registers the groups that it takes.
type execution struct {
	*invocation
	run executor.Options

	// As they were written, since they need the config to make sense.
	docstrings        bool
	expression, shard string
	switches          map[string]*pflag.Flag
	parameters        config.Parameters
}

// newExecution gives a command all of the flags for running code.
func newExecution(x *invocation, cmd *cobra.Command) *execution {
	e := &execution{invocation: x}
	flags := cmd.Flags()
	e.registerSelection(flags)
	e.registerConfinement(flags)
	e.registerVariables(flags)
	e.registerWholeRun(flags)
	flags.BoolVar(&e.run.Cold, "cold", false, "start a fresh interpreter for each document, instead of forking a warm one")
	flags.StringVar(&e.run.GoEngine, "go-engine", "", "run Go blocks with `ENGINE`: auto, toolchain or yaegi")
	flags.DurationVar(&e.run.Timeout, "timeout", 0, "how long one block may run (default 5m)")
	flags.StringVar(&e.run.Keep, "keep", "", "save the files that each document wrote under `DIR`")
	flags.StringVar(&e.run.Home, "home", "", "keep what documents with the network put in their home in `DIR`, where all documents find it")
	flags.StringVar(&e.run.Executed, "executed", "", "write each notebook with its outputs under `DIR`, as an .ipynb file")
	flags.BoolVar(&e.run.InlineDeps, "inline-deps", false, "have uv build an environment for each document's PEP 723 header")
	flags.BoolVarP(&e.run.FailFast, "fail-fast", "x", false, "stop at the first document that fails")
	flags.BoolVar(&e.run.ShowOutput, "show-output", false, "print outputs as they come")
	flags.FuncP("parameter", "p", "assign `NAME=VALUE` after each notebook's cell that is tagged parameters; repeatable", func(text string) error {
		parameter, err := config.ParseParameter(text)
		e.parameters = append(e.parameters, parameter)
		return err
	})
	complete(cmd, "go-engine", goEngines)
	return e
}

var goEngines = []string{"auto", "toolchain", "yaegi"}

// registerConfinement adds the flags that running any of the project's Python takes.
func (e *execution) registerConfinement(flags *pflag.FlagSet) {
	flags.StringVar(&e.run.Python, "python", "", "run Python code with the interpreter at `PATH`")
	flags.BoolVar(&e.run.NoSandbox, "no-sandbox", false, "run code unconfined")
	flags.BoolVar(&e.run.TrustConfig, "trust-config", false, "grant the variables, paths and services that the config asks for")
}

func (e *execution) registerVariables(flags *pflag.FlagSet) {
	flags.StringArrayVar(&e.run.EnvFiles, "env-file", nil, "pass the variables in `FILE` to the code, and mask their values; repeatable")
	flags.StringSliceVar(&e.run.EnvNames, "env", nil, "pass these `VARIABLES` to the code, and mask their values")
	flags.Func("set-env", "give the code a variable that is no secret, as `NAME=VALUE`; repeatable", func(text string) error {
		if strings.Index(text, "=") < 1 {
			return errors.New("it takes NAME=VALUE")
		}
		e.run.SetEnv = append(e.run.SetEnv, text)
		return nil
	})
}

// registerWholeRun adds the flags that `merge` takes too.
func (e *execution) registerWholeRun(flags *pflag.FlagSet) {
	flags.Func("min-blocks", "fail if fewer than `N` blocks run", func(value string) error {
		least, err := strconv.Atoi(value)
		e.run.MinBlocks = &least
		return err
	})
	flags.IntVar(&e.run.Slowest, "durations", 0, "list the slowest blocks; --durations=`N` says how many")
	flags.Lookup("durations").NoOptDefVal = "10"
	flags.BoolVar(&e.run.RecordDurations, "record-durations", false, "write "+run.DurationsFile+", by which --shard balances its parts")
}

// perform checks every flag before anything runs, does the work, and prints its result.
func (e *execution) perform(paths []string, work func(*executor.Executor) (*executor.Result, error)) error {
	if err := e.open(paths); err != nil {
		return err
	}
	e.scope.Config.Reading.Docstrings = e.scope.Config.Reading.Docstrings || e.docstrings
	if e.parameters != nil { // last, so that they win
		cfg := e.scope.Config
		cfg.Documents = append(cfg.Documents, config.Override{Paths: []string{"**"}, Launch: config.Launch{Parameters: e.parameters}})
	}
	if e.run.Timeout < 0 {
		return fmt.Errorf("--timeout must be positive, not %s", e.run.Timeout)
	}
	if err := cmp.Or(oneOf("--go-engine", cmp.Or(e.run.GoEngine, "auto"), goEngines), e.resolveSelection()); err != nil {
		return err
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A closed pipe is then a failed write, not a death that skips cleaning up. Unlike an ignored
	// signal, a handled one is not inherited by the code that runs.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	runs, err := executor.Open(ctx, e.scope, e.policy, e.run, report.NewProgress(e.stderr))
	if err != nil {
		return err
	}
	result, err := work(runs)
	runs.Discard()
	if errors.Is(err, context.Canceled) {
		err = exitCode(exitInterrupted)
	}
	return e.conclude(result, err)
}

// registerCache adds the flags of the commands that can reuse a run.
func (e *execution) registerCache(flags *pflag.FlagSet) {
	flags.BoolVar(&e.run.Cached, "cached", false, "reuse each passing run whose inputs are unchanged")
	flags.StringVar(&e.run.CacheDir, "cache-dir", "", "keep cached runs in `DIR`, not in the user's cache folder; implies --cached")
}
