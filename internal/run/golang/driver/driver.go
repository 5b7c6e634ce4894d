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
)

// The replies. Panicked and ReturnedError are followed by the value's type and text, and the stack,
// each quoted.
const (
	Done          = "done"
	Absent        = "absent" // the block whose variables it reads did not reach its end
	Panicked      = "panic"
	ReturnedError = "error"
)

var (
	requests       *bufio.Reader
	stdout, stderr *os.File
	parts          map[int]func()
	reply          string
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
		var mark string
		var number int
		if _, err := fmt.Fscanln(requests, &mark, &number); err != nil {
			return
		}
		run(parts[number])
		fmt.Fprintf(stderr, "%s\n", mark)
		fmt.Fprintf(stdout, "%s%s\n", mark, reply)
	}
}

func run(part func()) {
	if reply = Done; part == nil {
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
