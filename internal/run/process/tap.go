package process

// A child answers on its channel, and prints on two other pipes. All that it printed before an answer
// is in those pipes by then, so emptying them at that moment separates one block's output from the next.

import (
	"io"
	"os"
	"sync"
)

// tap reads a child's standard output or error, and can tell where one block's share of it ends.
type tap struct {
	pipe *os.File

	mu     sync.Mutex
	buffer []byte
	sink   io.Writer
	tail   []byte // of what went to no sink
}

const (
	tapBuffer = 32 << 10
	tailSize  = 4 << 10
	// maxBacklog is more than a pipe holds, so whatever comes after it was written later.
	maxBacklog = 1 << 20
)

// newTap also returns the child's end.
func newTap() (*tap, *os.File, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	t := &tap{pipe: reader, buffer: make([]byte, tapBuffer)}
	go t.follow()
	return t, writer, nil
}

// route sends what is written from now on to sink, or if that is nil, to the tail.
func (t *tap) route(sink io.Writer) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.drain()
	t.sink = sink
}

// takeTail returns and forgets the end of what went to no sink.
func (t *tap) takeTail() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.drain()
	tail := string(t.tail)
	t.tail = nil
	return tail
}

func (t *tap) deliver(data []byte) {
	if t.sink != nil {
		_, _ = t.sink.Write(data) // sinks are in memory
		return
	}
	t.tail = append(t.tail, data...)
	t.tail = t.tail[max(len(t.tail)-tailSize, 0):]
}
