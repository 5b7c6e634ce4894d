package confine

import "golang.org/x/sys/unix"

// ownPathCalls are those that not every architecture has. Most predate calls that take a folder's descriptor.
func ownPathCalls() map[uintptr]pathCall {
	first, second := pathArg{none, 0}, pathArg{none, 1}
	return map[uintptr]pathCall{
		unix.SYS_OPEN:       {action: opens, path: first, flags: 1, value: 2},
		unix.SYS_CREAT:      {action: opens, path: first, flags: none, value: 1},
		unix.SYS_LSTAT:      {action: examines, path: first, flags: none, value: 1},
		unix.SYS_GETDENTS:   {action: lists, path: pathArg{0, none}, value: 1},
		unix.SYS_NEWFSTATAT: {action: examines, path: pathArg{0, 1}, flags: 3, value: 2},
		unix.SYS_READLINK:   {action: readsLink, path: first},
		unix.SYS_MKDIR:      {action: creates, path: first},
		unix.SYS_MKNOD:      {action: creates, path: first},
		unix.SYS_SYMLINK:    {action: creates, path: second},
		unix.SYS_RMDIR:      {action: removes, path: first},
		unix.SYS_UNLINK:     {action: removes, path: first},
		unix.SYS_RENAME:     {action: renames, path: first, to: second},
		unix.SYS_LINK:       {action: links, path: first, to: second},
		unix.SYS_CHMOD:      {action: setsMode, path: first, flags: none, value: 1},
	}
}

func oldOwnerCalls() []uintptr { return []uintptr{unix.SYS_CHOWN, unix.SYS_LCHOWN} }

func oldTimeCalls() []uintptr { return []uintptr{unix.SYS_UTIME, unix.SYS_UTIMES, unix.SYS_FUTIMESAT} }

func semaphoreCalls() []uintptr { return []uintptr{unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP} }
