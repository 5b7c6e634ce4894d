package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"nbcheck/internal/coverage"
	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/project"
	"nbcheck/internal/report"
)

// measurements is the section in which a shard hands its coverage to `merge`.
type measurements struct {
	Documents []*coverage.Document `json:"documents"`
	FailUnder float64              `json:"fail_under,omitempty"`
}

const measurementsKey = "measurements"

func coverageCommand(x *invocation) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "coverage [PATH...]",
		Short: "Execute, and report which blocks and lines were exercised",
		Example: `  nbcheck coverage
  nbcheck coverage --branch --fail-under 80
  nbcheck coverage --html htmlcov --lcov lcov.info --badge docs/coverage.svg
  nbcheck coverage --reaches src/shop/prices.py`,
	}
	e, reports := newExecution(x, cmd), &coverageFlags{}
	reports.register(cmd.Flags())
	branch := cmd.Flags().Bool("branch", false, "measure Python's branches too")
	cmd.RunE = func(_ *cobra.Command, paths []string) error { return e.cover(paths, *branch, reports) }
	return cmd
}

func (e *execution) cover(paths []string, branch bool, reports *coverageFlags) error {
	defer e.close()
	if err := cmp.Or(e.open(paths), reports.validate()); err != nil {
		return err
	}
	if e.shard != "" && *reports != (coverageFlags{failUnder: reports.failUnder}) {
		return errors.New("a shard has only part of the coverage: ask `nbcheck merge` for the reports")
	}
	docs, err := e.documents("coverage", project.FindOptions{})
	if err != nil {
		return err
	}
	source, err := coverage.FindSource(e.project)
	if err != nil {
		return err
	}

	e.recorder = coverage.NewRecorder(source, branch)
	measured := []*coverage.Document{}
	account := func(result *outcome.Run) error {
		doc, unchecked := e.recorder.Finish(result)
		for _, gap := range doc.NeverRan {
			e.secret.MaskAll(gap.Code)
		}
		measured = append(measured, doc)
		e.add(diag.Verdict{Unchecked: unchecked})
		e.record(result)
		return nil
	}
	for _, doc := range docs {
		if len(doc.Blocks) == 0 && doc.Format != notebook.Markdown {
			err = errors.Join(err, account(&outcome.Run{Document: doc}))
		}
	}
	if err := errors.Join(err, e.execute(docs, account)); err != nil {
		return err
	}

	if e.shard != "" {
		e.report.AddSection(measurementsKey, measurements{measured, reports.failUnder})
	} else if !e.report.Summary.Interrupted {
		err = e.reportCoverage(source, measured, reports)
	}
	return cmp.Or(err, e.finish()) // what the run found is printed even if a report cannot be made
}

// shardsCoverage returns what the shards measured, or nil if they ran another command.
func shardsCoverage(parts []*report.Report, reports *coverageFlags) ([]*coverage.Document, error) {
	if parts[0].Shard.Command != "coverage" {
		if *reports != (coverageFlags{}) {
			return nil, fmt.Errorf("these shards ran `nbcheck %s`, which measures no coverage", parts[0].Shard.Command)
		}
		return nil, nil
	}
	measured := []*coverage.Document{}
	for _, part := range parts {
		var theirs measurements
		if err := readSection(part, measurementsKey, &theirs); err != nil || theirs.Documents == nil || slices.Contains(theirs.Documents, nil) {
			return nil, fmt.Errorf("the coverage of shard %d/%d is damaged", part.Shard.Index, part.Shard.Count)
		}
		measured, reports.failUnder = append(measured, theirs.Documents...), cmp.Or(reports.failUnder, theirs.FailUnder)
	}
	if slices.ContainsFunc(measured, func(doc *coverage.Document) bool { return doc.Branch }) &&
		slices.ContainsFunc(measured, func(doc *coverage.Document) bool { return !doc.Branch && len(doc.Python) > 0 }) {
		return nil, errors.New("only some shards measured branches; give --branch to all or to none")
	}
	return measured, reports.validate()
}

// mergeCoverage reports the coverage of shards that measured it.
func (e *execution) mergeCoverage(measured []*coverage.Document, reports *coverageFlags) error {
	if measured == nil {
		return nil
	}
	source, err := coverage.FindSource(e.project)
	if err != nil {
		return err
	}
	return e.reportCoverage(source, measured, reports)
}

func (e *execution) reportCoverage(source *coverage.Source, docs []*coverage.Document, reports *coverageFlags) error {
	slices.SortFunc(docs, func(a, b *coverage.Document) int { return cmp.Compare(a.Path, b.Path) })
	var python *coverage.Python
	if coverage.Fault(docs) == "" && source.NeedsPython(docs) {
		err := e.start()
		if err == nil {
			python, err = source.JudgePython(e.ctx, e.runner.Python(), docs, reports.html != "")
		}
		if err != nil {
			return err
		}
		e.add(diag.Verdict{Unchecked: python.Unchecked})
	}
	summary, err := coverage.Summarize(docs, python)
	if err != nil {
		return err
	}

	switch fault := coverage.Fault(docs); {
	case fault != "":
		e.failGate(diag.NothingChecked, "no coverage data: %s", fault)
	case summary.Percent == nil && summary.Source.Statements > 0:
		e.failGate(diag.NothingChecked, "no coverage data: no document ran a line of the project's %s; check that they import it, and `source` in coverage.py's settings",
			report.Count(len(summary.Files), "source file"))
	case summary.Percent == nil:
		e.failGate(diag.NothingChecked, "no coverage data: no Python ran, and no Go block used its module")
	case summary.IsUnder(reports.failUnder):
		e.failGate(diag.CoverageTooLow, "coverage is %s, and --fail-under asks for %g%%", summary.Shown(summary.Total()), reports.failUnder)
	}
	return errors.Join(e.writeCoverage(summary, docs, python, reports), e.showCoverage(summary, reports.reaches))
}
