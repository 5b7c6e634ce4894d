// Package process starts the confined children that run blocks, in any language, and reads their pipes.
package process

import (
	"context"
	"errors"
	"strings"
	"syscall"
	"time"

	"nbcheck/internal/diag"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/sandbox"
)

// interruptGrace is how long a block that ran out of time has to say where it was.
const interruptGrace = time.Second

// Child is a confined process that runs blocks: one of nbcheck's scripts, or a Jupyter kernel.
type Child struct {
	*Link
	Name string // what messages call it
	// OutlivesTimeout keeps the process if a block that ran out of time stops when it is interrupted.
	OutlivesTimeout bool

	process *sandbox.Process
	exited  chan struct{}
	exit    sandbox.Exit // valid once exited is closed
}

// Starter starts a command in a workspace.
type Starter func(sandbox.Command) (*sandbox.Process, error)

// StartChild starts a program. Unless it has a channel, as nbcheck's scripts do, its caller will
// Deliver its messages.
func StartChild(start Starter, command sandbox.Command, withChannel bool) (_ *Child, err error) {
	c := &Child{Name: "Python", exited: make(chan struct{})}
	c.Link, err = Connect(command, withChannel, func(command sandbox.Command) (err error) {
		c.process, err = start(command)
		return err
	})
	if err != nil {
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
	c.Link.Close()
	<-c.exited
}

// Exited is closed once the process has ended.
func (c *Child) Exited() <-chan struct{} { return c.exited }

// Await hands messages to handle until that returns true, and reports whether it did so in time.
func (c *Child) Await(ctx context.Context, limit time.Duration, handle func(Message) bool) bool {
	return c.await(ctx, limit, c.exited, handle) == nil
}

// Watch hands a block's messages to handle until that returns true. If the block runs out of time
// or the process dies first, the result says so. The only error is the context's.
func (c *Child) Watch(ctx context.Context, result *outcome.Result, limit time.Duration, handle func(Message) bool) error {
	fatal := &outcome.Error{Fatal: true}
	switch err := c.await(ctx, limit, c.exited, handle); {
	case errors.Is(err, errTimedOut):
		c.process.Signal(syscall.SIGINT)
		stopped := c.Await(ctx, interruptGrace, handle)
		if stopped && result.Error != nil {
			fatal.At = result.Error.At
			fatal.Detail = strings.TrimSuffix(result.Error.Detail, result.Error.Type+"\n")
		} else if last := len(result.Findings) - 1; last >= 0 && result.Findings[last].Rule == diag.ShellCommandFailed {
			// IPython passes the signal on to a !command, which has not failed by itself.
			fatal.At, result.Findings = result.Findings[last].Location, result.Findings[:last]
		}
		fatal.Text = engine.TimedOut(limit)
		if stopped && c.OutlivesTimeout {
			result.Error = fatal
			return ctx.Err()
		}
	case errors.Is(err, errGone):
		fatal.Text = c.death()
	default:
		return err
	}
	c.process.Kill()
	result.Error, result.Ended = fatal, true
	return ctx.Err()
}

func (c *Child) death() string {
	switch {
	case c.exit.Cause != "":
		return c.Name + " " + c.exit.String()
	case c.exit.Signal == syscall.SIGKILL:
		return c.Name + " died: it " + c.exit.String() + "; the system may have run out of memory"
	}
	return c.Name + " died: it " + c.exit.String()
}

// WhyGone says in one line why the process is gone, or else that it does not answer.
func (c *Child) WhyGone() string {
	cause := "it did not answer"
	select {
	case <-c.exited:
		cause = "it " + c.exit.String()
	default:
	}
	return c.WithLastLine(cause)
}

// Tails returns, and forgets, the end of what the process wrote that no block's outputs took.
func (l *Link) Tails() (stdout, stderr string) { return l.stdout.takeTail(), l.stderr.takeTail() }

// WithLastLine adds to a cause the last line of those tails, if they have one.
func (l *Link) WithLastLine(cause string) string {
	stdout, stderr := l.Tails()
	printed := strings.TrimSpace(strings.ToValidUTF8(stdout+stderr, ""))
	if printed == "" {
		return cause
	}
	return cause + ": " + printed[strings.LastIndexByte(printed, '\n')+1:]
}
