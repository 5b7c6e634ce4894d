package confine

import "golang.org/x/sys/unix"

const mapCall = unix.SYS_MMAP

// ownPathCalls are those that not every architecture has. Most predate calls that take a folder's descriptor.
func ownPathCalls() map[uintptr]pathCall {
	first, second := pathArg{none, 0}, pathArg{none, 1}
	return map[uintptr]pathCall{
		unix.SYS_OPEN:       {action: opens, path: first, flags: 1},
		unix.SYS_CREAT:      {action: opens, path: first, implied: unix.O_CREAT | unix.O_WRONLY | unix.O_TRUNC},
		unix.SYS_STAT:       {action: describes, path: first, value: 1},
		unix.SYS_LSTAT:      {action: describes, path: first, value: 1, implied: unix.AT_SYMLINK_NOFOLLOW},
		unix.SYS_NEWFSTATAT: {action: describes, path: pathArg{0, 1}, flags: 3, value: 2},
		unix.SYS_ACCESS:     {action: checksAccess, path: first, value: 1},
		unix.SYS_GETDENTS:   {action: lists, path: pathArg{0, none}},
		unix.SYS_READLINK:   {action: readsLink, path: first, value: 1},
		unix.SYS_MKDIR:      {action: creates, path: first},
		unix.SYS_MKNOD:      {action: creates, path: first},
		unix.SYS_SYMLINK:    {action: creates, path: second},
		unix.SYS_RMDIR:      {action: removes, path: first, implied: unix.AT_REMOVEDIR},
		unix.SYS_UNLINK:     {action: removes, path: first},
		unix.SYS_RENAME:     {action: renames, path: first, to: second},
		unix.SYS_LINK:       {action: links, path: first, to: second},
		unix.SYS_CHMOD:      {action: setsMode, path: first, value: 1},
		unix.SYS_CHOWN:      {action: setsOwner, path: first, value: 1},
		unix.SYS_LCHOWN:     {action: setsOwner, path: first, value: 1, implied: unix.AT_SYMLINK_NOFOLLOW},
	}
}

var (
	oldTimeCalls   = []uintptr{unix.SYS_UTIME, unix.SYS_UTIMES, unix.SYS_FUTIMESAT}
	forkCalls      = []uintptr{unix.SYS_FORK, unix.SYS_VFORK}
	semaphoreCalls = []uintptr{unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP}
)

type registers struct{ unix.PtraceRegs }

// enter has a thread that is entering a system call make this one instead.
func (r registers) enter(thread int, number uintptr, args [6]uint64) {
	r.Orig_rax, r.Rdi, r.Rsi, r.Rdx, r.R10, r.R8, r.R9 = uint64(number), args[0], args[1], args[2], args[3], args[4], args[5]
	r.store(thread)
}

// skip has it make none.
func (r registers) skip(thread int) {
	r.Orig_rax = ^uint64(0)
	r.store(thread)
}

// rewind has a thread that is leaving a system call make this one next.
func (r registers) rewind(thread int, number uintptr, args [6]uint64) {
	const instructionSize = 2
	r.Rax, r.Rip = uint64(number), r.Rip-instructionSize
	r.enter(thread, number, args)
}

func (r *registers) setResult(result int) { r.Rax = uint64(result) }
