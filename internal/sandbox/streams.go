package sandbox

import (
	"errors"
	"io"
	"os"
	"sync"
	"time"

	"nbcheck/internal/sandbox/confine"
)

// lingering is how long output is still read after a command has ended. It matters only when a
// background process holds the pipe open.
const lingering = 250 * time.Millisecond

// streams gives a process descriptors for a Command's readers and writers.
type streams struct {
	files   []*os.File // 0, 1 and 2
	theirs  []*os.File // opened here for the process
	outputs []*os.File // our ends of its output pipes
	copying sync.WaitGroup
}

func connect(command Command) (*streams, error) {
	s := &streams{}
	err := errors.Join(s.add(command.Stdin, s.feed), s.add(command.Stdout, s.collect))
	if err == nil && command.Stderr == command.Stdout {
		s.files = append(s.files, s.files[1]) // one pipe keeps the order of the two
		return s, nil
	}
	return s, errors.Join(err, s.add(command.Stderr, s.collect))
}

// add gives the process its next descriptor. For a stream that is no file, serve takes one end of a
// pipe and returns the other.
func (s *streams) add(stream any, serve func(stream any, r, w *os.File) *os.File) (err error) {
	file, isFile := stream.(*os.File)
	if stream == nil {
		file, err = os.OpenFile(os.DevNull, os.O_RDWR, 0)
	} else if !isFile {
		r, w, err := os.Pipe()
		if err != nil {
			return err
		}
		file = serve(stream, r, w)
	}
	if !isFile {
		s.theirs = append(s.theirs, file)
	}
	s.files = append(s.files, file)
	return err
}

func (s *streams) feed(from any, r, w *os.File) *os.File {
	go func() {
		defer w.Close()
		_, _ = io.Copy(w, from.(io.Reader)) // a process need not read its input
	}()
	return r
}

func (s *streams) collect(to any, r, w *os.File) *os.File {
	s.outputs = append(s.outputs, r)
	s.copying.Go(func() {
		defer r.Close()
		_, _ = io.Copy(to.(io.Writer), r)
	})
	return w
}

func (s *streams) drain() {
	defer time.AfterFunc(lingering, func() { confine.CloseAll(s.outputs) }).Stop()
	s.copying.Wait()
}
