package run

// queue lets some functions run at once, and starts them in the order in which they joined. A semaphore
// would start documents in the order in which their workspaces happened to open.
type queue struct {
	running chan struct{}
	last    chan struct{} // closed once the latest to join has started
}

func newQueue(atOnce int) *queue {
	q := &queue{running: make(chan struct{}, atOnce), last: make(chan struct{})}
	close(q.last)
	return q
}

// join takes a place. Its result must be called once, and runs a function when its turn has come.
func (q *queue) join() func(func()) {
	ahead, started := q.last, make(chan struct{})
	q.last = started
	return func(work func()) {
		<-ahead
		q.running <- struct{}{}
		defer func() { <-q.running }()
		close(started)
		work()
	}
}
