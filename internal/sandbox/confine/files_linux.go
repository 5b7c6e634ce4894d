package confine

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// operand is a path that a call names, and the file to which it leads.
type operand struct {
	*node
	arg     pathArg
	written string // "" for a descriptor alone
}

func (c *call) files() *fileSystem { return c.task.workspace.files }

// onFiles records a call on files and, under Landlock, leads it to the workspace's own.
func (c *call) onFiles(shape pathCall) (int, error) {
	f, flags := c.files(), shape.implied
	if shape.flags != 0 {
		flags = c.integer(shape.flags)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	defer c.followReplaced()
	file, err := c.operand(shape.path, shape.follows(flags))
	if c.heedHint(file.written) {
		return 0, nil
	}
	if err == nil && file.isInProc() { // where the affinity can be read too
		c.pin.release()
	}
	var to operand
	if err == nil && shape.action != namesFolder {
		c.record(file.node, shape.use(flags))
	}
	if err == nil && (shape.action == renames || shape.action == links && (file.kind != 0 || file.written == "")) {
		if to, err = c.operand(shape.to, false); err == nil {
			c.record(to.node, Listed) // a folder there must be empty
		}
	}
	if err == nil && shape.action == renames {
		c.recordAll(file.node)
		if flags&unix.RENAME_EXCHANGE != 0 {
			c.recordAll(to.node)
		}
	}
	var script []interpreter
	if err == nil && shape.action == executes {
		script, err = c.interpreters(file.node)
	}
	switch {
	case c.Backend != Landlock:
		return 0, errProceed
	case err != nil && file.written == "" && shape.action < truncates: // the kernel judges a descriptor that has no path
		return 0, errProceed
	case shape.action >= truncates:
		return 0, c.setMetadata(shape, file, err)
	case err != nil:
		return 0, err
	case file.written == "" && shape.action != lists && shape.action != namesFolder && shape.action != links:
		return 0, errProceed
	}

	switch shape.action {
	case opens:
		return c.open(file, flags)
	case watches:
		return 0, c.watch(file)
	case describes:
		return 0, c.describe(file, c.args[shape.value])
	case checksAccess:
		return 0, c.checkAccess(file, shape.value)
	case readsLink:
		return c.readLink(file, shape.value)
	case lists:
		c.list(file.node)
		return 0, errProceed
	case namesFolder:
		return c.nameFolder(file.node)
	case executes:
		return 0, c.execute(file, shape.value, script)
	case creates:
		return 0, c.create(file)
	case removes:
		return 0, c.remove(file, flags&unix.AT_REMOVEDIR != 0)
	case renames:
		return 0, c.rename(file, to, flags)
	case links:
		return 0, c.link(file, to)
	}
	return 0, c.passExisting(file)
}

func (c *call) operand(arg pathArg, follow bool) (o operand, err error) {
	const longest = 64 << 10 // for a pattern of names; the kernel refuses a path of more than 4 KiB
	o.arg = arg
	if arg.name != none && c.args[arg.name] != 0 {
		if o.written, err = c.readText(c.args[arg.name], longest); err != nil {
			return o, err
		}
	}
	if len(o.written) >= unix.PathMax {
		return o, unix.ENAMETOOLONG
	}
	folder := unix.AT_FDCWD
	if arg.folder != none {
		folder = c.integer(arg.folder)
	}
	o.node, err = c.find(folder, o.written, follow && o.written != "")
	return o, err
}

// find looks a path up from one of the thread's folders.
func (c *call) find(folder int, path string, follow bool) (*node, error) {
	f, direct := c.files(), true
	if name, inside := strings.CutPrefix(path, f.scratch+"/"); inside { // as /proc/self/maps gives it
		path, direct = f.visible(f.scratch+"/"+name), false
	} else if !filepath.IsAbs(path) {
		real, err := os.Readlink(descriptorLink(c.thread.id, folder))
		if err != nil {
			return nil, unix.EBADF
		}
		if !filepath.IsAbs(real) {
			return nil, unix.ENOTDIR
		}
		start := f.visible(real)
		path, direct = start+"/"+path, start == real
		if path == start+"/" {
			path = start
		}
	}
	n, err := f.find(path, lookup{thread: c.thread.id, follow: follow, passed: func(n *node) { c.inputs.add(n, Examined) }})
	if err == nil {
		n.direct = n.direct && direct
	}
	return n, err
}

// pass has the kernel see a real path in place of an operand.
func (c *call) pass(o operand, real string) error {
	if real == o.real && o.direct {
		return errProceed
	}
	switch {
	case strings.HasSuffix(o.written, "/"):
		real += "/"
	case filepath.Base(o.written) == "." || filepath.Base(o.written) == "..": // which cannot be removed or moved
		real += "/."
	}
	c.passed[o.arg.name] = c.seal([]byte(real))
	return errProceed
}

// passExisting is for a call that changes nothing.
func (c *call) passExisting(o operand) error {
	if o.kind == 0 && !o.direct {
		return unix.ENOENT
	}
	return c.pass(o, o.real)
}

// passUpper is for a call that changes or creates a file.
func (c *call) passUpper(o operand, withContent bool) error {
	if o.isInProc() {
		return c.pass(o, o.real)
	}
	if err := c.files().copyUp(o.node, withContent); err != nil {
		return err
	}
	return c.pass(o, o.upper())
}

func (c *call) open(o operand, flags int) (int, error) {
	const exclusive = unix.O_CREAT | unix.O_EXCL
	creates, writes := flags&unix.O_CREAT != 0 && o.kind == 0, flags&(unix.O_ACCMODE|unix.O_TRUNC) != 0
	switch terminal, isTerminal := strings.CutPrefix(o.path, "/dev/pts/"); {
	case flags&unix.O_PATH != 0:
	case isTerminal && o.kind != 0:
		return c.openTerminal(terminal, flags)
	case o.isInProc() && strings.HasSuffix(o.path, "/net/tcp") && !c.task.workspace.Network:
		c.task.workspace.note(Distorted, "the sandbox cannot list its sockets by the addresses that it gave them here, for want of user namespaces")
	case o.kind != 0 && flags&exclusive == exclusive:
		return 0, unix.EEXIST
	case creates, writes && o.isFolder() && flags&unix.O_TMPFILE == unix.O_TMPFILE:
		return 0, c.passUpper(o, true)
	case writes && o.kind == unix.S_IFREG && flags&unix.O_DIRECTORY == 0:
		if o.lower != "" && o.volume.source == c.Project && lstat(o.lower).Nlink > 1 {
			c.task.workspace.note(Refused, partedLinks(o.path))
		}
		emptied := flags&unix.O_TRUNC != 0 && unix.Access(o.real, unix.W_OK) == nil
		return 0, c.passUpper(o, !emptied)
	case o.kind == unix.S_IFREG && o.lower != "":
		c.files().copyAtFirstSight(o.node)
		c.files().opened[o.lower] = !o.inUpper
	}
	return 0, c.passExisting(o)
}

// watch has inotify watch a node where it will be changed. What a folder holds is copied first, so
// that it is not reported as new.
func (c *call) watch(o operand) error {
	f := c.files()
	if o.volume.overlay == nil || o.kind != unix.S_IFDIR && o.kind != unix.S_IFREG {
		return c.passExisting(o)
	}
	if err := f.copyUp(o.node, true); err != nil {
		return err
	}
	if o.isMerged() {
		for _, entry := range f.entries(o.node) {
			if entry.isFolder() {
				_ = f.copyUp(entry, true) // a change in it will say why not
			} else {
				f.copyEarly(entry)
			}
		}
		f.watched[o.path] = true
	}
	return c.pass(o, o.upper())
}

// describe gives a folder that is in both layers the upper one's times and mode, and the inode by
// which it is opened. One link tells a walker that the number of subfolders is not known.
func (c *call) describe(o operand, address uint64) error {
	c.files().copyAtFirstSight(o.node)
	if !o.isMerged() {
		return c.passExisting(o)
	}
	lower := lstat(o.lower)
	c.after = func(int) (int, error) {
		if c.number == unix.SYS_STATX {
			var info unix.Statx_t
			err := readValue(c, address, &info)
			info.Ino, info.Dev_major, info.Dev_minor, info.Nlink = lower.Ino, unix.Major(uint64(lower.Dev)), unix.Minor(uint64(lower.Dev)), 1
			return 0, cmp.Or(err, c.write(address, bytesOf(&info)))
		}
		var info unix.Stat_t
		err := readValue(c, address, &info)
		info.Ino, info.Dev, info.Nlink = lower.Ino, lower.Dev, 1
		return 0, cmp.Or(err, c.write(address, bytesOf(&info)))
	}
	return c.pass(o, o.upper())
}

// checkAccess answers for a lower file as for its copy, which would be the user's own.
func (c *call) checkAccess(o operand, modeArg int) error {
	switch v := o.volume; {
	case o.isMerged():
		return c.pass(o, o.upper())
	case c.args[modeArg]&unix.W_OK == 0 || o.kind == 0 || v.writable || o.isInProc():
	case v.overlay == nil:
		return unix.EROFS
	case !o.inUpper && lstat(o.real).Mode&0o200 != 0:
		c.passed[modeArg] &^= unix.W_OK
	}
	return c.passExisting(o)
}

func (c *call) readLink(o operand, bufferArg int) (int, error) {
	if o.isInProc() {
		link, rest := procLinkOf(o.name[1:], c.thread.id)
		real, _ := os.Readlink(link) // or else the kernel reports why not
		// The kernel checks that the caller may see the link before anything is written.
		if seen := c.files().visible(real); seen != real && rest == "" {
			c.after = func(int) (int, error) {
				target := seen[:min(len(seen), c.integer(bufferArg+1))]
				return len(target), c.write(c.args[bufferArg], []byte(target))
			}
		}
	} else if o.kind != 0 && o.kind != unix.S_IFLNK {
		return 0, unix.EINVAL
	}
	return 0, c.passExisting(o)
}

func (c *call) nameFolder(folder *node) (int, error) {
	switch {
	case folder.kind == 0:
		return 0, unix.ENOENT
	case folder.direct:
		return 0, errProceed
	case uint64(len(folder.path)) >= c.args[1]:
		return 0, unix.ERANGE
	}
	return len(folder.path) + 1, c.write(c.args[0], []byte(folder.path+"\x00"))
}
