// Package slab hands out values from memory that is used again, so that after the first few
// documents a check allocates next to nothing.
package slab

const chunkSize = 128

// Slab is a supply of values. The zero value is ready.
type Slab[T any] struct {
	chunks [][]T
	used   int // chunks
	free   []T
}

// Next returns a value that may hold old data, unless every earlier one was cleared.
func (s *Slab[T]) Next() *T {
	if len(s.free) == 0 {
		if s.used == len(s.chunks) {
			s.chunks = append(s.chunks, make([]T, chunkSize))
		}
		s.free = s.chunks[s.used]
		s.used++
	}
	value := &s.free[0]
	s.free = s.free[1:]
	return value
}

// Reset takes back every value.
func (s *Slab[T]) Reset() { s.used, s.free = 0, nil }

// Clear is Reset, but zeroes the values, so that they keep nothing else in memory.
func (s *Slab[T]) Clear() {
	for i, chunk := range s.chunks[:s.used] {
		if i == s.used-1 {
			chunk = chunk[:chunkSize-len(s.free)]
		}
		clear(chunk)
	}
	s.Reset()
}
