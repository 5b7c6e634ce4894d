package coverage

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"nbcheck/internal/diag"
	"nbcheck/internal/executor"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run"
)

// Options is what to make of the measurements. Paths are as the user gave them.
type Options struct {
	FailUnder                                         float64
	Reaches                                           string
	HTML, LCOV, Cobertura, Badge, GoProfile, DataFile string
}

// Command measures coverage, or joins what shards measured.
type Command struct {
	*executor.Executor
	Reports   Options
	Version   string // nbcheck's
	WriteFile func(path string, content []byte) error

	verdict diag.Collector
}

// ShardSection is the key under which a shard's report hands its measurements to `merge`.
const ShardSection = "measurements"

type measurements struct {
	Documents []*Document `json:"documents"`
	FailUnder float64     `json:"fail_under,omitempty"`
}

// Run executes the documents, and reports what they exercised.
func (c *Command) Run(branch bool) (*executor.Result, error) {
	isShard := c.Options.ShardCount > 0
	if isShard && c.Reports != (Options{FailUnder: c.Reports.FailUnder}) {
		return nil, errors.New("a shard has only part of the coverage: ask `nbcheck merge` for the reports")
	}
	docs, err := c.Documents("coverage")
	if err != nil {
		return nil, err
	}
	source, err := FindSource(c.Project)
	if err != nil {
		return nil, err
	}
	measured, err := c.measure(docs, NewRecorder(source, branch))
	if err != nil {
		return nil, err
	}
	if isShard {
		c.verdict.Section(ShardSection, measurements{measured, c.Reports.FailUnder})
	} else if !c.Interrupted() {
		err = c.report(source, measured)
	}
	result, unfinished := c.Finish(c.verdict.Verdict())
	return result, cmp.Or(err, unfinished)
}

func (c *Command) measure(docs []*notebook.Document, recorder *Recorder) ([]*Document, error) {
	c.Instrument = func(options *run.Options) {
		options.Hooks = append(options.Hooks, recorder.Hook())
		options.Shared.Coverage = recorder.Engines()
	}
	measured := []*Document{}
	account := func(result *outcome.Run) {
		doc, unchecked := recorder.Finish(result)
		for _, gap := range doc.NeverRan {
			c.Secrets.MaskAll(gap.Code)
		}
		measured = append(measured, doc)
		c.verdict.Leave(unchecked...)
		c.Record(result)
	}
	for _, doc := range docs {
		if len(doc.Blocks) == 0 && !doc.Format.Fenced {
			account(&outcome.Run{Document: doc})
		}
	}
	err := c.Execute(docs, func(result *outcome.Run) error {
		account(result)
		return nil
	})
	return measured, err
}

// Merge reports the coverage of a whole run, given the ShardSection of each shard, in order.
func (c *Command) Merge(shards []json.RawMessage) (diag.Verdict, error) {
	var measured []*Document
	for i, section := range shards {
		var theirs measurements
		err := json.Unmarshal(section, &theirs)
		if err != nil || theirs.Documents == nil || slices.Contains(theirs.Documents, nil) {
			return diag.Verdict{}, fmt.Errorf("the coverage of shard %d/%d is damaged", i+1, len(shards))
		}
		measured = append(measured, theirs.Documents...)
		c.Reports.FailUnder = cmp.Or(c.Reports.FailUnder, theirs.FailUnder)
	}
	if slices.ContainsFunc(measured, func(doc *Document) bool { return doc.Branch }) &&
		slices.ContainsFunc(measured, func(doc *Document) bool { return !doc.Branch && len(doc.Python) > 0 }) {
		return diag.Verdict{}, errors.New("only some shards measured branches; give --branch to all or to none")
	}
	source, err := FindSource(c.Project)
	if err == nil {
		err = c.report(source, measured)
	}
	return c.verdict.Verdict(), err
}

func (c *Command) report(source *Source, docs []*Document) error {
	slices.SortFunc(docs, func(a, b *Document) int { return cmp.Compare(a.Path, b.Path) })
	fault := Fault(docs)
	var python *Python
	if fault == "" && source.NeedsPython(docs) {
		runner, err := c.Runner()
		if err != nil {
			return err
		}
		python, err = source.JudgePython(c.Context, runner.Python(), docs, c.Reports.HTML != "")
		if err != nil {
			return err
		}
		c.verdict.Leave(python.Unchecked...)
	}
	summary, err := Summarize(docs, python)
	if err != nil {
		return err
	}

	fail := func(rule diag.Rule, format string, args ...any) {
		c.verdict.Add(diag.Findingf(rule, c.Location(), "", format, args...))
	}
	switch {
	case fault != "":
		fail(diag.NothingChecked, "no coverage data: %s", fault)
	case summary.Percent == nil && summary.Source.Statements > 0:
		fail(diag.NothingChecked, "no coverage data: no document ran a line of the project's %s; check that they import it, and `source` in coverage.py's settings",
			diag.Count(len(summary.Files), "source file"))
	case summary.Percent == nil:
		fail(diag.NothingChecked, "no coverage data: no Python ran, and no Go block used its module")
	case summary.IsUnder(c.Reports.FailUnder):
		fail(diag.CoverageTooLow, "coverage is %s, and --fail-under asks for %g%%", summary.Shown(summary.Total()), c.Reports.FailUnder)
	}
	return errors.Join(c.writeFiles(summary, docs, python), c.show(summary))
}
