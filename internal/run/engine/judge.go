package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"nbcheck/internal/compare"
	"nbcheck/internal/diag"
	"nbcheck/internal/outcome"
	"nbcheck/internal/sandbox"
)

// How much of a failed block's output is shown with its traceback.
const (
	lastOutputLines = 20
	lastOutputBytes = 4000
)

// judge gives a block that ran its status and its findings.
func judge(result *outcome.Result, room *sandbox.Room) {
	markers := result.Block.Markers
	switch {
	case result.Error != nil && !excused(result):
		judgeError(result, room)
		return
	case result.Error == nil && markers.Raises && !result.Ended:
		result.Findings = append(result.Findings, diag.Findingf(diag.DidNotRaise, result.Block.Location(), markers.RaisesType,
			"%s is marked as raising, but did not raise; remove the marker", Place(result.Block)))
	}
	holdAgainstPage(result)
	judgeMismatches(result)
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

func judgeError(result *outcome.Result, room *sandbox.Room) {
	raised := result.Error
	message := exceptionLine(raised)
	printed := lastOutput(result.Outputs)
	if shortfall := room.Shortfall(failureOf(result)); shortfall != "" {
		result.Status, result.Reason, result.Missing = outcome.Unverified, shortfall, "sandbox"
		return
	}
	if denial := explainDenial(result, room); denial != "" {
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

func exceptionLine(raised *outcome.Error) string {
	return strings.Trim(raised.Type+": "+raised.Text, ": ")
}

func judgeMismatches(result *outcome.Result) {
	switch {
	case len(result.Mismatches) == 0:
		result.Status = outcome.Passed
	case result.Interpreted:
		result.Status, result.Missing, result.Mismatches = outcome.Unverified, "go", nil
		result.Reason = "interpreted by yaegi, whose output differs from the page's; install Go to judge it"
	default:
		result.Status, result.Reason = outcome.Failed, "its output differs from the page's"
	}
	for _, mismatch := range result.Mismatches {
		advice := "if it is right, run `nbcheck run --update-output`"
		if mismatch.Fix == nil {
			advice = cmp.Or(mismatch.Advice, "if it is right, edit the page")
		}
		finding := diag.Findingf(diag.OutputMismatch, mismatch.At, "", "the output differs from what the page shows; %s", advice)
		finding.Detail = compare.Diff(mismatch.Want, mismatch.Got)
		result.Findings = append(result.Findings, finding)
	}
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
