package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"nbcheck/internal/config"
	"nbcheck/internal/executor"
	"nbcheck/internal/policy"
	"nbcheck/internal/project"
	"nbcheck/internal/report"
)

// invocation is one run of one command. A command calls open, does its work, and returns publish.
type invocation struct {
	args           []string
	stdout, stderr io.Writer
	options        options

	scope  *project.Scope
	policy *policy.Policy
	report report.Report
}

// open checks the flags, and finds the project that holds the paths.
func (x *invocation) open(paths []string) error {
	if err := x.openProject(paths); err != nil {
		return err
	}
	return x.policy.LoadAccepted()
}

func (x *invocation) openProject(paths []string) error {
	o := &x.options
	if err := o.resolve(); err != nil {
		return err
	}
	strict, err := o.strict()
	if err != nil {
		return err
	}
	x.scope = &project.Scope{Paths: paths, ForceExclude: o.forceExclude, Jobs: o.jobs}
	if x.scope.Folder, err = os.Getwd(); err != nil {
		return err
	}

	var cfg *config.Config
	root := config.Root(x.scope.Folder, paths)
	if o.configPath == "" {
		cfg, err = config.Find(root)
	} else {
		cfg, err = config.Load(x.scope.Absolute(o.configPath), root)
	}
	if err != nil {
		return err
	}
	if x.scope.Project, err = project.Open(cfg); err != nil {
		return err
	}
	x.policy = policy.New(x.scope.Project, policy.Options{Select: o.selected, Ignore: o.ignored, Strict: strict})
	x.scope.Loaded = x.policy.Learn
	return nil
}

// conclude prints a result, if there is one, even where the command has an error too.
func (x *invocation) conclude(result *executor.Result, err error) error {
	if result == nil {
		return err
	}
	x.report.Merge(result.Verdict)
	x.report.Blocks, x.report.Shard, x.report.Summary.Interrupted = result.Blocks, result.Shard, result.Interrupted
	return cmp.Or(err, x.publish())
}

// publish prints the report, and returns the command's exit code.
func (x *invocation) publish() error {
	r := &x.report
	r.Version, r.Summary.Strict, r.ShowUnchecked = version(), x.policy.Strict, x.options.showUnchecked
	r.Complete(x.scope.Folder)

	var failures []error
	for _, file := range x.options.files {
		var content bytes.Buffer
		failures = append(failures, r.Write(&content, file.format), report.WriteFile(file.path, content.Bytes()))
	}
	if x.options.format == "github" {
		failures = append(failures, r.AppendStepSummary())
	}
	if err := errors.Join(append(failures, r.Write(x.stdout, x.options.onTerminal))...); err != nil {
		return fmt.Errorf("cannot write the report: %w", err)
	}

	switch {
	case r.Summary.Interrupted:
		return exitCode(exitInterrupted)
	case !r.Summary.OK:
		return exitCode(exitFindings)
	}
	return nil
}
