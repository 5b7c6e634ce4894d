package confine

import (
	"strconv"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// A thread and its tracer take turns, yet the scheduler gives each a processor. Every stop then wakes
// two sleeping processors, which costs more than all else about it. So while one thread makes call
// after call, both are pinned to its processor.
//
// Code must not learn of that, or it would size its pools for one processor. The pin is lifted before
// a call that reads the affinity or passes it on, and after a moment in any case.
const (
	callsBeforePin = 4
	pinLasts       = 20 * time.Millisecond
)

type pin struct {
	thread, calls int // the latest to stop, and how often in a row

	lift  func()      // may be called again, and from any thread; nil if nothing has been pinned since
	timer *time.Timer // calls lift
	until time.Time
}

// affinityCalls are stopped only to lift the pin.
var affinityCalls = append(forkCalls, unix.SYS_CLONE, unix.SYS_SCHED_GETAFFINITY, unix.SYS_SCHED_SETAFFINITY)

// follow is told of each call at which a thread stops.
func (p *pin) follow(thread int, number uintptr) {
	shape, onPath := pathCalls()[number]
	if thread != p.thread || !onPath || shape.action == executes || p.lift != nil && time.Now().After(p.until) {
		p.release()
	}
	p.thread = thread
	p.calls++
	if p.calls == callsBeforePin {
		p.hold()
	}
}

func (p *pin) hold() {
	var one, its, own unix.CPUSet
	tracer, thread := unix.Gettid(), p.thread
	processor, err := strconv.Atoi(statField(thread, processorField))
	if err != nil || unix.SchedGetaffinity(thread, &its) != nil || unix.SchedGetaffinity(tracer, &own) != nil {
		return
	}
	set := func(its, own *unix.CPUSet) {
		_, _ = unix.SchedSetaffinity(thread, its), unix.SchedSetaffinity(tracer, own) // it is only faster so
	}
	one.Set(processor)
	set(&one, &one)
	p.lift = sync.OnceFunc(func() { set(&its, &own) })
	p.timer, p.until = time.AfterFunc(pinLasts, p.lift), time.Now().Add(pinLasts)
}

func (p *pin) release() {
	if p.lift != nil {
		p.timer.Stop()
		p.lift()
	}
	*p = pin{}
}
