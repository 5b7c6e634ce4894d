package sandbox

import (
	"errors"
	"io"
	"os"
	"sync"
	"time"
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
	drained sync.Once
}

func connect(command Command) (*streams, error) {
	s := &streams{}
	err := errors.Join(s.input(command.Stdin), s.output(command.Stdout))
	if err == nil && command.Stderr == command.Stdout {
		s.files = append(s.files, s.files[1]) // one pipe keeps the order of the two
		return s, nil
	}
	return s, errors.Join(err, s.output(command.Stderr))
}

func (s *streams) input(from io.Reader) error {
	if direct, err := s.direct(from); direct {
		return err
	}
	r, w, err := os.Pipe()
	if err != nil {
		return err
	}
	s.give(r)
	go func() {
		defer w.Close()
		_, _ = io.Copy(w, from) // a process need not read its input
	}()
	return nil
}

func (s *streams) output(to io.Writer) error {
	if direct, err := s.direct(to); direct {
		return err
	}
	r, w, err := os.Pipe()
	if err != nil {
		return err
	}
	s.give(w)
	s.outputs = append(s.outputs, r)
	s.copying.Go(func() {
		defer r.Close()
		_, _ = io.Copy(to, r)
	})
	return nil
}

// direct deals with a stream that needs no pipe.
func (s *streams) direct(stream any) (bool, error) {
	switch stream := stream.(type) {
	case nil:
		null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
		s.give(null)
		return true, err
	case *os.File:
		s.files = append(s.files, stream)
		return true, nil
	}
	return false, nil
}

func (s *streams) give(file *os.File) {
	s.files, s.theirs = append(s.files, file), append(s.theirs, file)
}

func (s *streams) handedOver() {
	for _, file := range s.theirs {
		file.Close()
	}
}

func (s *streams) drain() {
	s.drained.Do(func() {
		giveUp := time.AfterFunc(lingering, func() {
			for _, file := range s.outputs {
				file.Close()
			}
		})
		defer giveUp.Stop()
		s.copying.Wait()
	})
}
