package executor

import (
	"slices"

	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/project"
	"nbcheck/internal/run"
)

// listed is one block, and what `run` would do with it.
type listed struct {
	Path     string         `json:"path"`
	Line     int            `json:"line"`
	Cell     int            `json:"cell,omitempty"`
	Document string         `json:"document,omitempty"`
	Language string         `json:"language"`
	Engine   string         `json:"engine"`
	Runs     bool           `json:"runs"`
	Status   outcome.Status `json:"status,omitempty"` // of one that would not run
	Reason   string         `json:"reason"`
	Requires []string       `json:"requires,omitempty"`
}

// List says which blocks would run, and why the rest would not.
func (e *Executor) List() (*Result, error) {
	files, err := e.Sources(project.FindOptions{})
	if err != nil {
		return nil, err
	}
	docs, _, err := e.split(e.Read(files))
	if err != nil {
		return nil, err
	}

	blocks, running := []listed{}, 0
	table := diag.Table{Title: "Blocks", Header: []string{"Block", "Language", "What happens"}}
	for _, doc := range docs {
		e.verdict.Merge(project.Account(doc))
		results, err := e.forecast(doc)
		if err != nil {
			return nil, err
		}
		for _, result := range results {
			block := outcome.BlockOf(doc.Path, result, e.Shown)
			entry := listed{
				Path: block.Path, Line: block.Line, Cell: block.Cell, Document: block.Document,
				Language: block.Language, Engine: string(doc.EngineOf(result.Block)),
				Runs: result.Status == outcome.Passed, Reason: e.Secrets.Mask(result.Reason), Requires: run.RequiresOf(doc, result.Block),
			}
			action := "runs on " + entry.Engine
			if entry.Runs {
				running++
			} else {
				entry.Status, action = result.Status, string(result.Status)+": "+entry.Reason
			}
			blocks = append(blocks, entry)
			table.Rows = append(table.Rows, []string{block.Place(), entry.Language, action})
		}
	}
	e.verdict.Section("blocks", blocks, table)
	e.verdict.Note(diag.Count(running, "block") + " would run, of " + diag.Count(len(blocks), "block"))
	return e.Conclude(diag.Verdict{}), nil
}

// forecast opens the sandbox only for a document that has requirements to look for.
func (e *Executor) forecast(doc *notebook.Document) ([]*outcome.Result, error) {
	results := e.Options.Selection.Forecast(doc)
	if !slices.ContainsFunc(results, func(r *outcome.Result) bool {
		return r.Status == outcome.Passed && len(run.RequiresOf(doc, r.Block)) > 0
	}) {
		return results, nil
	}
	runner, err := e.Runner()
	if err != nil {
		return nil, err
	}
	return runner.Forecast(e.Context, doc), nil
}
