// Package parallel shares numbered work among goroutines.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Each does some work for each number below a count, on every core.
func Each(count int, work func(i int)) { EachWith(runtime.GOMAXPROCS(0), count, work) }

// EachWith is Each with so many workers, which take the numbers in order.
func EachWith(workers, count int, work func(i int)) {
	var group sync.WaitGroup
	var taken atomic.Int64
	for range min(workers, count) {
		group.Go(func() {
			for i := int(taken.Add(1)) - 1; i < count; i = int(taken.Add(1)) - 1 {
				work(i)
			}
		})
	}
	group.Wait()
}
