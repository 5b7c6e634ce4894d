package sandbox

import (
	"context"
	"fmt"
	"strings"
	"time"
)

// Failure is the error of a command that ended badly.
type Failure struct {
	Exit   Exit
	Stderr string
}

// Error gives the exit, and the last line of standard error, where most programs put the cause.
func (f *Failure) Error() string {
	said := strings.TrimSpace(strings.ToValidUTF8(f.Stderr, ""))
	return strings.TrimSuffix(f.Exit.String()+": "+said[strings.LastIndexByte(said, '\n')+1:], ": ")
}

// Run runs a command to its end, within a time limit unless that is 0, and returns its standard
// output. Nothing that it has started outlives it. An error reads on from the command's name.
func (w *Workspace) Run(ctx context.Context, limit time.Duration, command Command) (string, error) {
	var stdout, stderr lastBytes
	command.Stdout, command.Stderr = &stdout, &stderr
	process, err := w.Start(command)
	if err != nil {
		return "", fmt.Errorf("did not run: %w", err)
	}
	defer process.Kill()
	if limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, fmt.Errorf("did not end in %s", limit))
		defer cancel()
	}
	defer context.AfterFunc(ctx, process.Kill)()
	switch exit := process.Wait(); {
	case exit == Exit{}:
		return string(stdout), nil
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	default:
		return string(stdout), &Failure{exit, w.Outside(string(stderr))}
	}
}

// lastBytes keeps the end of what is written to it, so that a flood cannot fill the memory.
type lastBytes []byte

func (b *lastBytes) Write(more []byte) (int, error) {
	const limit = 16 << 20
	*b = append(*b, more...)
	*b = (*b)[max(len(*b)-limit, 0):]
	return len(more), nil
}
