package run

import (
	"slices"
	"sync"
	"testing"
)

func TestQueueKeepsTheOrderOfJoining(t *testing.T) {
	q := newQueue(1)
	turns := []func(func()){q.join(), q.join(), q.join()}
	var ran []int
	var all sync.WaitGroup
	for i, whenFree := range slices.Backward(turns) {
		all.Go(func() { whenFree(func() { ran = append(ran, i) }) })
	}
	if all.Wait(); !slices.Equal(ran, []int{0, 1, 2}) {
		t.Errorf("they ran in the order %v", ran)
	}
}
