package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/moby/sys/atomicwriter"
	"github.com/spf13/pflag"

	"nbcheck/internal/config"
	"nbcheck/internal/report"
	"nbcheck/internal/run"
)

// timing lists the slowest blocks, and records how long documents take.
type timing struct {
	slowest int
	record  bool
}

func (t *timing) register(flags *pflag.FlagSet) {
	flags.IntVar(&t.slowest, "durations", 0, "list the slowest blocks; --durations=`N` says how many")
	flags.Lookup("durations").NoOptDefVal = "10"
	flags.BoolVar(&t.record, "record-durations", false, "write "+run.DurationsFile+", by which --shard balances its parts")
}

// known returns this machine's timings, or else the project's. They only order the work, so a
// record that cannot be read is as good as none.
func (t *timing) known(cfg *config.Config) *run.Durations {
	path, _ := run.LocalDurationsPath(cfg.Root)
	if _, err := os.Stat(path); err != nil {
		path = filepath.Join(cfg.Root, run.DurationsFile)
	}
	durations, _ := run.LoadDurations(cfg.Root, path)
	return durations
}

func (t *timing) finish(x *invocation) error {
	if t.slowest > 0 {
		t.listSlowest(x)
	}
	seconds := map[string]float64{}
	for _, block := range x.report.Blocks {
		if block.Duration > 0 {
			seconds[x.absolute(block.Path)] += block.Duration.Seconds()
		}
	}
	if path, err := run.LocalDurationsPath(x.config.Root); err == nil && len(seconds) > x.options.jobs {
		_ = saveDurations(x.config, path, seconds) // a read-only cache costs only the order
	}
	if t.record && !x.report.Summary.Interrupted {
		return saveDurations(x.config, filepath.Join(x.config.Root, run.DurationsFile), seconds)
	}
	return nil
}

func (t *timing) listSlowest(x *invocation) {
	type timed struct {
		Path    string  `json:"path"`
		Line    int     `json:"line"`
		Cell    int     `json:"cell,omitempty"`
		Seconds float64 `json:"seconds"`
	}
	blocks := slices.SortedStableFunc(slices.Values(x.report.Blocks), func(a, b report.Block) int { return cmp.Compare(b.Duration, a.Duration) })
	table := report.Table{Title: "Slowest blocks", Header: []string{"Time", "Block"}}
	slowest := []timed{}
	for _, block := range blocks[:min(t.slowest, len(blocks))] {
		if block.Duration == 0 {
			break
		}
		block.Path = x.shown(x.absolute(block.Path))
		slowest = append(slowest, timed{block.Path, block.Line, block.Cell, block.Duration.Seconds()})
		table.Rows = append(table.Rows, []string{fmt.Sprintf("%.2fs", block.Duration.Seconds()), block.Place()})
	}
	x.report.AddSection("durations", slowest, table)
}

// saveDurations adds to the record at path. A damaged one is started anew.
func saveDurations(cfg *config.Config, path string, seconds map[string]float64) error {
	durations, _ := run.LoadDurations(cfg.Root, path)
	for document, took := range seconds {
		durations.Set(document, took)
	}
	content, err := durations.Encode()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return atomicwriter.WriteFile(path, content, 0o644)
}
