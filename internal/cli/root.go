// Package cli holds nbcheck's commands and flags, and wires the other packages together.
package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"nbcheck/internal/report"
	"nbcheck/internal/run/golang/interpreter"
	"nbcheck/internal/sandbox"
)

// The exit codes.
const (
	exitClean       = 0
	exitFindings    = 1
	exitTrouble     = 2
	exitInterrupted = 130
)

// exitCode ends a command whose report has said why.
type exitCode int

func (code exitCode) Error() string { return fmt.Sprintf("exit status %d", int(code)) }

// release is set by the linker in a release build.
var release string

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") { // as `go install` records it
		return cmp.Or(release, info.Main.Version[1:])
	}
	return cmp.Or(release, "0.0.0-dev")
}

// Main runs one command line and returns its exit code.
func Main(args []string, stdout, stderr io.Writer) int {
	sandbox.RunChildIfAsked()
	interpreter.RunChildIfAsked()
	limitGarbage()
	root := newRoot(&invocation{args: args, stdout: stdout, stderr: stderr})
	root.SetArgs(append([]string{}, args...)) // cobra takes nil for os.Args
	root.SetOut(stdout)
	root.SetErr(stderr)

	var code exitCode
	switch err := root.Execute(); {
	case err == nil:
		return exitClean
	case errors.As(err, &code):
		return int(code)
	default:
		for line := range strings.Lines(err.Error()) {
			fmt.Fprintln(stderr, "nbcheck:", report.Inert(strings.TrimSuffix(line, "\n")))
		}
		return exitTrouble
	}
}

func newRoot(x *invocation) *cobra.Command {
	root := &cobra.Command{
		Use:   "nbcheck [PATH...]",
		Short: "Check notebooks and docs: names, links, translations, execution and outputs",
		Long: `nbcheck finds what has rotted in notebooks and docs. With no command it runs "check".
With no PATH it takes the whole project: the nearest folder upward with nbcheck.yaml, else the
git root, else the working folder.

Exit status: 0 clean, 1 an error-level finding, 2 nbcheck could not do its job.`,
		Example: `  nbcheck                        # static checks on the whole project
  nbcheck run docs/              # execute the docs' code in the sandbox
  nbcheck snapshot --compare     # before a release: have any outputs changed?`,
		Version:       version(),
		Args:          cobra.ArbitraryArgs,
		SilenceUsage:  true,
		SilenceErrors: true,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if err := mistypedCommand(cmd, paths); err != nil {
				return err
			}
			return x.check(paths)
		},
	}
	root.SetVersionTemplate("nbcheck {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nsee `%s --help`", err, cmd.CommandPath())
	})
	x.options.register(root)
	root.AddCommand(
		checkCommand(x),
		runCommand(x),
		snapshotCommand(x),
		coverageCommand(x),
		listCommand(x),
		initCommand(x),
		explainCommand(x),
		mergeCommand(x),
		doctorCommand(x),
		schemaCommand(x),
	)
	makeBoolsStrict(root.PersistentFlags())
	for _, cmd := range root.Commands() {
		makeBoolsStrict(cmd.Flags())
	}
	return root
}
