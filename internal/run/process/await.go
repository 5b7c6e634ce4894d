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
)

var (
	errTimedOut = errors.New("timed out")
	errGone     = errors.New("ended")
)

const (
	// drainLimit is how long messages that a dead process had sent may take to arrive.
	drainLimit = 300 * time.Millisecond
	// interruptGrace is how long a block that ran out of time has to say where it was.
	interruptGrace = time.Second
)

// Await hands messages to handle until that returns true, and reports whether it did so in time.
func (c *Child) Await(ctx context.Context, limit time.Duration, handle func(Message) bool) bool {
	return c.await(ctx, limit, handle) == nil
}

// Watch hands a block's messages to handle until that returns true. If the block runs out of time
// or the process dies first, the result says so. The only error is the context's.
func (c *Child) Watch(ctx context.Context, result *outcome.Result, limit time.Duration, handle func(Message) bool) error {
	fatal := &outcome.Error{Fatal: true}
	switch err := c.await(ctx, limit, handle); {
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

// await hands messages to handle until that returns true, the limit passes or the process is gone.
func (c *Child) await(ctx context.Context, limit time.Duration, handle func(Message) bool) error {
	timer := time.NewTimer(limit)
	defer timer.Stop()
	ending := errTimedOut
	var gone, silent <-chan struct{} = c.exited, nil
	for {
		select {
		case message := <-c.inbox:
			if handle(message) {
				return nil
			}
		case <-gone:
			gone, silent, ending = nil, c.silent, errGone
			timer.Reset(drainLimit)
		case <-silent:
			return ending
		case <-timer.C:
			return ending
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
