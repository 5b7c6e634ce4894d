package cli

import "runtime/debug"

// This file is the only place that tunes the garbage collector.

// collectRarely is for work that keeps so little alive that the default would collect every few pages.
func collectRarely() (restore func()) {
	previous := debug.SetGCPercent(400)
	return func() { debug.SetGCPercent(previous) }
}

// collectOften is for a heap that is mostly one huge file, in proportion to which garbage would pile up.
func collectOften() { debug.SetGCPercent(20) }
