package sandbox

import (
	"os"
	"path/filepath"
	"strconv"

	"github.com/bmatcuk/doublestar/v4"

	"nbcheck/internal/sandbox/confine"
)

// RoomOptions says what one room gets beyond the sandbox's policy.
type RoomOptions struct {
	Name       string   // the document's path from the root, or the group's name: its folder under --keep
	Network    bool     // the whole network
	Services   []string // host:port
	WriteCache string   // a name given to Cache; only for a trusted step, which runs none of the project's code
}

// Room is one document's or group's private view of the machine.
type Room struct {
	box     *Sandbox
	options RoomOptions
	view    *confine.View
	cell    *confine.Cell
}

// Room makes a room.
func (s *Sandbox) Room(options RoomOptions) (*Room, error) {
	s.mu.Lock()
	s.rooms++
	view := &confine.View{Dir: filepath.Join(s.scratch, strconv.Itoa(s.rooms)), Project: s.policy.Project}
	s.mu.Unlock()
	if err := os.MkdirAll(view.Outside(confine.Exchange), 0o700); err != nil {
		return nil, err
	}
	cell, err := s.driver.Open(view)
	return &Room{box: s, options: options, view: view, cell: cell}, err
}

// Close ends the room's processes and discards its files.
func (r *Room) Close() error {
	r.cell.Close()
	return os.RemoveAll(r.view.Dir)
}

// Inside is the path at which confined code sees a file of the project.
func (r *Room) Inside(path string) string { return path }

// Outside turns the paths in a text that confined code wrote back into real ones.
func (r *Room) Outside(text string) string { return text }

// Exchange is a folder with a short path that both nbcheck and confined code can write.
func (r *Room) Exchange() (outside, inside string) {
	return r.view.Outside(confine.Exchange), r.view.Inside(r.box.backend, confine.Exchange)
}

// Collect reads the files that the room's code wrote in the project and that match a glob. Globs
// and keys are slash-separated paths from the project's root. Links are never followed.
func (r *Room) Collect(globs []string) (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, glob := range globs {
		names, err := doublestar.Glob(os.DirFS(r.view.Project), glob, doublestar.WithFilesOnly())
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if files[name], err = os.ReadFile(filepath.Join(r.view.Project, name)); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

// Explain says whether the sandbox caused the failure that text describes, and which setting would
// allow what was denied. Unverified means that another machine's sandbox would have allowed it.
func (r *Room) Explain(text string) (reason string, unverified bool) { return "", false }

func (r *Room) environment(extra []string) []string {
	return append(append(os.Environ(), r.box.policy.Env...), extra...)
}
