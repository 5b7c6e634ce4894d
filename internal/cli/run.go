package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"nbcheck/internal/diag"
	"nbcheck/internal/outcome"
	"nbcheck/internal/project"
	"nbcheck/internal/report"
	"nbcheck/internal/run"
)

func runCommand(x *invocation) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [PATH...]",
		Short: "Execute notebooks and the code in docs, in the sandbox",
		Example: `  nbcheck run                            # everything
  nbcheck run docs/ -m "not slow" --durations
  nbcheck run README.md --update-output  # rewrite the expected output that is stale
  nbcheck run --shard 2/8 --output json=shard-2.json`,
	}
	e := newExecution(x, cmd)
	updateOutput := cmd.Flags().Bool("update-output", false, "rewrite stale expected output in Markdown pages")
	cmd.RunE = func(_ *cobra.Command, paths []string) error { return e.run(paths, *updateOutput) }
	return cmd
}

func (e *execution) run(paths []string, updateOutput bool) error {
	defer e.close()
	if err := e.open(paths); err != nil {
		return err
	}
	docs, err := e.documents("run", project.FindOptions{})
	if err != nil {
		return err
	}
	var edits []outcome.Edit
	err = e.execute(docs, func(result *outcome.Run) error {
		if updateOutput {
			edits = append(edits, e.takeEdits(result)...)
		}
		e.record(result)
		return nil
	})
	if err != nil {
		return err
	}
	// Only now: a page that is still running must not see its files change.
	if err := run.ApplyEdits(edits); err != nil {
		return err
	}
	return e.finish()
}

// takeEdits returns the edits that mend a run's stale output, and counts the mended blocks as passed.
func (e *execution) takeEdits(result *outcome.Run) []outcome.Edit {
	var edits []outcome.Edit
	for _, block := range result.Results {
		unfixable := slices.ContainsFunc(block.Mismatches, func(m outcome.Mismatch) bool { return m.Fix == nil })
		if len(block.Mismatches) == 0 || block.Status != outcome.Failed || unfixable ||
			slices.ContainsFunc(block.Findings, func(f diag.Finding) bool { return f.Rule == diag.ExecutionFailed }) {
			continue
		}
		for _, mismatch := range block.Mismatches {
			edits = append(edits, *mismatch.Fix)
		}
		block.Status, block.Reason = outcome.Passed, ""
		block.Findings = slices.DeleteFunc(block.Findings, func(f diag.Finding) bool { return f.Rule == diag.OutputMismatch })
	}
	if len(edits) > 0 {
		e.note(e.shown(result.Document.Path) + ": rewrote " + report.Count(len(edits), "expected output"))
	}
	return edits
}
