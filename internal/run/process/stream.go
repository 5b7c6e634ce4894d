package process

import (
	"bytes"
	"io"
	"sync"
)

// keptBytes bounds what a stream holds: its tail, a reply, and what is printed between requests.
const keptBytes = 1 << 20

// stream is one output of a process. It passes text on until it meets the mark.
type stream struct {
	mark []byte

	mu      sync.Mutex
	held    []byte    // not passed on yet
	sink    io.Writer // nil between requests
	replied chan string
	tail    []byte
}

func newStream(mark string) *stream { return &stream{mark: []byte(mark)} }

// attach sends the stream to sink, up to the next mark. The channel gets the rest of that line.
func (s *stream) attach(sink io.Writer) <-chan string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sink, s.replied, s.tail = sink, make(chan string, 1), nil
	s.drain()
	return s.replied
}

func (s *stream) Write(text []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sink != nil || len(s.held) < keptBytes {
		s.held = append(s.held, text...)
	}
	s.drain()
	return len(text), nil
}

func (s *stream) drain() {
	if s.sink == nil {
		return
	}
	at := bytes.Index(s.held, s.mark)
	if at < 0 {
		// Hold back only what may be the start of the mark, so that the two streams stay in order.
		at = max(len(s.held)-len(s.mark)+1, 0)
		for !bytes.HasPrefix(s.mark, s.held[at:]) {
			at++
		}
		s.pass(at)
		return
	}
	s.pass(at)
	if reply, rest, ended := bytes.Cut(s.held[len(s.mark):], []byte("\n")); ended || len(reply) > keptBytes {
		s.replied <- string(reply)
		s.held, s.sink = rest, nil
	}
}

func (s *stream) pass(size int) {
	if size == 0 {
		return
	}
	_, _ = s.sink.Write(s.held[:size]) // sinks are in memory
	s.tail = append(s.tail, s.held[:size]...)
	if len(s.tail) > 2*keptBytes {
		s.tail = bytes.Clone(s.tail[len(s.tail)-keptBytes:])
	}
	s.held = append(s.held[:0], s.held[size:]...)
}

// flush passes on what was held back, and returns the last of what the request printed.
func (s *stream) flush() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sink != nil {
		s.pass(len(s.held))
	}
	return string(s.tail)
}
