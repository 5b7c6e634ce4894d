package confine

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"nbcheck/internal/disk"
)

// fileSystem finds the real file for a path, as the kernel would if a workspace's mounts were real.
type fileSystem struct {
	volumes          map[string]*volume // by path, with the folders above them
	aliases          [][2]string        // a real folder, and the path at which it is seen
	view             *View
	scratch, project string
	mounted          bool      // the kernel shows the overlays
	known            *sync.Map // the folders and links that no workspace can change, by real path

	mu        sync.Mutex          // held during a call on files
	opened    map[string]bool     // the overlays' lower files that have been opened for reading
	copies    map[string]*os.File // the upper files that replaced those, by the lower file's path
	replaced  []node              // as they were before the present call copied them
	watched   map[string]bool     // the folders, by path
	allowance allowance           // what is left of it
	closers   []io.Closer
}

// volume is a mount in use.
type volume struct {
	mount
	overlay  *overlay // nil unless it has an upper folder
	scaffold bool     // a folder that exists only to hold mounts
	input    bool     // what is read here is recorded
}

// node is a file, or the place for one.
type node struct {
	parent *node
	volume *volume
	path   string // as the workspace sees it
	name   string // within the volume; "" for its top, and otherwise starting with a slash
	real   string
	kind   uint32 // the S_IFMT bits of its mode, or 0 if it does not exist

	// In an overlay, real is the upper file, or else the lower one. For a folder that is both, it
	// is the lower one, so that the folder keeps its inode while code changes it.
	lower   string // "" if there is none
	inUpper bool

	direct bool // the kernel finds this very file by the path as it was written
}

func (n *node) isFolder() bool { return n.kind == unix.S_IFDIR }

// isInProc reports whether only the kernel knows what a node is.
func (n *node) isInProc() bool { return n.volume.source == "/proc" && n.name != "" }

// source is the file outside the sandbox that a node stands for, whatever the workspace has done to it.
func (n *node) source() string { return n.volume.source + n.name }

func (s *supervisor) newFileSystem(c *workspace, mounts map[string]mount) (*fileSystem, error) {
	f := &fileSystem{
		volumes: map[string]*volume{}, view: c.View, scratch: s.Scratch, project: s.Project, mounted: s.Backend == Namespaces, known: &s.known,
		opened: map[string]bool{}, copies: map[string]*os.File{}, watched: map[string]bool{}, allowance: earlyAllowance,
	}
	c.onClose(f.close)
	root := filepath.Join(s.Scratch, rootFolder)
	f.volumes["/"] = &volume{mount: mount{source: root}, scaffold: true}
	paths := slices.Sorted(maps.Keys(mounts))
	for _, path := range paths {
		m := mounts[path]
		v := &volume{mount: m, input: !Within(m.source, s.Scratch, "/proc", "/sys") && filepath.Dir(path) != "/dev"}
		if m.link != "" {
			v.source = path
		}
		if m.upper != "" {
			var err error
			if v.overlay, err = s.newOverlay(c.View, m); err != nil {
				return nil, err
			}
			f.closers, f.aliases = append(f.closers, v.overlay.root), append(f.aliases, [2]string{m.upper, path})
		}
		if v.source != path {
			f.aliases = append(f.aliases, [2]string{v.source, path})
		}
		f.addScaffold(filepath.Dir(path), paths, root)
		f.volumes[path] = v
	}
	f.aliases = append(f.aliases, [2]string{root, "/"}, [2]string{s.mask("/"), "/"})
	f.copyNamed(c.Named)
	return f, nil
}

func (f *fileSystem) addScaffold(folder string, mounts []string, root string) {
	if f.volumes[folder] == nil && !Within(folder, mounts...) {
		f.volumes[folder] = &volume{mount: mount{source: root + folder}, scaffold: true}
		f.addScaffold(filepath.Dir(folder), mounts, root)
	}
}

// makeMountPoints lets the folders that hold mounts be listed, and those in /tmp be entered.
func (f *fileSystem) makeMountPoints() (err error) {
	for path, v := range f.volumes {
		above := filepath.Dir(path)
		for f.volumes[above] == nil {
			above = filepath.Dir(above)
		}
		holder := f.volumes[above]
		point := filepath.Join(holder.source, strings.TrimPrefix(path, above))
		if v.scaffold || !Within(holder.source, f.scratch) {
			continue
		}
		if holder.scaffold { // which all workspaces share
			if _, made := f.known.Load(point); made {
				continue
			}
			defer f.known.Store(point, knownFile{kind: unix.S_IFDIR})
			holder = f.volumes["/"]
		}
		err = cmp.Or(err, makeMountPoint(holder.source, point[len(holder.source)+1:], v))
	}
	return err
}

func makeMountPoint(folder, name string, v *volume) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	err = root.MkdirAll(filepath.Dir(name), 0o755)
	switch {
	case err != nil:
	case v.link != "":
		err = root.Symlink(v.link, name)
	case kindOf(v.source) == unix.S_IFDIR:
		err = root.Mkdir(name, 0o755)
	default:
		err = root.WriteFile(name, nil, 0o644)
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

func (f *fileSystem) close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, closer := range f.closers {
		closer.Close()
	}
}

// visible returns the path at which the workspace sees a real file.
func (f *fileSystem) visible(real string) string {
	for _, alias := range f.aliases {
		if name, inside := disk.Within(alias[0], real); inside {
			return filepath.Join(alias[1], name)
		}
	}
	return real
}
