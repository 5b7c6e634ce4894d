package executor

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"nbcheck/internal/diag"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run"
)

// knownDurations returns this machine's timings, or else the project's. They only order the work, so
// a record that cannot be read is as good as none.
func (e *Executor) knownDurations() *run.Durations {
	path, _ := run.LocalDurationsPath(e.Root)
	if _, err := os.Stat(path); err != nil {
		path = filepath.Join(e.Root, run.DurationsFile)
	}
	durations, _ := run.LoadDurations(e.Root, path)
	return durations
}

// finishDurations lists the slowest blocks, and records how long the documents took.
func (e *Executor) finishDurations() error {
	if e.Options.Slowest > 0 {
		e.listSlowest()
	}
	seconds := map[string]float64{}
	for _, block := range e.blocks {
		if block.Duration > 0 {
			seconds[e.Absolute(cmp.Or(block.Document, block.Path))] += block.Duration.Seconds()
		}
	}
	if path, err := run.LocalDurationsPath(e.Root); err == nil && len(seconds) > e.Jobs {
		_ = run.RecordDurations(e.Root, path, seconds) // a read-only cache costs only the order
	}
	if e.Options.RecordDurations && !e.Interrupted() {
		return run.RecordDurations(e.Root, filepath.Join(e.Root, run.DurationsFile), seconds)
	}
	return nil
}

func (e *Executor) listSlowest() {
	type timed struct {
		Path    string  `json:"path"`
		Line    int     `json:"line"`
		Cell    int     `json:"cell,omitempty"`
		Seconds float64 `json:"seconds"`
	}
	blocks := slices.SortedStableFunc(slices.Values(e.blocks), func(a, b outcome.Block) int { return cmp.Compare(b.Duration, a.Duration) })
	table := diag.Table{Title: "Slowest blocks", Header: []string{"Time", "Block"}}
	slowest := []timed{}
	for _, block := range blocks[:min(e.Options.Slowest, len(blocks))] {
		if block.Duration == 0 {
			break
		}
		block.Path = e.Shown(e.Absolute(block.Path))
		slowest = append(slowest, timed{block.Path, block.Line, block.Cell, block.Duration.Seconds()})
		table.Rows = append(table.Rows, []string{fmt.Sprintf("%.2fs", block.Duration.Seconds()), block.Place()})
	}
	e.verdict.Section("durations", slowest, table)
}
