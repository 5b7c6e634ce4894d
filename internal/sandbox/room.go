package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"nbcheck/internal/sandbox/confine"
)

// RoomOptions says what one room gets beyond the sandbox's policy.
type RoomOptions struct {
	Name       string   // the document's path from the root, or the group's name: its folder under --keep
	Network    bool     // the whole network
	Services   []string // host:port
	Read       []string // paths that other rooms cannot read; the caller vouches for them
	WriteCache string   // a name given to Cache; only for a trusted step, which runs none of the project's code
}

// Room is one document's or group's private view of the machine.
type Room struct {
	box     *Sandbox
	options RoomOptions
	view    *confine.View
	cell    *confine.Cell
	slot    string    // its folder, if that is one of the slots
	opened  time.Time // by the file system's clock
	close   func() error
}

// Room makes a room.
func (s *Sandbox) Room(options RoomOptions) (*Room, error) {
	r := s.plan(options)
	// A warm process has no network and none of a room's own rights, and so cannot pass them on.
	r.view.Forkable = confine.Forks && (!s.confined() || !options.Network && len(options.Services)+len(options.Read) == 0 && options.WriteCache == "")
	if r.view.Forkable && s.setup.Backend == confine.Landlock {
		r.slot = s.slots.take()
		r.view.Dir, r.view.Forkable = cmp.Or(r.slot, r.view.Dir), r.slot != ""
		r.view.Reused = r.slot != "" && s.policy.Keep == ""
	}
	if options.WriteCache == "" { // a trusted step does not write the project, and its cache is keyed by the real paths
		r.view.Copy = s.copyIn(r.view)
	}
	return r.open()
}

// plan returns a room that is not open yet, and has no copy of the project.
func (s *Sandbox) plan(options RoomOptions) *Room {
	view := &confine.View{Network: options.Network}
	for _, address := range options.Services {
		view.Services = append(view.Services, lookUp(address))
	}
	for _, dir := range s.granted.write {
		view.Write = append(view.Write, resolve(dir, nil))
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	s.rooms++
	view.Dir = filepath.Join(s.setup.Scratch, strconv.Itoa(s.rooms))
	view.Read, view.Links, view.Hidden = slices.Clone(s.access.read), maps.Clone(s.access.links), slices.Clone(s.access.hidden)
	for _, path := range options.Read {
		if real := resolve(path, view.Links); !s.isOpen(real) {
			view.Read = append(view.Read, real)
		}
	}
	if options.WriteCache != "" {
		view.Write = append(view.Write, resolve(s.Cache(options.WriteCache), view.Links))
	}
	return &Room{box: s, options: options, view: view}
}

// copyIn returns the place for a view's copy of the project, or "" if the backend needs none.
func (s *Sandbox) copyIn(view *confine.View) string {
	if s.setup.Backend != confine.Landlock && s.setup.Backend != confine.Seatbelt {
		return ""
	}
	return filepath.Join(view.Outside(confine.Copied), filepath.Base(s.setup.Project))
}

func (r *Room) open() (*Room, error) {
	err := r.furnish()
	if err == nil {
		r.cell, err = r.box.driver.Open(r.view)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot make a room in the sandbox: %w", err), r.discard())
	}
	r.close = sync.OnceValue(func() error {
		r.cell.Close()
		return errors.Join(r.keep(), r.discard())
	})
	return r, nil
}

func (r *Room) discard() error {
	if r.slot != "" {
		return r.box.slots.release(r.view)
	}
	return confine.RemoveTree(r.view.Dir)
}

// lookUp finds the addresses at which a service answers. A name may have others, such as localhost's
// ::1, at which a room must be refused as any client is, so that it goes on to the next.
func lookUp(address string) confine.Service {
	host, _, _ := net.SplitHostPort(address)
	service := confine.Service{Host: host}
	if connection, err := net.DialTimeout("tcp", address, 5*time.Second); err == nil {
		connection.Close()
		answered := connection.RemoteAddr().(*net.TCPAddr).AddrPort()
		service.Addresses = []netip.AddrPort{netip.AddrPortFrom(answered.Addr().Unmap(), answered.Port())}
	}
	return service
}

// furnish makes the room's own folders.
func (r *Room) furnish() error {
	if err := os.MkdirAll(r.view.Outside(confine.Exchange), 0o700); err != nil {
		return err
	}
	info, err := os.Stat(r.view.Dir)
	if err != nil {
		return err
	}
	if r.opened = info.ModTime(); !r.box.confined() {
		return nil
	}
	home := r.view.Outside(confine.Home)
	return cmp.Or(os.MkdirAll(r.view.Outside(confine.Temp), 0o700), os.MkdirAll(home, 0o700), r.linkGranted(home), r.box.fonts.install(home))
}

// linkGranted puts what a trusted config opens in the user's home at the same place in the room's,
// where programs look for it.
func (r *Room) linkGranted(dir string) error {
	home, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer home.Close()
	var linked []string
	for _, path := range slices.Sorted(slices.Values(slices.Concat(r.box.granted.read, r.box.granted.write))) {
		name, inside := confine.Relative(r.box.home, path)
		if r.box.home == "" || !inside || name == "." || confine.Within(path, linked...) {
			continue
		}
		linked = append(linked, path)
		if err := cmp.Or(home.MkdirAll(filepath.Dir(name), 0o700), home.Symlink(path, name)); err != nil {
			return err
		}
	}
	return nil
}

// Close ends the room's processes and discards its files, once --keep has saved them.
func (r *Room) Close() error { return r.close() }

// Inside is the path at which confined code sees a file of the project.
func (r *Room) Inside(path string) string {
	for _, project := range []string{r.box.policy.Project, r.box.setup.Project} {
		if name, inside := confine.Relative(project, path); inside && r.view.Copy != "" {
			return filepath.Join(r.view.Copy, name)
		}
	}
	return path
}

// Outside turns the paths in a text that confined code wrote back into real ones.
func (r *Room) Outside(text string) string {
	if r.view.Copy == "" {
		return text
	}
	return strings.ReplaceAll(text, r.view.Copy, r.box.policy.Project)
}

// Folders returns the home and the temporary folder that code sees. An unconfined room has no home
// of its own.
func (r *Room) Folders() (home, temp string) {
	if !r.box.confined() {
		return "", os.TempDir()
	}
	return r.part(confine.Home), r.part(confine.Temp)
}

// Exchange is a folder with a short path that both nbcheck and confined code can write.
func (r *Room) Exchange() (outside, inside string) {
	return r.view.Outside(confine.Exchange), r.part(confine.Exchange)
}

func (r *Room) part(part confine.Part) string { return r.view.Inside(r.box.setup.Backend, part) }
