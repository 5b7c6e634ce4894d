package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/report"
)

// finish prints the report, and returns the command's outcome.
func (x *invocation) finish() error {
	x.filter.apply(&x.report)
	return x.publish()
}

// publish is finish for findings that have their severity already.
func (x *invocation) publish() error {
	x.secret.MaskFindings(x.report.Findings) // some were made after the run, such as a diff against stored outputs
	x.secret.MaskAll(x.report.Notes)
	x.report.Complete(x.folder)

	onTerminal, forGitHub := x.options.format, x.options.format == "github"
	var failures []error
	for _, output := range x.options.outputs {
		format, path, named := strings.Cut(output, "=")
		if !named || !slices.Contains(report.Formats, format) {
			format, path, onTerminal = x.options.format, output, "text"
		}
		var content bytes.Buffer
		failures = append(failures, x.report.Write(&content, format), writeOutput(path, content.Bytes()))
	}
	if path := os.Getenv("GITHUB_STEP_SUMMARY"); forGitHub && path != "" {
		failures = append(failures, appendTo(path, x.report.StepSummary()))
	}
	if err := errors.Join(append(failures, x.report.Write(x.stdout, onTerminal))...); err != nil {
		return fmt.Errorf("cannot write the report: %w", err)
	}

	switch summary := x.report.Summary; {
	case summary.Interrupted:
		return exitCode(exitInterrupted)
	case !summary.OK:
		return exitCode(exitFindings)
	}
	return nil
}

// writeOutput writes a file that the user asked for, and makes its folder.
func writeOutput(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o666)
}

func appendTo(path, text string) error {
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
