package confine

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// These calls change files. The tracer copies up what they need, and the kernel does the rest.

func (c *call) create(o operand) error {
	if o.kind != 0 {
		return unix.EEXIST
	}
	return c.passUpper(o, true)
}

func (c *call) remove(o operand, asFolder bool) error {
	switch last := filepath.Base(o.written); {
	case o.kind == 0:
		return unix.ENOENT
	case asFolder && (last == "." || last == ".."):
		return unix.EINVAL
	case o.name == "":
		return unix.EBUSY // a mount
	case o.lower != "":
		return c.files().removeLower(o.node, asFolder)
	}
	return c.passUpper(o, true)
}

func (c *call) rename(from, to operand, flags int) error {
	replaces := to.kind != 0 && flags == 0 && from.path != to.path
	switch {
	case from.kind == 0:
		return unix.ENOENT
	case to.kind != 0 && flags&unix.RENAME_NOREPLACE != 0:
		return unix.EEXIST
	case from.path != to.path && Within(to.path, from.path):
		return unix.EINVAL
	case from.path != to.path && Within(from.path, to.path):
		return unix.ENOTEMPTY
	case replaces && from.isFolder() && to.lower != "" && to.isFolder() && len(c.files().entries(to.node)) > 0:
		return unix.ENOTEMPTY
	}
	err := c.files().copyUpAll(from.node)
	switch {
	case err != nil:
	case replaces && !from.isFolder() && !to.isFolder() && to.lower != "": // which need not be copied to be replaced
		to.volume.overlay.lower[to.name] = to.lower // so that a listing looks at what is there now
		err = c.files().copyUp(to.parent, true)
	case from.path != to.path:
		err = c.files().copyUpAll(to.node)
	}
	if err != nil {
		return err
	}
	if c.landlock.abi < abiRefer { // which lets nothing move to another folder
		c.followReplaced() // while the copies have their names
		return c.onWritable(filepath.Dir(from.upper()), 0, func(source string) error {
			return c.onWritable(filepath.Dir(to.upper()), 0, func(target string) error {
				return unix.Renameat2(unix.AT_FDCWD, source+"/"+filepath.Base(from.path), unix.AT_FDCWD, target+"/"+filepath.Base(to.path), uint(flags))
			})
		})
	}
	_ = c.pass(from, from.upper())
	return c.pass(to, to.upper())
}

// link refuses to link a read-only lower file, such as one of git's objects. Its copy would have
// another inode than lstat has told, for which `git clone` stops; refused, git copies the file itself.
func (c *call) link(from, to operand) error {
	switch {
	case from.isInProc() || from.written == "": // a file that has no name yet
		if from.written != "" {
			_ = c.pass(from, from.real)
		}
		return c.create(to)
	case from.kind == 0:
		return unix.ENOENT
	case to.kind != 0:
		return unix.EEXIST
	case from.volume != to.volume, from.lower != "" && lstat(from.lower).Mode&0o222 == 0:
		return unix.EXDEV
	}
	if err := c.passUpper(from, true); err != errProceed {
		return err
	}
	return c.passUpper(to, true)
}

// setMetadata makes the changes that Landlock does not guard.
func (c *call) setMetadata(shape pathCall, o operand, notFound error) error {
	change := func(path string) error { return c.changeMetadata(shape, path) }
	switch {
	case o.written == "" && (shape.path.folder == none || c.integer(shape.path.folder) == unix.AT_FDCWD):
		return cmp.Or[error](notFound, unix.ENOENT)
	case o.written == "" && (notFound == unix.ENOTDIR || notFound == nil && o.kind == 0): // a file that has no name
		return c.onWritable(descriptorLink(c.thread.id, c.integer(shape.path.folder)), 0, change)
	case notFound != nil:
		return notFound
	case o.isInProc():
		link, _ := procLinkOf(o.name[1:], c.thread.id)
		return c.onWritable(link, 0, change)
	case o.kind == 0:
		return unix.ENOENT
	}
	if err := c.files().copyUp(o.node, true); err != nil {
		return err
	}
	return c.onWritable(o.upper(), unix.O_NOFOLLOW, change)
}

func (c *call) changeMetadata(shape pathCall, path string) error {
	var times [2]unix.Timespec
	switch value := c.args[shape.value]; {
	case shape.action == truncates && c.Limits.FileSize > 0 && int64(value) > int64(c.Limits.FileSize):
		return unix.EFBIG
	case shape.action == truncates:
		return unix.Truncate(path, int64(value))
	case shape.action == setsMode && kindOf(path+"/") == unix.S_IFDIR:
		return unix.Chmod(path, uint32(value))
	case shape.action == setsMode:
		return unix.Chmod(path, uint32(value)&^(unix.S_ISUID|unix.S_ISGID))
	case shape.action == setsOwner:
		return unix.Chown(path, c.integer(shape.value), c.integer(shape.value+1))
	case shape.action >= setsAttribute:
		return c.changeAttribute(shape.action, path)
	case value == 0:
		return unix.UtimesNanoAt(unix.AT_FDCWD, path, nil, 0)
	case readValue(c, value, &times) != nil:
		return unix.EFAULT
	}
	return unix.UtimesNanoAt(unix.AT_FDCWD, path, times[:], 0)
}

// changeAttribute allows only the attributes that take no privilege, since the tracer may be root.
func (c *call) changeAttribute(action action, path string) error {
	const longestName, largestValue = 256, 64 << 10
	name, err := c.readText(c.args[1], longestName)
	switch {
	case err != nil:
		return err
	case !strings.HasPrefix(name, "user.") && !strings.HasPrefix(name, "system.posix_acl_"):
		return unix.EOPNOTSUPP
	case action == removesAttribute:
		return unix.Removexattr(path, name)
	case c.args[3] > largestValue:
		return unix.E2BIG
	}
	return unix.Setxattr(path, name, c.read(c.args[2], c.integer(3)), c.integer(4))
}

// onWritable opens a file, and acts on it by a name that cannot be redirected, if the workspace may change it.
func (c *call) onWritable(path string, flags int, act func(path string) error) error {
	descriptor, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC|flags, 0)
	if err != nil {
		return err
	}
	defer unix.Close(descriptor)
	if real, err := os.Readlink(ownLink(descriptor)); err != nil || !Within(real, c.task.workspace.Writable()...) {
		return unix.EACCES
	}
	return act(ownLink(descriptor))
}
