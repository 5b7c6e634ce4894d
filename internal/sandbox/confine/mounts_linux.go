package confine

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"nbcheck/internal/disk"
)

// makeWhiteouts makes the project's hidden files not exist in an overlay.
func (s *supervisor) makeWhiteouts() (err error) {
	for _, hidden := range s.Hidden {
		if _, substituted := s.Substitutes[hidden]; Within(hidden, s.Project) && !substituted {
			err = cmp.Or(err, s.makeMaskFolder(filepath.Dir(hidden)), os.NewSyscallError("making a whiteout", unix.Mknod(s.mask(hidden), unix.S_IFCHR, 0)))
		}
	}
	return err
}

// tree plans a workspace's file system, on an empty root.
type tree struct {
	script
	entries map[string]func(target string) // by path inside; run parents first
	made    map[string]bool
}

// mountScript builds all that a workspace sees, and then makes that its root.
func (s *supervisor) mountScript(view *View, mounts map[string]mount) (_ script, err error) {
	t := &tree{entries: map[string]func(string){}, made: map[string]bool{"/": true}}
	t.add("entering the scratch folder", unix.SYS_CHDIR, s.Scratch)
	t.mount("tmpfs", rootFolder, "tmpfs", 0, "mode=755")

	for path, m := range mounts {
		switch {
		case m.link != "":
			t.link(path, m.link)
		case m.writable:
			t.bind(m.source, path, 0)
		case m.upper == "" && !m.shared:
			t.bind(m.source, path, unix.MOUNT_ATTR_RDONLY|unix.MOUNT_ATTR_NODEV)
		default:
			err = cmp.Or(err, s.mountOverlay(t, view, path, m))
		}
	}
	t.hide(view, &s.Setup)
	t.devices(s.Limits)
	// Read-only, or root could change the kernel's settings.
	t.folder("/proc", func(target string) { t.mount("proc", target, "proc", unix.MS_RDONLY|unix.MS_NODEV|unix.MS_NOEXEC, "") })

	for _, path := range slices.Sorted(maps.Keys(t.entries)) {
		t.makeFolder(filepath.Dir(path))
		t.entries[path](rootFolder + path)
	}
	t.add("entering the new root", unix.SYS_CHDIR, rootFolder)
	t.add("pivot_root", unix.SYS_PIVOT_ROOT, ".", ".")
	t.add("detaching the old root", unix.SYS_UMOUNT2, ".", unix.MNT_DETACH)
	t.restrict("/", 0, unix.MOUNT_ATTR_RDONLY)
	return t.script, err
}

// mountOverlay names its folders from the scratch folder, through links, since a comma or a colon in a
// real path would end an option.
//
// A shared folder is an overlay without an upper folder. Even a read-only mount would let code connect to
// a Unix socket there, whereas in an overlay that file is another inode, at which nobody listens.
func (s *supervisor) mountOverlay(t *tree, view *View, path string, m mount) (err error) {
	layers := []string{m.source}
	if path == s.Project {
		layers = []string{s.mask(path), m.source}
	}
	own := filepath.Join(filepath.Base(view.Dir), "overlay"+strconv.Itoa(len(t.entries)))
	err = os.Mkdir(filepath.Join(s.Scratch, own), 0o700)
	for i, layer := range layers {
		layers[i] = own + "-" + strconv.Itoa(i)
		err = cmp.Or(err, os.Symlink(layer, filepath.Join(s.Scratch, layers[i])))
	}
	options := "userxattr,lowerdir=" + strings.Join(layers, ":")
	if upper, writable := disk.Within(s.Scratch, m.upper); writable {
		options += fmt.Sprintf(",upperdir=%s,workdir=%s,volatile", upper, own) // or unmounting would flush the whole disk
		err = cmp.Or(err, os.MkdirAll(m.upper, 0o755))
	} else { // it takes two layers, and neither may lie in the other
		t.mount("tmpfs", own, "tmpfs", 0, "")
		options += ":" + own
	}
	optional := slices.Contains(slices.Concat(view.Overlays, view.Sources), path) && !slices.Contains(view.Granted, path)
	t.folder(path, func(target string) {
		if optional { // it stays read-only where it cannot be a layer, as when it holds a mount
			t.mount(m.source, target, "", unix.MS_BIND|unix.MS_REC, "")
			t.restrict(target, unix.AT_RECURSIVE, unix.MOUNT_ATTR_RDONLY|unix.MOUNT_ATTR_NODEV)
			defer t.tolerate(unix.EINVAL)
		}
		t.mount("overlay", target, "overlay", unix.MS_NODEV, options)
	})
	return err
}

// hide covers what is hidden outside the project with something that cannot be opened. In a folder
// that can be written, Landlock could hide nothing, so nothing is covered there.
func (t *tree) hide(view *View, setup *Setup) {
	for _, path := range slices.Concat(setup.Hidden, view.Hidden) {
		info, err := os.Lstat(path)
		_, substituted := setup.Substitutes[path]
		switch {
		case err != nil || substituted || Within(path, setup.Project) || !Within(path, view.Read...) || Within(path, view.Write...):
		case info.IsDir():
			t.entries[path] = func(target string) { t.mount("tmpfs", target, "tmpfs", unix.MS_RDONLY, "mode=0") }
		default:
			t.bind(os.DevNull, path, unix.MOUNT_ATTR_RDONLY|unix.MOUNT_ATTR_NODEV)
		}
	}
}

func (t *tree) devices(limits Limits) {
	for _, device := range harmlessDevices {
		t.bind(device, device, unix.MOUNT_ATTR_RDONLY) // which protects the node, and lets data through
	}
	t.link("/dev/ptmx", "pts/ptmx")
	t.folder("/dev/pts", func(target string) { t.mount("devpts", target, "devpts", unix.MS_NOEXEC, "newinstance,ptmxmode=0666") })
	t.folder("/dev/shm", func(target string) {
		t.mount("tmpfs", target, "tmpfs", unix.MS_NODEV, fmt.Sprintf("size=%d", limits.Memory))
	})
}

func (t *tree) mount(source, target, kind string, flags int, options string) {
	t.add("mounting "+source+" at "+cmp.Or(strings.TrimPrefix(target, rootFolder), "/"), unix.SYS_MOUNT, source, target, kind, flags|unix.MS_NOSUID, options)
}

func (t *tree) restrict(target string, flags int, attributes uint64) {
	t.add("mount_setattr", unix.SYS_MOUNT_SETATTR, unix.AT_FDCWD, target, flags, raw(unix.MountAttr{Attr_set: attributes}), unix.MOUNT_ATTR_SIZE_VER0)
}

func (t *tree) makeFolder(path string) {
	if !t.made[path] {
		t.made[path] = true
		t.makeFolder(filepath.Dir(path))
		t.add("making "+path, unix.SYS_MKDIRAT, unix.AT_FDCWD, rootFolder+path, 0o755)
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

// bind shows a file or a folder at a path, if it exists and is no socket.
func (t *tree) bind(source, path string, attributes uint64) {
	info, err := os.Stat(source)
	if err != nil || info.Mode().Type() == fs.ModeSocket {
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
