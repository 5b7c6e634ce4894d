package confine

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"nbcheck/internal/disk"
)

// Names in the scratch folder. Mount options use them as relative paths, since a comma or a colon
// in a real path would end the option.
const (
	newRoot      = "root"
	projectLayer = "project" // a link to the project
	maskLayer    = "mask"    // whiteouts, which make the project's hidden files not exist
)

func (s *supervisor) prepareLayers() error {
	mask := filepath.Join(s.Scratch, maskLayer)
	err := cmp.Or(os.Mkdir(filepath.Join(s.Scratch, newRoot), 0o700), os.Mkdir(mask, 0o700), os.Symlink(s.Project, filepath.Join(s.Scratch, projectLayer)))
	for _, hidden := range s.Hidden {
		if name, inside := disk.Within(s.Project, hidden); inside && err == nil {
			err = cmp.Or(mirrorFolders(s.Project, mask, filepath.Dir(name)),
				os.NewSyscallError("making a whiteout", unix.Mknod(filepath.Join(mask, name), unix.S_IFCHR, 0)))
		}
	}
	return err
}

// mirrorFolders makes a folder and its parents in a layer. An overlay shows the topmost one's mode.
func mirrorFolders(from, to, name string) error {
	if _, err := os.Lstat(filepath.Join(to, name)); err == nil {
		return nil
	}
	info, err := os.Stat(filepath.Join(from, name))
	if err != nil {
		return err
	}
	return cmp.Or(mirrorFolders(from, to, filepath.Dir(name)), os.Mkdir(filepath.Join(to, name), info.Mode().Perm()|0o700))
}

// tree plans a workspace's file system, on an empty root.
type tree struct {
	script
	entries map[string]func(target string) // by path inside; run parents first
	made    map[string]bool
}

// mountScript builds all that a workspace sees, and then makes that its root.
func (s *supervisor) mountScript(view *View) (script, error) {
	t := &tree{entries: map[string]func(string){}, made: map[string]bool{"/": true}}
	t.add("entering the scratch folder", unix.SYS_CHDIR, s.Scratch)
	t.mount("tmpfs", newRoot, "tmpfs", 0, "mode=755")

	t.expose(view, s.Project)
	t.hide(view, s.Hidden, s.Project)
	t.devices(s.Limits)
	// Read-only, or root could change the kernel's settings.
	t.folder("/proc", func(target string) { t.mount("proc", target, "proc", unix.MS_RDONLY|unix.MS_NODEV|unix.MS_NOEXEC, "") })
	for _, part := range []Part{Home, Temp, Exchange} {
		t.bind(view.Outside(part), view.Inside(Namespaces, part), 0)
	}
	own, _ := disk.Within(s.Scratch, view.Dir)
	t.folder(s.Project, func(target string) {
		// Without volatile, unmounting would flush the whole disk.
		t.mount("overlay", target, "overlay", unix.MS_NODEV, fmt.Sprintf("lowerdir=%s:%s,upperdir=%s/%s,workdir=%[3]s/work,userxattr,volatile",
			maskLayer, projectLayer, own, Written))
	})
	hosts, err := writeHosts(view)
	if hosts != "" {
		t.bind(hosts, "/etc/hosts", unix.MOUNT_ATTR_RDONLY)
	}

	for _, path := range slices.Sorted(maps.Keys(t.entries)) {
		t.makeFolder(filepath.Dir(path))
		t.entries[path](newRoot + path)
	}
	t.add("entering the new root", unix.SYS_CHDIR, newRoot)
	t.add("pivot_root", unix.SYS_PIVOT_ROOT, ".", ".")
	t.add("detaching the old root", unix.SYS_UMOUNT2, ".", unix.MNT_DETACH)
	t.restrict("/", 0, unix.MOUNT_ATTR_RDONLY)
	return t.script, cmp.Or(err, os.Mkdir(view.Outside(Written), 0o755), os.Mkdir(filepath.Join(view.Dir, "work"), 0o700))
}

