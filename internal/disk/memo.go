package disk

import (
	"strings"
	"sync"
)

// Memo holds what was worked out from each path. The zero value is ready, and it is safe for
// concurrent use.
type Memo[T any] struct{ entries sync.Map }

type entry[T any] struct {
	path  string
	once  sync.Once
	value T
}

// Get returns a path's value, which only the first caller computes.
func (m *Memo[T]) Get(path string, compute func(path string) T) T {
	found, known := m.entries.Load(path)
	if !known {
		fresh := &entry[T]{path: strings.Clone(path)} // it may be part of a document
		found, _ = m.entries.LoadOrStore(fresh.path, fresh)
	}
	e := found.(*entry[T])
	e.once.Do(func() { e.value = compute(e.path) })
	return e.value
}

// FallibleMemo is a Memo for work that can fail. It remembers a failure too.
type FallibleMemo[T any] struct{ memo Memo[attempt[T]] }

type attempt[T any] struct {
	value T
	err   error
}

// Get returns a path's value or error, which only the first caller computes.
func (m *FallibleMemo[T]) Get(path string, compute func(path string) (T, error)) (T, error) {
	made := m.memo.Get(path, func(path string) attempt[T] {
		value, err := compute(path)
		return attempt[T]{value, err}
	})
	return made.value, made.err
}
