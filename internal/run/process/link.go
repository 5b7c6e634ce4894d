package process

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"
	"time"

	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/sandbox"
)

var (
	errTimedOut = errors.New("timed out")
	errGone     = errors.New("ended")
)

// lastWords is how long messages that a dead process had sent may take to arrive.
const lastWords = 300 * time.Millisecond

// Link is the pipes to one confined process.
type Link struct {
	stdout, stderr *tap
	channel        *channel // nil for a program that is not nbcheck's

	inbox   chan Message
	silent  chan struct{} // closed when the channel has ended
	closed  chan struct{}
	closing sync.Once
}

// Connect adds pipes to a command and has start run it.
func Connect(command sandbox.Command, withChannel bool, start func(sandbox.Command) error) (_ *Link, err error) {
	l := &Link{inbox: make(chan Message), silent: make(chan struct{}), closed: make(chan struct{})}
	var stdout, stderr *os.File
	defer func() {
		closeAll(append(command.ExtraFiles, stdout, stderr)...)
		if err != nil {
			l.Close()
		}
	}()
	if l.stdout, stdout, err = newTap(); err != nil {
		return nil, err
	}
	if l.stderr, stderr, err = newTap(); err != nil {
		return nil, err
	}
	command.Stdout, command.Stderr = stdout, stderr
	if withChannel {
		if l.channel, command.ExtraFiles, err = newChannel(); err != nil {
			return nil, err
		}
		go func() {
			defer close(l.silent)
			readMessages(l.channel.messages, l.Deliver)
		}()
	}
	return l, start(command)
}

// Deliver adds a message to those that the process has sent. It waits until the message is taken,
// which holds a flood back, and returns false once nobody will.
func (l *Link) Deliver(message Message) bool {
	select {
	case l.inbox <- message:
		return true
	case <-l.closed:
		return false
	}
}

// Send queues a request for the channel, encoded as JSON.
func (l *Link) Send(request any) error { return l.channel.send(request) }

// Route sends all that is printed from now on to a block's outputs, or if those are nil, to the tails.
func (l *Link) Route(outputs *engine.Collector) {
	var stdout, stderr io.Writer
	if outputs != nil {
		stdout, stderr = outputs.Stream(outcome.Stdout), outputs.Stream(outcome.Stderr)
	}
	l.stdout.route(stdout)
	l.stderr.route(stderr)
}

// Listen hands messages to handle until that returns true. It fails if the channel or the time ends first.
func (l *Link) Listen(ctx context.Context, limit time.Duration, handle func(Message) bool) error {
	return l.await(ctx, limit, l.silent, handle)
}

// await hands messages to handle until that returns true, the limit passes or gone is closed.
func (l *Link) await(ctx context.Context, limit time.Duration, gone <-chan struct{}, handle func(Message) bool) error {
	timer := time.NewTimer(limit)
	defer timer.Stop()
	ending := errTimedOut
	var silent <-chan struct{}
	for {
		select {
		case message := <-l.inbox:
			if handle(message) {
				return nil
			}
		case <-gone:
			gone, silent, ending = nil, l.silent, errGone
			timer.Reset(lastWords)
		case <-silent:
			return ending
		case <-timer.C:
			return ending
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Close closes the pipes.
func (l *Link) Close() {
	l.closing.Do(func() {
		close(l.closed)
		for _, t := range []*tap{l.stdout, l.stderr} {
			if t != nil {
				t.pipe.Close()
			}
		}
		if l.channel != nil {
			closeAll(l.channel.requests, l.channel.messages)
		}
	})
}
