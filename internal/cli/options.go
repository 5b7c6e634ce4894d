package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"nbcheck/internal/diag"
	"nbcheck/internal/disk"
	"nbcheck/internal/report"
)

// options is the flags that every command takes.
type options struct {
	format        string
	outputs       []string
	selected      []string
	ignored       []string
	configPath    string
	forceExclude  bool
	showUnchecked bool
	jobs          int
	strictFlag    *pflag.Flag

	// What resolve makes of format and outputs.
	files      []destination
	onTerminal string
}

func (o *options) register(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVar(&o.format, "format", "text", "the report's `FORMAT`: "+strings.Join(report.Formats, ", "))
	flags.StringArrayVarP(&o.outputs, "output", "o", nil, "write the report to `[FORMAT=]FILE`, and text to the terminal; repeatable")
	flags.StringSliceVar(&o.selected, "select", nil, "report only these `RULES`, opt-in ones too; a run that fails still says so")
	flags.StringSliceVar(&o.ignored, "ignore", nil, "do not report these `RULES`")
	flags.StringVar(&o.configPath, "config", "", "read settings from `FILE` instead of nbcheck.yaml")
	flags.BoolVar(&o.forceExclude, "force-exclude", false, "apply the config's exclude to files named as a PATH too")
	flags.BoolVar(&o.showUnchecked, "show-unchecked", false, "list each thing that was not judged, with its place and reason")
	flags.IntVarP(&o.jobs, "jobs", "j", runtime.GOMAXPROCS(0), "work on `N` documents at once")
	flags.Lookup("jobs").DefValue = "0" // the help would otherwise differ by machine
	flags.Bool("strict", false, "fail on whatever could not be judged (default: on when CI is set)")
	o.strictFlag = flags.Lookup("strict")

	complete(root, "format", report.Formats)
	complete(root, "select", diag.RuleNames())
	complete(root, "ignore", diag.RuleNames())
}

func complete(cmd *cobra.Command, flag string, values []string) {
	// It fails only for a flag that does not exist, which the completion test would show.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

// resolve checks the flags, and works out where the report goes.
func (o *options) resolve() error {
	if o.jobs < 1 {
		return fmt.Errorf("--jobs must be at least 1, not %d", o.jobs)
	}
	for flag, rules := range map[string][]string{"--select": o.selected, "--ignore": o.ignored} {
		for _, rule := range rules {
			if _, err := diag.Lookup(rule); err != nil {
				return fmt.Errorf("%s: %w", flag, err)
			}
		}
	}
	o.onTerminal = o.format
	for _, output := range o.outputs {
		format, path, named := strings.Cut(output, "=")
		if !named || strings.ContainsAny(format, `./\`) {
			format, path, o.onTerminal = o.format, output, "text"
		} else if err := oneOf("--output FORMAT=FILE", format, report.Formats); err != nil {
			return err
		}
		if slices.ContainsFunc(o.files, func(other destination) bool {
			return filepath.Clean(other.path) == filepath.Clean(path) && !strings.HasPrefix(path, "/dev/")
		}) {
			return fmt.Errorf("--output names %s twice, and one report would replace the other", path)
		}
		if err := replaceable("--output", path); err != nil {
			return err
		}
		o.files = append(o.files, destination{format, path})
	}
	return oneOf("--format", o.format, report.Formats)
}

// destination is a file that --output names.
type destination struct{ format, path string }

// replaceable fails if a flag names a file that must not be overwritten.
func replaceable(flag, path string) error {
	if err := report.CheckReplaceable(path); err != nil {
		return fmt.Errorf("%s: %w", flag, err)
	}
	return nil
}

func oneOf(flag, value string, choices []string) error {
	if !slices.Contains(choices, value) {
		return fmt.Errorf("%s takes %s, not %q", flag, strings.Join(choices, ", "), value)
	}
	return nil
}

// strict says whether what could not be judged fails the command.
func (o *options) strict() (bool, error) {
	inCI := !slices.Contains([]string{"", "false", "0"}, strings.ToLower(os.Getenv("CI")))
	return isOn(o.strictFlag, "NBCHECK_STRICT", inCI)
}

// isOn returns the value of a flag, which may be nil, if it was given; else that of a variable; else the fallback.
// An empty variable is refused too: it is what a misspelt CI expression leaves.
func isOn(flag *pflag.Flag, variable string, fallback bool) (bool, error) {
	value, set := os.LookupEnv(variable)
	if !set {
		value = strconv.FormatBool(fallback)
	}
	if err := checkBool(value); err != nil {
		return false, fmt.Errorf("%s: %w", variable, err)
	}
	if flag != nil && flag.Changed {
		value = flag.Value.String()
	}
	return value == "true", nil
}

// checkBool takes only true or false, so that a typo never turns a gate off.
func checkBool(value string) error {
	if value != "true" && value != "false" {
		return fmt.Errorf("it must be true or false, not %q", value)
	}
	return nil
}

// strictBool holds a plain boolean flag to those two words.
type strictBool struct{ pflag.Value }

func (strictBool) IsBoolFlag() bool { return true }

func (b strictBool) Set(value string) error {
	if err := checkBool(value); err != nil {
		return err
	}
	return b.Value.Set(value)
}

func makeBoolsStrict(flags *pflag.FlagSet) {
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Value.Type() == "bool" {
			flag.Value = strictBool{flag.Value}
		}
	})
}

// mistypedCommand tells a slip in a command's name from a path that does not exist.
func mistypedCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var names []string
	for _, cmd := range root.Commands() {
		names = append(names, cmd.Name())
	}
	if advice := diag.DidYouMean(args[0], slices.Values(names)); advice != "" && !disk.Exists(args[0]) {
		return fmt.Errorf("`%s` is neither a command nor a path that exists%s", args[0], advice)
	}
	return nil
}
