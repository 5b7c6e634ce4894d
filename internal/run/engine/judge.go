package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"nbcheck/internal/compare"
	"nbcheck/internal/diag"
	"nbcheck/internal/normal"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/expect"
	"nbcheck/internal/sandbox"
)

// How much of a failed block's output is shown with its traceback.
const (
	lastOutputLines = 20
	lastOutputBytes = 4000
)

// Rules is what a command's flags change in how blocks are judged.
type Rules struct {
	Timeout time.Duration // of a block that sets none
	// Updates, if it is set, tells the documents whose stale output is rewritten, so that their blocks pass.
	Updates func(path string) bool
	// Show, if it is set, is given each line of output as it comes.
	Show func(doc *notebook.Document, block *notebook.Block, line string)
	// Reveals tells a rewrite that would put a secret on a page. It may be nil.
	Reveals func(before, after string) bool
	// Noise is the project's rules for what differs from run to run. It may be nil.
	Noise *normal.Rules
	// Changed, if it is set, names the blocks whose outputs are not the recorded ones. It is given a
	// whole document, since only then can its blocks be paired with the recorded ones.
	Changed func(*outcome.Run) []*notebook.Block
}

// judge gives a block that ran its status and its findings.
func (j *Job) judge(result *outcome.Result) {
	for i, finding := range result.Findings {
		if finding.Rule == diag.ShellCommandFailed { // the command's own words, such as pip's, say why
			result.Findings[i].Detail = lastOutput(result.Outputs)
		}
	}
	began, unjudged := time.Now().Add(-result.Duration), *result
	j.judgeOutcome(result)
	if unsupported := j.Workspace.Unsupported(began, result.Status == outcome.Failed, causesOf(&unjudged)); unsupported != "" {
		*result = unjudged
		result.Status, result.Reason, result.Missing = outcome.Unverified, unsupported, "sandbox"
	}
}

func (j *Job) judgeOutcome(result *outcome.Result) {
	switch markers := result.Block.Markers; {
	case result.Error != nil && !excused(result):
		judgeError(result, j.Workspace)
		return
	case result.Error == nil && markers.Raises && !result.Ended:
		result.Findings = append(result.Findings, diag.Findingf(diag.DidNotRaise, result.Block.Location(), markers.RaisesType,
			"%s is marked as raising, but did not raise; remove the marker", Place(result.Block)))
	}
	expect.Compare(result)
	j.ledger.rules.judgeMismatches(result)
}

func excused(result *outcome.Result) bool {
	markers, raised := result.Block.Markers, result.Error
	if raised.Fatal || !markers.Raises && !markers.MayRaise {
		return false
	}
	want := unqualified(markers.RaisesType)
	matches := func(name string) bool { return unqualified(name) == want }
	return want == "" || matches(raised.Type) || slices.ContainsFunc(raised.Bases, matches)
}

func unqualified(typeName string) string { return typeName[strings.LastIndex(typeName, ".")+1:] }

func judgeError(result *outcome.Result, workspace *sandbox.Workspace) {
	raised := result.Error
	message := raised.Line()
	printed := lastOutput(result.Outputs)
	if denial := explainDenial(result, workspace); denial != "" {
		message += " (" + denial + ")"
	}
	if want := result.Block.Markers.RaisesType; want != "" && !raised.Fatal {
		message += fmt.Sprintf(" (the marker expects %s)", want)
	}

	at := raised.At
	if at.Path == "" {
		at = result.Block.Location()
	}
	at.Cell = cmp.Or(at.Cell, result.Block.Cell)
	finding := diag.Findingf(diag.ExecutionFailed, at, raised.Type, "%s", message)
	finding.Detail = strings.TrimRight(raised.Detail, "\n")
	if printed != "" && !strings.Contains(raised.Detail, printed) {
		finding.Detail = strings.TrimLeft(finding.Detail+"\nLast output:\n"+printed, "\n")
	}
	result.Status, result.Reason = outcome.Failed, message
	result.Findings = append(result.Findings, finding)
}

