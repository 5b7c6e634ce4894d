package engine

import (
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/outcome"
	"nbcheck/internal/sandbox"
)

const exitStatus = "exit status "

// causesOf returns what ended a block, and nothing that it only printed or asserted on the way.
func causesOf(result *outcome.Result) (causes []string) {
	if slices.ContainsFunc(result.Findings, func(f diag.Finding) bool { return f.Rule == diag.ShellCommandFailed }) {
		causes = []string{lastLine(result.Outputs)} // a !command raises nothing
	}
	switch raised := result.Error; {
	case raised == nil:
		return causes
	case isAssertion(raised):
	case raised.Type == "CalledProcessError", strings.HasPrefix(raised.Type, exitStatus):
		causes = []string{lastLine(result.Outputs)}
		if raised.Type != "CalledProcessError" && !strings.HasPrefix(raised.Text, "`") { // which only quote the command
			causes = append(causes, raised.Text)
		}
	default:
		causes = append(causes, raised.Line())
	}
	return append(causes, result.Error.Causes...)
}

// explainDenial says what the sandbox denied to a block that failed, if anything.
func explainDenial(result *outcome.Result, workspace *sandbox.Workspace) string {
	if denial := workspace.Explain(strings.Join(causesOf(result), "\n")); denial != "" {
		return denial
	}
	if denial := workspace.ExplainHidden(result.Error.Line()); denial != "" {
		return denial
	}
	if denial := workspace.Explain(lastOutput(result.Outputs)); denial != "" {
		return "its output suggests that " + denial
	}
	return ""
}

// isAssertion reports whether an error is the page's own check, in Python or in a shell.
func isAssertion(raised *outcome.Error) bool {
	command, _, _ := strings.Cut(raised.Text, " ")
	return raised.Type == "AssertionError" || slices.Contains(raised.Bases, "AssertionError") ||
		slices.Contains([]string{"`false`", "`test", "`[", "`[[", "`exit", "`grep", "`diff", "`cmp"}, command)
}

// lastLine returns the last line of standard error, or else of standard output, above those that
// `go run` and make add.
func lastLine(outputs []outcome.Output) string {
	for _, stream := range []string{outcome.Stderr, outcome.Stdout} {
		printed := slices.DeleteFunc(slices.Clone(outputs), func(output outcome.Output) bool { return output.Name != stream })
		for _, line := range slices.Backward(strings.Split(lastOutput(printed), "\n")) {
			if strings.TrimSpace(line) != "" && !strings.HasPrefix(line, exitStatus) && !strings.Contains(line, ": *** ") {
				return line
			}
		}
	}
	return ""
}
