package engine

import (
	"regexp"
	"slices"

	"nbcheck/internal/lazy"
	"nbcheck/internal/notebook"
)

// These guess from a job's code what its workspace must allow. A wrong yes only costs time, and after
// a wrong no the block's reason names the sandbox.

var installer, tracer = lazy.Regexp(`install`), lazy.Regexp(`\b(gdb|lldb|dlv|[sl]trace|py-spy|nbcheck)[ "']`)

// Installs reports whether the job may install packages.
func (j *Job) Installs() bool { return j.mentions(installer()) }

// Traces reports whether the job may trace or debug a process.
func (j *Job) Traces() bool { return j.mentions(tracer()) }

func (j *Job) mentions(pattern *regexp.Regexp) bool {
	return slices.ContainsFunc(j.Blocks, func(block *notebook.Block) bool { return pattern.MatchString(block.Code.Value) })
}
