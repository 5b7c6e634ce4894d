package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"nbcheck/internal/notebook"
	"nbcheck/internal/project"
	"nbcheck/internal/report"
	"nbcheck/internal/run"
)

// listed is one block, and what `run` would do with it.
type listed struct {
	Path     string   `json:"path"`
	Line     int      `json:"line"`
	Cell     int      `json:"cell,omitempty"`
	Language string   `json:"language"`
	Engine   string   `json:"engine"`
	Runs     bool     `json:"runs"`
	Reason   string   `json:"reason"`
	Requires []string `json:"requires,omitempty"`
}

func listCommand(x *invocation) *cobra.Command {
	var flags selectionFlags
	cmd := &cobra.Command{
		Use:     "list [PATH...]",
		Short:   "Show what would run, and why the rest would not",
		Example: "  nbcheck list\n  nbcheck list -m \"not slow\" --shard 2/8",
		RunE:    func(_ *cobra.Command, paths []string) error { return x.list(paths, &flags) },
	}
	flags.register(cmd, x.args)
	return cmd
}

func (x *invocation) list(paths []string, flags *selectionFlags) error {
	if err := x.open(paths); err != nil {
		return err
	}
	if err := flags.resolve(x.config); err != nil {
		return err
	}
	docs, err := x.documents(project.FindOptions{})
	if err != nil {
		return err
	}
	if docs, _, err = flags.shardOf(x.config, docs); err != nil {
		return err
	}

	blocks, running := []listed{}, 0
	table := report.Table{Title: "Blocks", Header: []string{"Block", "Language", "What happens"}}
	for _, doc := range docs {
		x.admit(doc)
		for _, block := range doc.Blocks {
			entry, action := x.describe(flags.selection, doc, block)
			if blocks = append(blocks, entry); entry.Runs {
				running++
			}
			place := report.Block{Path: entry.Path, Line: entry.Line, Cell: entry.Cell}.Place()
			table.Rows = append(table.Rows, []string{place, entry.Language, action})
		}
	}
	x.report.AddSection("blocks", blocks, table)
	x.note(report.Count(running, "block") + " would run, of " + report.Count(len(blocks), "block"))
	return x.finish()
}

func (x *invocation) describe(selection *run.Selection, doc *notebook.Document, block *notebook.Block) (entry listed, action string) {
	at := block.Location()
	entry = listed{
		Path: x.shown(doc.Path), Line: at.Line, Cell: at.Cell, Language: string(block.Language),
		Engine: run.EngineName(doc, block), Requires: run.RequiresOf(doc, block),
	}
	if excluded := selection.Exclusion(doc, block); excluded != nil {
		entry.Reason = excluded.Reason
		return entry, string(excluded.Status) + ": " + excluded.Reason
	}
	entry.Runs, action = true, "runs on "+entry.Engine
	if len(entry.Requires) > 0 {
		action += ", given " + strings.Join(entry.Requires, ", ")
	}
	return entry, action
}