// expose mounts what the view may read and write, with the links that lead there.
func (t *tree) expose(view *View, project string) {
	for link, target := range view.Links {
		if !Within(link, project) && !Within(link, view.Read...) && !Within(link, view.Write...) {
			t.link(link, target)
		}
	}
	for _, path := range view.Read {
		t.bind(path, path, unix.MOUNT_ATTR_RDONLY|unix.MOUNT_ATTR_NODEV)
	}
	for _, path := range view.Write {
		t.bind(path, path, 0)
	}
}

// hide covers what is hidden outside the project with something that cannot be opened.
func (t *tree) hide(view *View, hidden []string, project string) {
	for _, path := range slices.Concat(hidden, view.Hidden) {
		info, err := os.Lstat(path)
		switch {
		case err != nil || Within(path, project) || !Within(path, view.Read...) || Within(path, view.Write...):
		case info.IsDir():
			t.entries[path] = func(target string) { t.mount("tmpfs", target, "tmpfs", unix.MS_RDONLY, "mode=0") }
		default:
			t.bind(os.DevNull, path, unix.MOUNT_ATTR_RDONLY|unix.MOUNT_ATTR_NODEV)
		}
	}
}

func (t *tree) devices(limits Limits) {
	for _, device := range harmlessDevices() {
		t.bind(device, device, unix.MOUNT_ATTR_RDONLY) // which protects the node, and lets data through
	}
	for link, target := range map[string]string{
		"fd": "/proc/self/fd", "stdin": "fd/0", "stdout": "fd/1", "stderr": "fd/2", "ptmx": "pts/ptmx",
	} {
		t.link("/dev/"+link, target)
	}
	t.folder("/dev/pts", func(target string) { t.mount("devpts", target, "devpts", unix.MS_NOEXEC, "newinstance,ptmxmode=0666") })
	t.folder("/dev/shm", func(target string) {
		t.mount("tmpfs", target, "tmpfs", unix.MS_NODEV, fmt.Sprintf("size=%d", limits.Memory))
	})
}

// harmlessDevices can be read and written. A workspace's /dev/tty is never the user's terminal.
func harmlessDevices() []string {
	return strings.Fields("/dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty")
}

func (t *tree) mount(source, target, kind string, flags int, options string) {
	t.add("mounting "+source+" at "+cmp.Or(strings.TrimPrefix(target, newRoot), "/"), unix.SYS_MOUNT, source, target, kind, flags|unix.MS_NOSUID, options)
}

func (t *tree) restrict(target string, flags int, attributes uint64) {
	t.add("mount_setattr", unix.SYS_MOUNT_SETATTR, unix.AT_FDCWD, target, flags, raw(unix.MountAttr{Attr_set: attributes}), unix.MOUNT_ATTR_SIZE_VER0)
}

func (t *tree) makeFolder(path string) {
	if !t.made[path] {
		t.made[path] = true
		t.makeFolder(filepath.Dir(path))
		t.add("making "+path, unix.SYS_MKDIRAT, unix.AT_FDCWD, newRoot+path, 0o755)
		t.tolerate(unix.EEXIST)
	}
}

func (t *tree) folder(path string, mount func(target string)) {
	t.entries[path] = func(target string) {
		t.makeFolder(path)
		mount(target)
	}
}

func (t *tree) link(path, to string) {
	t.entries[path] = func(target string) {
		t.add("linking "+path, unix.SYS_SYMLINKAT, to, unix.AT_FDCWD, target)
		t.tolerate(unix.EEXIST)
	}
}

// bind shows a file or a folder at a path, if it exists.
func (t *tree) bind(source, path string, attributes uint64) {
	info, err := os.Stat(source)
	if err != nil {
		return
	}
	t.entries[path] = func(target string) {
		if info.IsDir() {
			t.makeFolder(path)
		} else {
			t.add("making "+path, unix.SYS_MKNODAT, unix.AT_FDCWD, target, unix.S_IFREG|0o644, 0)
			t.tolerate(unix.EEXIST)
		}
		t.mount(source, target, "", unix.MS_BIND|unix.MS_REC, "")
		if attributes != 0 {
			t.restrict(target, unix.AT_RECURSIVE, attributes)
		}
	}
}
