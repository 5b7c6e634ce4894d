package command

import (
	"regexp"
	"strconv"
	"strings"

	"nbcheck/internal/lazy"
	"nbcheck/internal/outcome"
)

// This file reads what a failed command printed. It knows no tool, only what most of them share.

var (
	// How dash, bash and env say that there is no such program.
	notFound = lazy.Regexp(`(?m)^(?:.*` + regexp.QuoteMeta(scriptName) + `(?:: (?:line )?\d+)?|\S*env): ['‘]?([^\s'’]+)['’]?: (?:(?:command )?not found|No such file or directory)$`)
	// The first line of a complaint, but not a line of code that is quoted with it.
	complaint = lazy.Regexp(`(?mi)^(?:[\w.]*(?:error|exception)\b|\S+:\d+\S*:? (?:fatal )?error\b|\s*\d+:\d+\s+error\b|\S+: error\b|thread .* panicked).*`)
)

const (
	notFoundStatus = 127
	shownLines     = 20
)

// missingProgram returns the program that the shell could not find, unless the command has a fallback.
// The status does not always tell: a pipe or a `!` hides it.
func missingProgram(result *outcome.Result, status int, command string) string {
	found := notFound().FindStringSubmatch(outcome.Printed(result.Outputs, outcome.Stderr))
	if found != nil && (status == notFoundStatus || strings.Contains(found[0], scriptName) && !strings.Contains(command, "||")) {
		return found[1]
	}
	return ""
}

// failure returns the error of a command that exited with a status, and the line of the file that
// it names, or 0. Warnings often come first, so the search starts at the first error.
func failure(result *outcome.Result, status int, file string) (_ *outcome.Error, line int) {
	stderr, stdout := outcome.Printed(result.Outputs, outcome.Stderr), outcome.Printed(result.Outputs, outcome.Stdout)
	// A linter complains on standard output.
	place := regexp.MustCompile(`\b` + regexp.QuoteMeta(file) + `(?:[:#(]|"?,? (?:on |at )?line |\s+(?:\d+:\d+\s+warning.*\s+)*)(\d+)`)
	printed := stderr
	if !place.MatchString(stderr) && (strings.TrimSpace(stderr) == "" || place.MatchString(stdout)) {
		printed = stdout
	}
	raised := &outcome.Error{Type: "exit status " + strconv.Itoa(status)}
	if want := result.Block.Markers.RaisesType; want != "" && strings.Contains(printed, want) {
		raised.Bases = []string{want}
	}

	from := 0
	if found := complaint().FindStringIndex(printed); found != nil {
		from = found[0]
	} else if found := place.FindStringIndex(printed); found != nil {
		from = strings.LastIndexByte(printed[:found[0]], '\n') + 1
	} else {
		from = strings.LastIndexByte(strings.TrimSpace(printed), '\n') + 1
	}
	raised.Text = message(printed[from:])
	// The end of the output is shown anyway.
	if lines := strings.SplitAfterN(printed[from:], "\n", shownLines+1); len(lines) > shownLines {
		raised.Detail = strings.Join(lines[:shownLines], "")
	}
	for _, text := range []string{printed[from:], printed} {
		if found := place.FindStringSubmatch(text); found != nil {
			line, _ = strconv.Atoi(found[1])
			break
		}
	}
	return raised, line
}

// message returns the first line of a text, with the next if it only leads up to that.
func message(text string) string {
	first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	first = strings.TrimSpace(first)
	if strings.HasSuffix(first, ":") {
		second, _, _ := strings.Cut(rest, "\n")
		return first + " " + strings.TrimSpace(second)
	}
	return first
}
