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

	"nbcheck/internal/disk"
	"nbcheck/internal/sandbox/confine"
)

// WorkspaceOptions says what one workspace gets beyond the sandbox's policy.
type WorkspaceOptions struct {
	Name       string   // the document's path from the root, or the group's name: its folder under --keep
	Network    bool     // the whole network
	Services   []string // host:port
	Installs   bool     // it can write the environment, privately
	Named      []string // the files and folders that its code names; it gets its own copy of the small ones at the start
	Maps       bool     // its code may map a file for reading
	Traces     bool     // its code may trace or debug a process, which is possible only if its inputs are not recorded
	Read       []string // paths that other workspaces cannot read; the caller vouches for them
	WriteCache string   // a name given to Cache; only for a trusted step, which runs none of the project's code
}

// Workspace is one document's or group's private view of the machine.
type Workspace struct {
	box     *Sandbox
	options WorkspaceOptions
	view    *confine.View
	handle  *confine.Workspace
	slot    string    // its folder, if that is one of the slots
	opened  time.Time // by the file system's clock
	close   func() error

	mu        sync.Mutex
	processes []*Process
}

// Workspace makes a workspace.
func (s *Sandbox) Workspace(options WorkspaceOptions) (*Workspace, error) {
	w := s.plan(options)
	// A warm process has no network and none of a workspace's own rights, and so cannot pass them on.
	w.view.Forkable = confine.Forks && (!s.confined() || !options.Network && len(options.Services)+len(options.Read) == 0 && options.WriteCache == "")
	if options.Traces && s.setup.Record && s.setup.Backend == confine.Namespaces {
		w.view.Unrecorded, w.view.Forkable = true, false
	}
	if w.view.Forkable && s.setup.Backend == confine.Landlock {
		w.slot = s.slots.take()
		w.view.Dir, w.view.Forkable = cmp.Or(w.slot, w.view.Dir), w.slot != ""
	}
	if options.WriteCache == "" { // a trusted step's cache is keyed by the real paths
		w.view.Copy = s.copyIn(w.view)
	}
	w.view = s.idle.take(w.view)
	return w.open()
}

// plan returns a workspace that is not open yet, and has no copy of the project.
func (s *Sandbox) plan(options WorkspaceOptions) *Workspace {
	view := &confine.View{Network: options.Network}
	const mostNamed = 256 // more than a workspace would copy
	for _, path := range options.Named[:min(len(options.Named), mostNamed)] {
		if real := resolve(path, nil); confine.Within(filepath.Dir(real), s.setup.Project) {
			view.Named = append(view.Named, real)
		}
	}
	if options.WriteCache == "" {
		view.Home = s.lastingHome
	}
	for _, address := range options.Services {
		view.Services = append(view.Services, lookUp(address))
	}
	for _, dir := range s.granted.write {
		view.Write = append(view.Write, resolve(dir, nil))
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	s.workspaces++
	view.Dir = filepath.Join(s.setup.Scratch, strconv.Itoa(s.workspaces))
	view.Read, view.Links, view.Hidden = slices.Clone(s.access.read), maps.Clone(s.access.links), slices.Clone(s.access.hidden)
	view.Granted, view.Sources = s.granted.real(), outermost(s.access.sources)
	overlays := s.access.overlays
	if options.Installs {
		overlays = slices.Concat(overlays, s.access.installable)
	}
	view.Overlays = slices.DeleteFunc(outermost(overlays), func(dir string) bool {
		return confine.Within(dir, s.setup.Project) || confine.Within(dir, view.Write...)
	})
	for _, path := range options.Read {
		if real := resolve(path, view.Links); !s.isOpen(real) {
			view.Read = append(view.Read, real)
		}
	}
	if options.WriteCache != "" {
		view.Write = append(view.Write, resolve(s.Cache(options.WriteCache), view.Links))
	}
	return &Workspace{box: s, options: options, view: view}
}

// copyIn returns the place for a view's copy of the project, or "" if the backend needs none.
func (s *Sandbox) copyIn(view *confine.View) string {
	if s.setup.Backend != confine.Seatbelt {
		return ""
	}
	return filepath.Join(view.Outside(confine.Copied), filepath.Base(s.setup.Project))
}

func (w *Workspace) open() (*Workspace, error) {
	err := w.makeFolders()
	if err == nil {
		w.handle, err = w.box.driver.Open(w.view)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot make a workspace in the sandbox: %w", err), w.discard())
	}
	w.close = sync.OnceValue(func() error {
		if w.handle.Close() { // so nothing was written in the project
			w.box.idle.add(w.view)
			return nil
		}
		return errors.Join(w.keep(), w.discard())
	})
	return w, nil
}

func (w *Workspace) discard() error {
	if w.slot != "" {
		return w.box.slots.release(w.view)
	}
	return confine.RemoveTree(w.view.Dir)
}

// lookUp finds the addresses at which a service answers. A name may have others, such as localhost's
// ::1, at which a workspace must be refused as any client is, so that it goes on to the next.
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

// makeFolders makes the workspace's own folders.
func (w *Workspace) makeFolders() error {
	if err := os.MkdirAll(w.view.Outside(confine.Exchange), 0o700); err != nil {
		return err
	}
	info, err := os.Stat(w.view.Dir)
	if err != nil {
		return err
	}
	w.opened = info.ModTime()
	if !w.box.confined() {
		return nil
	}
	for _, part := range confine.Folders() {
		err = cmp.Or(err, os.MkdirAll(w.view.Outside(part), 0o755))
	}
	// Some programs check /tmp's usual mode. The scratch folder above it keeps other users out.
	for _, part := range []confine.Part{confine.Temp, confine.VarTemp} {
		err = cmp.Or(err, os.Chmod(w.view.Outside(part), os.ModeSticky|0o777))
	}
	return cmp.Or(err, w.fillHome())
}

// Close ends the workspace's processes and discards its files, once --keep has saved them.
func (w *Workspace) Close() error { return w.close() }

// Inside is the path at which confined code sees a file of the project.
func (w *Workspace) Inside(path string) string {
	for _, project := range []string{w.box.policy.Project, w.box.setup.Project} {
		if name, inside := disk.Within(project, path); inside && w.view.Copy != "" {
			return filepath.Join(w.view.Copy, name)
		}
	}
	return path
}

// Outside turns the paths in a text that confined code wrote back into real ones.
func (w *Workspace) Outside(text string) string {
	if w.view.Copy == "" {
		return text
	}
	return strings.ReplaceAll(text, w.view.Copy, w.box.policy.Project)
}

// Folders returns the home and the temporary folder that code sees. An unconfined workspace has no home
// of its own.
func (w *Workspace) Folders() (home, temp string) {
	if !w.box.confined() {
		return "", os.TempDir()
	}
	return w.part(confine.Home), w.part(confine.Temp)
}

// Exchange is a folder with a short path that both nbcheck and confined code can write.
func (w *Workspace) Exchange() (outside, inside string) {
	return w.view.Outside(confine.Exchange), w.part(confine.Exchange)
}

// RenamesEverything is false where the kernel refuses to rename a folder of the checkout, or between it and /tmp.
func (w *Workspace) RenamesEverything() bool { return w.box.setup.Backend != confine.Namespaces }

func (w *Workspace) part(part confine.Part) string { return w.view.Inside(w.box.setup.Backend, part) }
