package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/project"
	"nbcheck/internal/report"
	"nbcheck/internal/run"
)

// listed is one block, and what `run` would do with it.
type listed struct {
	Path     string         `json:"path"`
	Line     int            `json:"line"`
	Cell     int            `json:"cell,omitempty"`
	Language string         `json:"language"`
	Engine   string         `json:"engine"`
	Runs     bool           `json:"runs"`
	Status   outcome.Status `json:"status,omitempty"` // of one that would not run
	Reason   string         `json:"reason"`
	Requires []string       `json:"requires,omitempty"`
}

func listCommand(x *invocation) *cobra.Command {
	e := &execution{invocation: x}
	cmd := &cobra.Command{
		Use:     "list [PATH...]",
		Short:   "Show what would run, and why the rest would not",
		Example: "  nbcheck list\n  nbcheck list -m \"not slow\" --shard 2/8",
		RunE:    func(_ *cobra.Command, paths []string) error { return e.list(paths) },
	}
	e.registerSelection(cmd, x.args)
	e.registerConfinement(cmd.Flags())
	e.registerVariables(cmd.Flags())
	return cmd
}

func (e *execution) list(paths []string) error {
	defer e.close()
	if err := e.open(paths); err != nil {
		return err
	}
	e.report.Blocks = nil
	docs, err := e.invocation.documents(project.FindOptions{})
	if err != nil {
		return err
	}
	if docs, _, err = e.shardOf(e.config, docs); err != nil {
		return err
	}

	blocks, running := []listed{}, 0
	table := report.Table{Title: "Blocks", Header: []string{"Block", "Language", "What happens"}}
	for _, doc := range docs {
		e.admit(doc)
		results, err := e.forecast(doc)
		if err != nil {
			return err
		}
		for _, result := range results {
			entry := e.describe(doc, result)
			action := string(entry.Status) + ": " + entry.Reason
			if entry.Runs {
				running, action = running+1, "runs on "+entry.Engine
			}
			place := report.Block{Path: entry.Path, Line: entry.Line, Cell: entry.Cell}.Place()
			blocks, table.Rows = append(blocks, entry), append(table.Rows, []string{place, entry.Language, action})
		}
	}
	e.report.Summary.Interrupted = e.ctx.Err() != nil
	e.report.AddSection("blocks", blocks, table)
	e.note(report.Count(running, "block") + " would run, of " + report.Count(len(blocks), "block"))
	return e.invocation.finish()
}

// forecast opens the sandbox only for a document that has requirements to look for.
func (e *execution) forecast(doc *notebook.Document) ([]*outcome.Result, error) {
	results := e.selection.Forecast(doc)
	if !slices.ContainsFunc(results, func(r *outcome.Result) bool {
		return r.Status == outcome.Passed && len(run.RequiresOf(doc, r.Block)) > 0
	}) {
		return results, nil
	}
	if err := e.start(); err != nil {
		return nil, err
	}
	return e.runner.Forecast(e.ctx, doc), nil
}

func (e *execution) describe(doc *notebook.Document, result *outcome.Result) listed {
	block, at := result.Block, result.Block.Location()
	entry := listed{
		Path: e.shown(doc.Path), Line: at.Line, Cell: at.Cell, Language: string(block.Language), Engine: run.EngineName(doc, block),
		Runs: result.Status == outcome.Passed, Reason: e.secret.Mask(result.Reason), Requires: run.RequiresOf(doc, block),
	}
	if !entry.Runs {
		entry.Status = result.Status
	}
	return entry
}
