package confine

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
)

// reaper collects the supervisor's children, and the orphans that it inherits.
type reaper struct {
	mu       sync.Mutex
	children map[int]*child
}

func startReaper() *reaper {
	r := &reaper{children: map[int]*child{}}
	ended := make(chan os.Signal, 1)
	signal.Notify(ended, syscall.SIGCHLD)
	go func() {
		for range ended {
			r.collect()
		}
	}()
	return r
}

func (r *reaper) collect() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for {
		var status syscall.WaitStatus
		pid, _ := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
		if pid <= 0 {
			return
		}
		if c := r.children[pid]; c != nil {
			c.status <- status
			delete(r.children, pid)
		}
	}
}

// adopt forks, and knows of the child before it can be collected.
func (r *reaper) adopt(fork func() (int, syscall.Errno)) (*child, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	pid, errno := fork()
	if errno != 0 {
		return nil, os.NewSyscallError("clone", errno)
	}
	r.children[pid] = &child{pid, make(chan syscall.WaitStatus, 1)}
	return r.children[pid], nil
}
