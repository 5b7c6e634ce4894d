package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"nbcheck/internal/sandbox/confine"
)

// slots are the folders of the workspaces that can be forked into under Landlock. A fork can only lose
// rights, so a warm process starts with those of every workspace that it will serve. A right to the
// workspaces' parent would let it swap a workspace's folder for a link, which nbcheck would then follow. So
// the folders are made beforehand, granted one by one, and emptied for reuse.
type slots struct {
	writable []string

	mu   sync.Mutex
	free []string
}

func (s *Sandbox) makeSlots() error {
	const spare = 4 // for the workspaces that ask about interpreters and requirements
	for i := range s.policy.Workspaces + spare {
		view := confine.View{Dir: filepath.Join(s.setup.Scratch, "s"+strconv.Itoa(i))}
		for _, dir := range view.Writable() {
			if err := os.MkdirAll(dir, 0o700); err != nil {
				return err
			}
		}
		s.slots.writable, s.slots.free = append(s.slots.writable, view.Writable()...), append(s.slots.free, view.Dir)
	}
	return nil
}

// take returns a free slot, or "".
func (s *slots) take() (dir string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if last := len(s.free) - 1; last >= 0 {
		dir, s.free = s.free[last], s.free[:last]
	}
	return dir
}

// release empties a view's slot, and frees it if nothing is left.
func (s *slots) release(view *confine.View) (err error) {
	err = errors.Join(os.RemoveAll(view.Outside(confine.Refused)), os.RemoveAll(view.Outside(confine.Distorted)))
	for _, part := range confine.Folders() {
		err = errors.Join(err, confine.EmptyFolder(view.Outside(part)))
	}
	if err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.free = append(s.free, view.Dir)
	}
	return err
}
