//go:build unix

package process

import "syscall"

// follow reads only while it holds the lock, so that drain never overtakes bytes in flight.
func (t *tap) follow() {
	raw, err := t.pipe.SyscallConn()
	for open := true; open && err == nil; {
		err = raw.Read(func(fd uintptr) bool {
			t.mu.Lock()
			defer t.mu.Unlock()
			n, err := t.read(fd)
			open = n > 0 || err == syscall.EAGAIN || err == syscall.EINTR
			return err != syscall.EAGAIN
		})
	}
}

// drain delivers what the pipe holds now.
func (t *tap) drain() {
	raw, err := t.pipe.SyscallConn()
	if err != nil {
		return
	}
	_ = raw.Control(func(fd uintptr) { // it fails only once the pipe is closed
		for range maxBacklog / tapBuffer {
			if n, _ := t.read(fd); n <= 0 {
				return
			}
		}
	})
}

func (t *tap) read(fd uintptr) (int, error) {
	n, err := syscall.Read(int(fd), t.buffer)
	if n > 0 {
		t.deliver(t.buffer[:n])
	}
	return n, err
}
