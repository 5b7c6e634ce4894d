package cli

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// This file is the only place that tunes the garbage collector. Its default lets garbage grow as
// large as what is alive: too little for small documents, where it would collect every few pages,
// and too much for a huge one.

const (
	garbageAllowance = 32 << 20
	minimumHeap      = 4 << 20 // the runtime's, at 100 percent
	minimumPercent   = 25      // keeps the cost of collecting linear
)

var limitGarbage = sync.OnceFunc(func() { allowGarbageBeside(0) })

// allowGarbageBeside sets the next collection for when the allowance is used up, and does so again after it.
func allowGarbageBeside(live uint64) {
	debug.SetGCPercent(max(minimumPercent, int(100*garbageAllowance/max(live, minimumHeap))))
	runtime.AddCleanup(new(*byte), func(metric string) {
		samples := []metrics.Sample{{Name: metric}}
		metrics.Read(samples)
		allowGarbageBeside(samples[0].Value.Uint64())
	}, "/gc/heap/live:bytes")
}
