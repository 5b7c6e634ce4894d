// Package driver runs a page's blocks, one at a time and on request, inside the program that holds
// them. It is compiled into that program, by whatever Go the user has, so it uses only what old
// releases have too.
//
// A request is a line on standard input: a mark and a part's number. When the part has run, the
// mark is written to both output streams, with a reply after it.
package driver

import (
	"bufio"
	"fmt"
	"os"
	"runtime/debug"
	"strconv"
	"strings"
)

// The replies. The last three are followed by a value's type and text, and the stack, each quoted.
const (
	Done          = "done"
	Absent        = "absent" // the block whose variables it reads did not reach its end
	Panicked      = "panic"
	ReturnedError = "error"
	LoggedFatal   = "fatal"
)

var (
	requests       *bufio.Reader
	stdout, stderr *os.File
	parts          map[int]func()
	mark, reply    string // of the request that is being served
	beforeAnswer   = func() {}
)

// Open takes standard input for itself, before the page's own variables can.
func Open() bool {
	requests, stdout, stderr = bufio.NewReader(os.Stdin), os.Stdout, os.Stderr
	parts = map[int]func(){}
	os.Stdin, _ = os.Open(os.DevNull)
	return true
}

// Add makes a part available.
func Add(number int, part func()) { parts[number] = part }

// Returned takes what a block's statements returned. An error among them fails the block.
func Returned(values ...interface{}) {
	for _, value := range values {
		if err, ok := value.(error); ok {
			reply = describe(ReturnedError, err, nil)
		}
	}
}

// Serve answers requests until there are no more.
func Serve() {
	for {
		var number int
		if _, err := fmt.Fscanln(requests, &mark, &number); err != nil {
			return
		}
		run(parts[number])
		answer()
	}
}

func answer() {
	beforeAnswer()
	_, errOnStderr := fmt.Fprintf(stderr, "%s\n", mark)
	_, errOnStdout := fmt.Fprintf(stdout, "%s%s\n", mark, reply)
	// A block has closed a stream, so only an exit can tell that it is over.
	if closed := errOnStderr != nil || errOnStdout != nil; closed && reply == Done {
		os.Exit(0)
	} else if closed {
		os.Exit(1)
	}
}

// Output is log.Output.
type Output = func(depth int, text string) error

// Fatal returns what stands in for log.Fatal. It ends the block, and keeps the page's variables.
func Fatal(output Output) func(...interface{}) {
	return func(values ...interface{}) { abandon(output, fmt.Sprint(values...)) }
}

// Fatalf is Fatal for log.Fatalf.
func Fatalf(output Output) func(string, ...interface{}) {
	return func(format string, values ...interface{}) { abandon(output, fmt.Sprintf(format, values...)) }
}

// Fatalln is Fatal for log.Fatalln.
func Fatalln(output Output) func(...interface{}) {
	return func(values ...interface{}) { abandon(output, fmt.Sprintln(values...)) }
}

// abandon serves the remaining requests from where it was called. As after a real exit, the block's
// deferred calls never run, and nothing can recover.
func abandon(output Output, text string) {
	const callersDepth = 3
	_ = output(callersDepth, text)
	stack := debug.Stack()
	if mark == "" || !strings.HasPrefix(string(stack), "goroutine 1 ") {
		os.Exit(1) // only the main goroutine knows that no block is still running
	}
	reply = describe(LoggedFatal, strings.TrimSpace(text), stack)
	answer()
	Serve()
	os.Exit(0)
}

func run(part func()) {
	reply = Done
	if part == nil {
		reply = Absent
		return
	}
	defer func() {
		if value := recover(); value != nil {
			reply = describe(Panicked, value, debug.Stack())
		}
	}()
	part()
}

func describe(kind string, value interface{}, stack []byte) string {
	return kind + " " + strconv.Quote(fmt.Sprintf("%T", value)) + " " + strconv.Quote(fmt.Sprint(value)) + " " + strconv.Quote(string(stack))
}
