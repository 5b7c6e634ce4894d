package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"nbcheck/internal/config"
	"nbcheck/internal/notebook"
	"nbcheck/internal/report"
	"nbcheck/internal/run"
)

// mostShards is the size of GitHub's largest matrix, four times over.
const mostShards = 1024

// selectionFlags is the flags that choose what runs.
type selectionFlags struct {
	expression string
	shard      string
	required   []string
	switches   map[string]*toggle

	selection              *run.Selection
	shardIndex, shardCount int
}

func (s *selectionFlags) registerSelection(cmd *cobra.Command, args []string) {
	flags := cmd.Flags()
	flags.StringVarP(&s.expression, "markers", "m", "", "run only the blocks whose markers match `EXPRESSION`, such as \"not slow\"")
	flags.StringVar(&s.shard, "shard", "", "run one part of the work, as `INDEX/COUNT`; \"nbcheck merge\" joins the parts")
	flags.StringSliceVar(&s.required, "require", nil, "fail if a block is unverified for want of these `NAMES`, and enable those that are services")

	// Config declares the other switches, and is read only after the flags.
	s.switches = map[string]*toggle{}
	for _, arg := range slices.Concat([]string{"--run-" + config.NetworkMarker}, args) {
		flag, _, _ := strings.Cut(arg, "=")
		if name, isSwitch := strings.CutPrefix(flag, "--run-"); isSwitch && s.switches[name] == nil {
			s.switches[name] = &toggle{}
			s.switches[name].register(flags, "run-"+name, "run what is marked "+name+"; --run-NAME likewise enables any opt-in marker or service")
		}
	}
}

func (s *selectionFlags) resolveSelection(cfg *config.Config) error {
	switches := run.Switches(cfg)
	var enabled []string
	for _, name := range switches {
		flag := s.switches[name]
		if flag == nil {
			flag = &toggle{}
		}
		isRequiredService := slices.Contains(s.required, name) && cfg.Requires[name].Address != ""
		on, err := flag.resolve("NBCHECK_RUN_"+strings.ToUpper(strings.ReplaceAll(name, "-", "_")), isRequiredService)
		if err != nil {
			return err
		}
		if on {
			enabled = append(enabled, name)
		}
	}
	for name, flag := range s.switches {
		if flag.given && !slices.Contains(switches, name) {
			return fmt.Errorf("--run-%s: `%[1]s` is neither an opt-in marker nor a service; those are %s", name, strings.Join(switches, ", "))
		}
	}

	var err error
	if s.selection, err = run.NewSelection(cfg, s.expression, enabled); err != nil || s.shard == "" {
		return err
	}
	index, count, _ := strings.Cut(s.shard, "/")
	s.shardIndex, _ = strconv.Atoi(index)
	s.shardCount, _ = strconv.Atoi(count)
	if s.shardIndex < 1 || s.shardIndex > s.shardCount || s.shardCount > mostShards {
		return fmt.Errorf("--shard takes INDEX/COUNT, such as 2/8, with INDEX from 1 and COUNT up to %d, not %q", mostShards, s.shard)
	}
	return nil
}

// requires reports whether --require names what a block lacks.
func (s *selectionFlags) requires(missing string) bool {
	return slices.ContainsFunc(s.required, func(name string) bool { return run.SameRequirement(name, missing) })
}

// shardOf returns the documents that fall to this machine. The shard is nil without --shard.
func (s *selectionFlags) shardOf(cfg *config.Config, docs []*notebook.Document) ([]*notebook.Document, *report.Shard, error) {
	if err := run.CheckRequired(cfg, docs, s.required); err != nil || s.shard == "" {
		return docs, nil, err
	}
	durations, err := run.LoadDurations(cfg.Root, filepath.Join(cfg.Root, run.DurationsFile))
	if err != nil {
		return nil, nil, err
	}
	mine, plan := run.Shard(docs, durations, s.shardIndex, s.shardCount)
	return mine, &report.Shard{Index: s.shardIndex, Count: s.shardCount, Plan: plan, Selection: s.selection.String()}, nil
}
