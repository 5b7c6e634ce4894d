package golang

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"nbcheck/internal/lazy"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/run/golang/driver"
	"nbcheck/internal/run/golang/program"
	"nbcheck/internal/run/process"
)

var (
	// crash matches the start of what the runtime prints as it crashes.
	crash = lazy.Regexp(`(?m)(panic|fatal error): (.*)$`)
	// frame matches a call in a stack trace: the function, its file and its line.
	frame = lazy.Regexp(`(?m)^(\S.*?)(?:\([^()]*\))?\n\t(.+):(\d+)(?: .*)?$`)
	// programLine matches a place in a compiled program's source.
	programLine = lazy.Regexp(`[\w./\\@~+-]*page[0-9a-f]{24}[/\\]main\.go:(\d+)(?::\d+)?`)
	// failedTest matches a test's name and the line and text of its first message.
	failedTest = lazy.Regexp(`(?m)^--- FAIL: (\S+).*\n(?: +--- FAIL: .*\n)*(?: +main\.go:(\d+): (.*))?`)
	// refusal matches yaegi's complaint about a line.
	refusal = lazy.Regexp(`(?m)^(?:_\.go:)?(\d+):\d+: (.*)$`)
)

// maxFrames is how many calls of a stack trace are shown.
const maxFrames = 20

// failure returns what went wrong in a request, if anything did, and the block that it points at.
func (t *target) failure(answer process.Answer) (*outcome.Error, *notebook.Block) {
	if fatal := answer.Fatal(); fatal != nil {
		return fatal, nil
	}
	if answer.Exit == nil {
		var kind, valueType, text, stack string
		_, _ = fmt.Sscanf(answer.Reply, "%s %q %q %q", &kind, &valueType, &text, &stack)
		if kind == driver.Done {
			return nil, nil
		}
		switch kind {
		case driver.ReturnedError:
			kind = "returned error"
		case driver.LoggedFatal:
			kind = "exit status 1"
		}
		return t.traced(&outcome.Error{Type: kind, Bases: []string{program.PageNames(valueType)}, Text: text}, stack)
	}
	if answer.Exit.Code == 0 {
		return nil, nil
	}

	failure := &outcome.Error{Type: "exit status " + strconv.Itoa(answer.Exit.Code)}
	stderr := strings.TrimSpace(answer.Stderr)
	if m := refusal().FindStringSubmatch(stderr); m != nil && t.binary == "" {
		line, _ := strconv.Atoi(m[1])
		block, at := t.Locate(line, 0)
		failure.Text = fmt.Sprintf("line %d: %s", at.Line, program.PageNames(m[2]))
		if strings.HasPrefix(m[2], "panic") {
			// In a goroutine, yaegi's own stack trace follows the panic's value.
			value, _, _ := strings.Cut(stderr, "\n\ngoroutine ")
			failure.Text += ": " + strings.TrimSpace(lastLine(value))
		}
		return failure, block
	}
	if m := crash().FindStringSubmatchIndex(stderr); m != nil && strings.Contains(stderr[m[0]:], "\ngoroutine ") {
		failure.Type, failure.Text = stderr[m[2]:m[3]], stderr[m[4]:m[5]]
		return t.traced(failure, stderr[m[1]:])
	}
	if m := failedTest().FindStringSubmatch(answer.Stdout); m != nil {
		failure.Type, failure.Text = m[1]+" failed", t.plain(m[3])
		if line, err := strconv.Atoi(m[2]); err == nil {
			_, failure.At = t.Locate(line, 0)
		}
		return failure, nil
	}
	failure.Text = t.plain(lastLine(stderr))
	if failure.Text == "" && t.binary == "" {
		failure.Text = failure.Type
	}
	return failure, nil
}

// plain makes what a program printed speak of the page: of its names and lines, and not of nbcheck's files.
func (t *target) plain(text string) string {
	text = program.PageNames(text)
	if t.binary == "" {
		return text
	}
	text = strings.ReplaceAll(text, t.shown, "main")
	if !strings.Contains(text, t.name) {
		return text
	}
	return programLine().ReplaceAllStringFunc(text, func(place string) string {
		return fmt.Sprintf("%s:%d", filepath.Base(t.page.job.Doc.Path), t.pageLine(place))
	})
}

// pageLine returns the line on the page for a match of programLine.
func (t *target) pageLine(place string) int {
	line, _ := strconv.Atoi(programLine().FindStringSubmatch(place)[1])
	_, at := t.Locate(line, 0)
	return at.Line
}

func lastLine(text string) string { return text[strings.LastIndexByte(text, '\n')+1:] }

// traced gives a failure its place and its stack trace, with the page's lines for the program's.
func (t *target) traced(failure *outcome.Error, stack string) (*outcome.Error, *notebook.Block) {
	failure.Text = t.plain(failure.Text)
	var culprit *notebook.Block
	var calls []string
	for _, m := range frame().FindAllStringSubmatch(stack, -1) {
		function, place, verb := program.PageNames(m[1]), m[2]+":"+m[3], "in"
		if creator, ok := strings.CutPrefix(function, "created by "); ok {
			function, _, _ = strings.Cut(creator, " in goroutine ")
			verb = "started in"
		}
		if strings.HasSuffix(function, driverDir+".run") {
			break // what called it is no part of this block
		}
		switch {
		case t.binary != "" && strings.HasSuffix(m[2], t.name+"/main.go"):
			line, _ := strconv.Atoi(m[3])
			block, at := t.Locate(line, 0)
			if t.Driven && function == "main.main" {
				continue
			}
			if culprit == nil {
				culprit, failure.At = block, at
			}
			place = fmt.Sprintf("line %d", at.Line)
			if t.Driven && strings.HasPrefix(function, "main.main.") {
				function = engine.Place(block)
			}
		case function == "panic" || strings.HasPrefix(function, "runtime") || strings.HasSuffix(m[2], "driver/driver.go"):
			continue
		}
		calls = append(calls, fmt.Sprintf("%s: %s %s", place, verb, function))
	}
	failure.Detail = strings.Join(calls[:min(len(calls), maxFrames)], "\n")
	return failure, culprit
}
