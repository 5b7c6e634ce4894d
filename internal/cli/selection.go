package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"nbcheck/internal/config"
	"nbcheck/internal/run"
)

// mostShards is the size of GitHub's largest matrix, four times over.
const mostShards = 1024

func (e *execution) registerSelection(flags *pflag.FlagSet) {
	flags.StringVarP(&e.expression, "markers", "m", "", "run only the blocks whose markers match `EXPRESSION`, such as \"not slow\"")
	flags.BoolVar(&e.docstrings, "docstrings", false, "also run the examples in Python's docstrings")
	flags.StringVar(&e.shard, "shard", "", "run one part of the work, as `INDEX/COUNT`; \"nbcheck merge\" joins the parts")
	flags.StringSliceVar(&e.run.Required, "require", nil, "fail if a block is unverified for want of these `NAMES`, and enable those that are services")

	// Config declares the other switches, and is read only after the flags.
	e.switches = map[string]*pflag.Flag{}
	for _, arg := range slices.Concat([]string{"--run-" + config.NetworkMarker}, e.args) {
		flag, _, _ := strings.Cut(arg, "=")
		if name, isSwitch := strings.CutPrefix(flag, "--run-"); isSwitch && e.switches[name] == nil {
			flags.Bool("run-"+name, false, "run what is marked "+name+"; --run-NAME likewise enables any opt-in marker or service")
			e.switches[name] = flags.Lookup("run-" + name)
		}
	}
}

func (e *execution) resolveSelection() error {
	enabled, err := e.enabledSwitches()
	if err != nil {
		return err
	}
	e.run.Selection, err = run.NewSelection(e.scope.Config, e.expression, enabled)
	if err != nil || e.shard == "" {
		return err
	}
	index, count, _ := strings.Cut(e.shard, "/")
	e.run.ShardIndex, _ = strconv.Atoi(index)
	e.run.ShardCount, _ = strconv.Atoi(count)
	if e.run.ShardIndex < 1 || e.run.ShardIndex > e.run.ShardCount || e.run.ShardCount > mostShards {
		return fmt.Errorf("--shard takes INDEX/COUNT, such as 2/8, with INDEX from 1 and COUNT up to %d, not %q", mostShards, e.shard)
	}
	return nil
}

func (e *execution) enabledSwitches() (enabled []string, err error) {
	switches := run.Switches(e.scope.Config)
	for name, flag := range e.switches {
		if flag.Changed && !slices.Contains(switches, name) {
			return nil, fmt.Errorf("--run-%s: `%[1]s` is neither an opt-in marker nor a service; those are %s", name, strings.Join(switches, ", "))
		}
	}
	for _, name := range switches {
		isRequiredService := slices.Contains(e.run.Required, name) && e.scope.Config.Requires[name].Address != ""
		on, err := isOn(e.switches[name], "NBCHECK_RUN_"+strings.ToUpper(strings.ReplaceAll(name, "-", "_")), isRequiredService)
		if err != nil {
			return nil, err
		}
		if on {
			enabled = append(enabled, name)
		}
	}
	return enabled, nil
}