func (r Rules) judgeMismatches(result *outcome.Result) {
	result.Status = outcome.Passed
	result.Mismatches = slices.DeleteFunc(result.Mismatches, func(m outcome.Mismatch) bool {
		if r.Noise == nil {
			return false
		}
		want, got := r.Noise.Expected(m.Want), r.Noise.Expected(m.Got)
		return (want != m.Want || got != m.Got) && expect.Shows(result.Block, want, got)
	})
	for i := range result.Mismatches {
		mismatch := &result.Mismatches[i]
		result.Status, result.Reason = outcome.Failed, "its output differs from the page's"
		if mismatch.Fix != nil && r.Reveals != nil && r.Reveals(mismatch.Want, mismatch.Fix.Text) {
			mismatch.Fix, mismatch.Advice = nil, "it holds a secret, which is never written to a page; stop printing that, or write `...` for it"
		}
		advice := "if it is right, run `nbcheck run --update-output`"
		if mismatch.Fix == nil {
			advice = cmp.Or(mismatch.Advice, "if it is right, edit the page")
		}
		finding := diag.Findingf(diag.OutputMismatch, mismatch.At, "", "the output differs from what the page shows; %s", advice)
		finding.Detail = compare.Diff(mismatch.Want, mismatch.Got)
		result.Findings = append(result.Findings, finding)
	}
}

// mend passes a block whose only fault is stale output that can be rewritten.
func mend(result *outcome.Result) {
	unfixable := func(m outcome.Mismatch) bool { return m.Fix == nil }
	crashed := func(f diag.Finding) bool { return f.Rule == diag.ExecutionFailed }
	if result.Status != outcome.Failed || len(result.Mismatches) == 0 ||
		slices.ContainsFunc(result.Mismatches, unfixable) || slices.ContainsFunc(result.Findings, crashed) {
		return
	}
	for _, mismatch := range result.Mismatches {
		result.Edits = append(result.Edits, *mismatch.Fix)
	}
	result.Status, result.Reason, result.Mismatches = outcome.Passed, "", nil
	result.Findings = slices.DeleteFunc(result.Findings, func(f diag.Finding) bool { return f.Rule == diag.OutputMismatch })
}

// excuseInterpreted keeps what yaegi did from counting against a page: it runs some valid Go wrongly.
func excuseInterpreted(result *outcome.Result) {
	var why string
	switch {
	case !result.Interpreted:
		return
	case result.Error != nil:
		why = fmt.Sprintf("which could not run it (%s)", result.Error.Text)
	case result.Status == outcome.Blocked:
		why = "and " + result.Reason
	case result.Block.Markers.Raises:
		why = "which misses some panics"
	case result.Status == outcome.Failed:
		why = "whose output differs from the page's"
	default:
		return
	}
	unverifiedWithoutGo(result, why)
}

// excuseChanged does the same for output that is not the recorded one.
func (r Rules) excuseChanged(run *outcome.Run) {
	passedOnYaegi := func(result *outcome.Result) bool { return result.Interpreted && result.Status == outcome.Passed }
	if r.Changed == nil || !slices.ContainsFunc(run.Results, passedOnYaegi) {
		return
	}
	changed := r.Changed(run)
	for _, result := range run.Results {
		if passedOnYaegi(result) && slices.Contains(changed, result.Block) {
			unverifiedWithoutGo(result, "and under yaegi its output is not the recorded one")
		}
	}
}

func unverifiedWithoutGo(result *outcome.Result, why string) {
	result.Status, result.Missing, result.Reason = outcome.Unverified, "go", "interpreted by yaegi, "+why+"; install Go to judge it"
	result.Error, result.Mismatches, result.Findings = nil, nil, nil
}

// excuseUnverifiable keeps a block from failing where its docs build does something that nbcheck does not.
func excuseUnverifiable(result *outcome.Result) bool {
	unverifiable := result.Block.Unverifiable
	if unverifiable == "" || result.Status != outcome.Failed || result.Error == nil {
		return false
	}
	result.Status, result.Missing, result.Findings = outcome.Unverified, "build", nil
	result.Reason = fmt.Sprintf("it failed here (%s), but %s", result.Error.Line(), unverifiable)
	return true
}

func lastOutput(outputs []outcome.Output) string {
	tail := ""
	for _, output := range outputs {
		tail += output.Text[max(len(output.Text)-lastOutputBytes, 0):]
		tail = tail[max(len(tail)-lastOutputBytes, 0):]
	}
	lines := strings.Split(strings.TrimRight(strings.ToValidUTF8(tail, ""), "\n"), "\n")
	return strings.Join(lines[max(len(lines)-lastOutputLines, 0):], "\n")
}
