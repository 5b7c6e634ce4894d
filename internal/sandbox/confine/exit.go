package confine

import (
	"fmt"

	"github.com/dustin/go-humanize"
)

// String completes a sentence about the process: "exited with code 3".
func (e Exit) String() string {
	switch {
	case e.Cause != "":
		return "was stopped: " + e.Cause
	case e.Signal != 0:
		return fmt.Sprintf("was ended by signal %d (%v)", int(e.Signal), e.Signal)
	}
	return fmt.Sprintf("exited with code %d", e.Code)
}

// Describe says that a limit was passed, and names its setting.
func (l Limits) Describe(limit Limit) string {
	var passed string
	switch limit {
	case Memory:
		passed = "it ran out of memory, at the sandbox's limit of " + humanize.IBytes(l.Memory)
	case Processes:
		passed = fmt.Sprintf("it passed the sandbox's limit of %d processes", l.Processes)
	case FileSize:
		passed = "a file reached the sandbox's limit of " + humanize.IBytes(l.FileSize)
	default:
		return ""
	}
	return fmt.Sprintf("%s; raise `sandbox.%s` and pass --trust-config", passed, limit)
}
