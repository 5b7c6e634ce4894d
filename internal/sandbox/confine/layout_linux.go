package confine

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Names in the scratch folder.
const (
	rootFolder   = "root"    // the folders above the mounts
	maskFolder   = "mask"    // the Substitutes, and whiteouts for what is hidden in the project, each at its full path
	socketFolder = "sockets" // where traced processes' Unix sockets are bound
)

// mount is what a workspace sees at a path. Both Linux backends show the same ones: one has the kernel
// mount them, and the other looks them up as it rewrites paths.
type mount struct {
	source   string
	writable bool
	shared   bool   // other programs may have Unix sockets in it
	upper    string // where an overlay's changes go
	link     string // the target of a symbolic link, which has no source
}

func (s *supervisor) mounts(view *View) (map[string]mount, error) {
	mounts := map[string]mount{"/dev/fd": {link: "/proc/self/fd"}}
	for number, name := range []string{"stdin", "stdout", "stderr"} {
		mounts["/dev/"+name] = mount{link: "/proc/self/fd/" + strconv.Itoa(number)}
	}
	for link, target := range view.Links {
		if !Within(link, s.Project) && !Within(link, view.Read...) && !Within(link, view.Write...) {
			mounts[link] = mount{link: target}
		}
	}
	for _, path := range view.Read {
		mounts[path] = mount{source: path}
	}
	covered := slices.Concat([]string{s.Project}, view.Overlays, view.Write, s.Hidden, view.Hidden)
	for _, path := range slices.Concat(view.Granted, view.Sources) {
		if kindOf(path) == unix.S_IFDIR && !Within(path, covered...) {
			mounts[path] = mount{source: path, shared: true}
		}
	}
	for i, path := range view.Overlays {
		mounts[path] = mount{source: path, upper: filepath.Join(view.Outside(Layers), strconv.Itoa(i))}
	}
	for _, path := range view.Write {
		mounts[path] = mount{source: path, writable: true}
	}
	for path := range s.Substitutes {
		if !Within(path, s.Project) {
			mounts[path] = mount{source: s.mask(path)}
		}
	}
	for _, part := range []Part{Home, Temp, VarTemp, Exchange} {
		path := view.Inside(s.Backend, part)
		if _, granted := mounts[path]; !granted || part != VarTemp {
			mounts[path] = mount{source: view.Outside(part), writable: true}
		}
	}
	mounts[s.Project] = mount{source: s.Project, upper: view.Outside(Written)} // even if it is /tmp
	switch home := view.Inside(s.Backend, Home); {
	case view.Home != "" && view.Network:
		mounts[home] = mount{source: view.Home, writable: true}
	case view.Home != "":
		mounts[home] = mount{source: view.Home, upper: view.Outside(Home)}
	}
	hosts, err := s.writeHosts(view)
	if hosts != "" {
		mounts["/etc/hosts"] = mount{source: hosts}
	}
	return mounts, err
}

// harmlessDevices can be read and written. A workspace's /dev/tty is never the user's terminal.
var harmlessDevices = strings.Fields("/dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty")

func (s *supervisor) mask(path string) string { return filepath.Join(s.Scratch, maskFolder, path) }

// prepareFolders makes what all workspaces share.
func (s *supervisor) prepareFolders() (err error) {
	for _, name := range []string{rootFolder, maskFolder, socketFolder, inputFolder} {
		err = cmp.Or(err, os.Mkdir(filepath.Join(s.Scratch, name), 0o755))
	}
	err = cmp.Or(err, s.makeMaskFolder(s.Project))
	for path, content := range s.Substitutes {
		err = cmp.Or(err, s.makeMaskFolder(filepath.Dir(path)), os.WriteFile(s.mask(path), []byte(content), 0o644))
	}
	return err
}

// makeMaskFolder gives the folder and its parents their real modes, since an overlay shows the topmost one's.
func (s *supervisor) makeMaskFolder(path string) error {
	if _, err := os.Lstat(s.mask(path)); err == nil {
		return nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	return cmp.Or(s.makeMaskFolder(filepath.Dir(path)), os.Mkdir(s.mask(path), info.Mode().Perm()|0o700))
}
