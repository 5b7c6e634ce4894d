//go:build nbcheck_coverage

package driver

import (
	"os"
	"runtime/coverage"
)

// Go writes its counters only when a program exits in good order. A later block may crash or hang,
// so they are written after each one.
func init() {
	dir := os.Getenv("GOCOVERDIR")
	beforeAnswer = func() { _ = coverage.WriteCountersDir(dir) } // a fault here is none of the block's
}
