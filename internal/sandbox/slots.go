package sandbox

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"nbcheck/internal/sandbox/confine"
)

// slots are the folders of the rooms that can be forked into under Landlock. A fork can only lose
// rights, so a warm process starts with those of every room that it will serve. A right to the
// rooms' parent would let it swap a room's folder for a link, which nbcheck would then follow. So
// the folders are made beforehand, granted one by one, and emptied for reuse.
type slots struct {
	free     chan string
	writable []string
}

func (s *Sandbox) makeSlots() error {
	const spare = 4 // for the rooms that ask about interpreters and requirements
	s.slots = slots{free: make(chan string, s.policy.Workers+spare)}
	for i := range cap(s.slots.free) {
		view := confine.View{Dir: filepath.Join(s.setup.Scratch, "s"+strconv.Itoa(i))}
		view.Copy = s.copyIn(&view)
		for _, dir := range view.Writable() {
			if err := os.MkdirAll(dir, 0o700); err != nil {
				return err
			}
		}
		s.slots.writable = append(s.slots.writable, view.Writable()...)
		s.slots.free <- view.Dir
	}
	return nil
}

// take returns a slot, or "" if none is free.
func (s *slots) take() string {
	select {
	case dir := <-s.free:
		return dir
	default:
		return ""
	}
}

// release empties a slot, and frees it if nothing is left.
func (s *slots) release(dir string) error {
	err := s.empty(dir)
	if err == nil {
		s.free <- dir
	}
	return err
}

func (s *slots) empty(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if slices.ContainsFunc(s.writable, func(kept string) bool { return confine.Within(kept, path) }) {
			err = errors.Join(err, cmp.Or(os.Chmod(path, 0o700), s.empty(path)))
		} else {
			err = errors.Join(err, confine.RemoveTree(path))
		}
	}
	return err
}
