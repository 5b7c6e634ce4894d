//go:build !unix

package process

import "time"

func (t *tap) follow() {
	for {
		n, err := t.pipe.Read(t.buffer)
		if err != nil {
			return
		}
		t.mu.Lock()
		t.deliver(t.buffer[:n])
		t.mu.Unlock()
	}
}

// drain gives follow a moment, as a pipe here cannot be read without waiting.
func (t *tap) drain() {
	t.mu.Unlock()
	time.Sleep(10 * time.Millisecond)
	t.mu.Lock()
}
