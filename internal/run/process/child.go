// Package process starts the confined children that run blocks, in any language, and reads their pipes.
package process

import (
	"cmp"
	"io"
	"os"
	"strings"
	"sync"

	"nbcheck/internal/compare"
	"nbcheck/internal/lazy"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/sandbox"
)

// Child is a confined process with its pipes: one of nbcheck's scripts, or a Jupyter kernel.
type Child struct {
	Name string // what messages call it
	// OutlivesTimeout keeps the process if a block that ran out of time stops when it is interrupted.
	OutlivesTimeout bool

	process *sandbox.Process
	exited  chan struct{}
	exit    sandbox.Exit // valid once exited is closed

	stdout, stderr *tap
	channel        *channel // nil for a program that is not nbcheck's
	inbox          chan Message
	silent         chan struct{} // closed when the channel has ended
	closed         chan struct{}
	closing        sync.Once
}

// Starter starts a command in a workspace.
type Starter func(sandbox.Command) (*sandbox.Process, error)

// StartChild adds pipes to a command and has start run it. Unless it has a channel, as nbcheck's
// scripts do, its caller will Deliver its messages.
func StartChild(start Starter, command sandbox.Command, withChannel bool) (_ *Child, err error) {
	c := &Child{Name: "Python", exited: make(chan struct{}), inbox: make(chan Message), silent: make(chan struct{}), closed: make(chan struct{})}
	var stdout, stderr *os.File
	defer func() {
		closeAll(append(command.ExtraFiles, stdout, stderr)...)
		if err != nil {
			c.closePipes()
		}
	}()
	if c.stdout, stdout, err = newTap(); err != nil {
		return nil, err
	}
	if c.stderr, stderr, err = newTap(); err != nil {
		return nil, err
	}
	command.Stdout, command.Stderr = stdout, stderr
	if withChannel {
		if c.channel, command.ExtraFiles, err = newChannel(); err != nil {
			return nil, err
		}
		go func() {
			defer close(c.silent)
			readMessages(c.channel.messages, c.Deliver)
		}()
	}
	if c.process, err = start(command); err != nil {
		return nil, err
	}
	go func() {
		defer close(c.exited)
		c.exit = c.process.Wait()
	}()
	return c, nil
}

// Close ends the process and all that it started.
func (c *Child) Close() {
	c.process.Kill()
	c.closing.Do(c.closePipes)
	<-c.exited
}

func (c *Child) closePipes() {
	close(c.closed)
	for _, t := range []*tap{c.stdout, c.stderr} {
		if t != nil {
			t.pipe.Close()
		}
	}
	if c.channel != nil {
		closeAll(c.channel.requests, c.channel.messages)
	}
}

// Exited is closed once the process has ended.
func (c *Child) Exited() <-chan struct{} { return c.exited }

// WhyGone says in one line why the process is gone, or else that it does not answer.
func (c *Child) WhyGone() string {
	cause := "it did not answer"
	select {
	case <-c.exited:
		cause = "it " + c.exit.String()
	default:
	}
	stdout, stderr := c.Tails()
	printed := strings.TrimSpace(compare.StripEscapes(strings.ToValidUTF8(stdout+stderr, "")))
	return strings.TrimSuffix(cause+": "+cmp.Or(errorLine().FindString(printed), printed[strings.LastIndexByte(printed, '\n')+1:]), ": ")
}

// Julia and R give the cause above the trace, where Python gives it last.
var errorLine = lazy.Regexp(`(?m)^(?:ERROR: |Error in ).*`)

// Deliver adds a message to those that the process has sent. It waits until the message is taken,
// which holds a flood back, and returns false once nobody will.
func (c *Child) Deliver(message Message) bool {
	select {
	case c.inbox <- message:
		return true
	case <-c.closed:
		return false
	}
}

// Send queues a request for the channel, encoded as JSON.
func (c *Child) Send(request any) error { return c.channel.send(request) }

// Route sends all that is printed from now on to a block's outputs, or if those are nil, to the tails.
func (c *Child) Route(outputs *engine.Collector) {
	var stdout, stderr io.Writer
	if outputs != nil {
		stdout, stderr = outputs.Stream(outcome.Stdout), outputs.Stream(outcome.Stderr)
	}
	c.stdout.route(stdout)
	c.stderr.route(stderr)
}

// Tails returns, and forgets, the end of what the process wrote that no block's outputs took.
func (c *Child) Tails() (stdout, stderr string) { return c.stdout.takeTail(), c.stderr.takeTail() }
