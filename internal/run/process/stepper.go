package process

// A Stepper needs no channel of its own, so bash and a Go program can be one. A request goes to its
// standard input and holds a random mark. When it is done, the process writes a line that starts
// with the mark to each output stream. Output and its end therefore arrive in order, and no block's
// output can be taken for the next one's.

import (
	"context"
	"crypto/rand"
	"io"
	"os"
	"time"

	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/sandbox"
)

// Stepper is a confined process that runs a page's blocks one at a time.
type Stepper struct {
	// Mark is what each request must ask the child to write back.
	Mark string

	child          *sandbox.Process
	stdin          *os.File
	stdout, stderr *stream
	gone           chan struct{}
	exit           sandbox.Exit
}

// Answer is how a request ended: with a reply, or with the end of the process.
type Answer struct {
	Reply string
	Exit  *sandbox.Exit // set if the process is gone
	Limit time.Duration // set if it was killed for running this long

	Stdout, Stderr string // the last of what it printed
}

// Allowance is the time that one block has for all of its requests.
type Allowance struct {
	limit    time.Duration
	deadline time.Time
}

// Allow starts the clock.
func Allow(limit time.Duration) Allowance { return Allowance{limit, time.Now().Add(limit)} }

// StartStepper starts a command, whose streams it takes over.
func StartStepper(workspace *sandbox.Workspace, command sandbox.Command) (*Stepper, error) {
	mark := "nbcheck" + rand.Text()
	p := &Stepper{Mark: mark, stdout: newStream(mark), stderr: newStream(mark), gone: make(chan struct{})}
	requests, stdin, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer requests.Close()
	command.Stdin, command.Stdout, command.Stderr = requests, p.stdout, p.stderr
	if p.child, err = workspace.Start(command); err != nil {
		stdin.Close()
		return nil, err
	}
	p.stdin = stdin
	go func() {
		p.exit = p.child.Wait()
		close(p.gone)
	}()
	return p, nil
}

// Ask sends a request and copies what the process prints until it answers, ends or runs out of
// time. An empty request closes its input, and so waits for its end.
func (p *Stepper) Ask(ctx context.Context, request string, stdout, stderr io.Writer, allowed Allowance) (Answer, error) {
	replied, flushed := p.stdout.attach(stdout), p.stderr.attach(stderr)
	if request == "" {
		p.stdin.Close()
	} else {
		_, _ = io.WriteString(p.stdin, request) // fails only if the process is gone, which is seen below
	}
	timer := time.NewTimer(time.Until(allowed.deadline))
	defer timer.Stop()

	var answer Answer
	for replied != nil || flushed != nil {
		select {
		case answer.Reply = <-replied:
			replied = nil
		case <-flushed:
			flushed = nil
		case <-timer.C:
			answer.Limit = allowed.limit
			p.child.Kill()
		case <-ctx.Done():
			p.Kill()
			return answer, ctx.Err()
		case <-p.gone:
			answer.Exit, replied, flushed = &p.exit, nil, nil
		}
	}
	if answer.Limit > 0 {
		<-p.gone
		answer.Exit = &p.exit
	}
	answer.Stdout, answer.Stderr = p.stdout.flush(), p.stderr.flush()
	return answer, nil
}

// Kill ends the process and all that it started.
func (p *Stepper) Kill() {
	p.child.Kill()
	<-p.gone
	p.stdin.Close()
}

// Fatal returns the error of a process that was killed, or nil if it lives or chose to exit.
func (a Answer) Fatal() *outcome.Error {
	switch {
	case a.Limit > 0:
		return &outcome.Error{Fatal: true, Text: engine.TimedOut(a.Limit)}
	case a.Exit != nil && (a.Exit.Signal != 0 || a.Exit.Limit != ""):
		return &outcome.Error{Fatal: true, Text: "the program " + a.Exit.String()}
	}
	return nil
}
