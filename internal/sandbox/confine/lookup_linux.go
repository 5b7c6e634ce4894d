package confine

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"nbcheck/internal/lazy"
)

// lstat returns the zero value for a file that is missing.
func lstat(path string) (info unix.Stat_t) {
	_ = unix.Lstat(path, &info)
	return info
}

func kindOf(path string) uint32 { return lstat(path).Mode & unix.S_IFMT }

type knownFile struct {
	kind   uint32
	target string
}

// fixed describes a file that the workspace cannot change.
func (f *fileSystem) fixed(real string) knownFile {
	if known, found := f.known.Load(real); found {
		return known.(knownFile)
	}
	file := knownFile{kind: kindOf(real)}
	if file.kind == unix.S_IFLNK {
		file.target, _ = os.Readlink(real) // an empty target leads nowhere
	}
	if file.kind == unix.S_IFLNK || file.kind == unix.S_IFDIR {
		f.known.Store(real, file)
	}
	return file
}

func (f *fileSystem) root() *node {
	top := f.volumes["/"]
	return &node{volume: top, path: "/", real: top.source, kind: unix.S_IFDIR}
}

// child returns an entry of a folder. It does not follow a link.
func (f *fileSystem) child(parent *node, name string) *node {
	n := &node{parent: parent, volume: parent.volume, path: strings.TrimSuffix(parent.path, "/") + "/" + name}
	if mounted := f.volumes[n.path]; mounted != nil {
		n.volume = mounted
	} else {
		n.name = n.path[len(parent.path)-len(parent.name):]
	}
	switch v := n.volume; {
	case v.overlay != nil:
		v.overlay.find(f, n)
	case v.link != "":
		n.real, n.kind = n.path, unix.S_IFLNK
	case v.scaffold && n.name != "":
		n.real = v.source + "/" + name
	case v.scaffold:
		n.real, n.kind = v.source, unix.S_IFDIR
	case v.writable:
		n.real = n.source()
		n.kind = kindOf(n.real)
	default:
		n.real = n.source()
		n.kind = f.fixed(n.real).kind
	}
	return n
}

func (f *fileSystem) targetOf(link *node) string {
	if link.volume.link != "" {
		return link.volume.link
	}
	if link.volume.writable || link.inUpper {
		target, _ := os.Readlink(link.real) // an empty target leads nowhere
		return target
	}
	return f.fixed(link.real).target
}

// lookup is a thread's search for a file.
type lookup struct {
	thread int
	follow bool        // a link at the path's end
	passed func(*node) // is told of each file on the way that the result depends on
}

// find follows an absolute path. Its last name need not exist.
func (f *fileSystem) find(path string, how lookup) (*node, error) {
	const mostLinks = 40
	at, direct, followed := f.root(), true, 0
	for rest := strings.TrimLeft(path, "/"); rest != ""; rest = strings.TrimLeft(rest, "/") {
		if !at.isFolder() {
			if at.volume.scaffold { // what is hidden may exist, and only the whole path tells whether it is shown later
				at.path = filepath.Join(at.path, rest)
			}
			how.passed(at)
			if at.kind == 0 {
				return nil, unix.ENOENT
			}
			return nil, unix.ENOTDIR
		}
		name, after, slash := strings.Cut(rest, "/")
		target := ""
		switch {
		case at.path == "/proc" && name != "..":
			target = f.inProc(rest, how)
			if target == "" {
				return &node{parent: at, volume: at.volume, path: "/proc/" + rest, name: "/" + rest, real: "/proc/" + rest, kind: unix.S_IFIFO, direct: direct}, nil
			}
			after, slash, direct = "", false, false
		case name == ".":
		case name == "..":
			how.passed(at)
			direct = direct && (at.real == at.path || at.volume.scaffold)
			at = cmp.Or(at.parent, at)
		default:
			at = f.child(at, name)
			if at.kind == unix.S_IFLNK && (slash || how.follow) {
				how.passed(at)
				target, direct = f.targetOf(at), direct && at.real == at.path
				at = at.parent
			}
		}
		rest = after
		if target == "" {
			continue
		}
		followed++
		if followed > mostLinks {
			return nil, unix.ELOOP
		}
		rest = target
		if slash {
			rest += "/" + after
		}
		if filepath.IsAbs(target) {
			at = f.root()
		}
	}
	at.direct = direct && at.real == at.path
	return at, nil
}

// procLink matches the links in /proc that lead to a process's files, and what follows them.
var procLink = lazy.Regexp(`^(self|thread-self|\d+)/+((?:task/\d+/)?(?:cwd|root|exe|fd/+\d+))(/.*)?$`)

// inProc returns the path that a name in /proc leads to, or "" if the kernel is to look it up.
func (f *fileSystem) inProc(name string, how lookup) string {
	link, rest := procLinkOf(name, how.thread)
	if link == "" || rest == "" && !how.follow {
		return ""
	}
	real, _ := os.Readlink(link)
	if !filepath.IsAbs(real) || strings.HasSuffix(real, " (deleted)") { // a pipe, or a file that has no name
		return ""
	}
	return f.visible(real) + rest
}

// procLinkOf returns the supervisor's path to the link that a name in /proc starts with, or "".
func procLinkOf(name string, thread int) (link, rest string) {
	parts := procLink().FindStringSubmatch(name)
	if parts == nil {
		return "", ""
	}
	if pid, err := strconv.Atoi(parts[1]); err == nil {
		thread = pid
	}
	return procPath(thread, parts[2]), parts[3]
}
