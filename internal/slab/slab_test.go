package slab

import "testing"

func TestValuesComeBackZeroed(t *testing.T) {
	var s Slab[int]
	first := s.Next()
	for _, count := range []int{0, 1, chunkSize, chunkSize + 1, 3 * chunkSize, 4 * chunkSize} {
		s.Clear()
		for i := range count {
			value := s.Next()
			if *value != 0 || (value == first) != (i == 0) {
				t.Fatalf("value %d of %d is %d, at %p; the first was at %p", i, count, *value, value, first)
			}
			*value = i + 1
		}
	}
}
