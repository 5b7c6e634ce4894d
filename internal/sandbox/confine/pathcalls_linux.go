package confine

import (
	"maps"
	"math"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// none stands for an argument that a system call does not have.
const none = -1

// pathCall says what a system call does to a file, and which of its arguments are which.
type pathCall struct {
	action       action
	path, to     pathArg
	flags, value int // 0 if it has none
	implied      int // flags that it always has
}

// pathArg is the positions of a folder's descriptor and of a path that starts there.
type pathArg struct{ folder, name int }

type action int

const (
	opens action = iota
	examines
	watches
	describes // fills a stat structure
	checksAccess
	readsLink
	lists
	namesFolder // getcwd
	executes
	creates
	removes
	renames
	links
	truncates // this and the later ones are not guarded by Landlock
	setsMode
	setsOwner
	setsTimes
	setsAttribute
	removesAttribute
)

var pathCalls = sync.OnceValue(func() map[uintptr]pathCall {
	plain, first, second := pathArg{none, 0}, pathArg{0, 1}, pathArg{2, 3}
	calls := map[uintptr]pathCall{
		unix.SYS_OPENAT:            {action: opens, path: first, flags: 2},
		unix.SYS_CHDIR:             {action: examines, path: plain},
		unix.SYS_STATFS:            {action: examines, path: plain},
		unix.SYS_GETXATTR:          {action: examines, path: plain},
		unix.SYS_LISTXATTR:         {action: examines, path: plain},
		unix.SYS_LGETXATTR:         {action: examines, path: plain, implied: unix.AT_SYMLINK_NOFOLLOW},
		unix.SYS_LLISTXATTR:        {action: examines, path: plain, implied: unix.AT_SYMLINK_NOFOLLOW},
		unix.SYS_INOTIFY_ADD_WATCH: {action: watches, path: pathArg{none, 1}},
		unix.SYS_STATX:             {action: describes, path: first, flags: 2, value: 4},
		unix.SYS_FACCESSAT:         {action: checksAccess, path: first, value: 2},
		unix.SYS_FACCESSAT2:        {action: checksAccess, path: first, flags: 3, value: 2},
		unix.SYS_READLINKAT:        {action: readsLink, path: first, value: 2},
		unix.SYS_GETDENTS64:        {action: lists, path: pathArg{0, none}},
		unix.SYS_GETCWD:            {action: namesFolder, path: pathArg{none, none}},
		unix.SYS_EXECVE:            {action: executes, path: plain, value: 1},
		unix.SYS_EXECVEAT:          {action: executes, path: first, flags: 4, value: 2},
		unix.SYS_MKDIRAT:           {action: creates, path: first},
		unix.SYS_MKNODAT:           {action: creates, path: first},
		unix.SYS_SYMLINKAT:         {action: creates, path: pathArg{1, 2}},
		unix.SYS_UNLINKAT:          {action: removes, path: first, flags: 2},
		unix.SYS_RENAMEAT:          {action: renames, path: first, to: second},
		unix.SYS_RENAMEAT2:         {action: renames, path: first, to: second, flags: 4},
		unix.SYS_LINKAT:            {action: links, path: first, to: second, flags: 4},
		unix.SYS_TRUNCATE:          {action: truncates, path: plain, value: 1},
		unix.SYS_FCHMOD:            {action: setsMode, path: pathArg{0, none}, value: 1},
		unix.SYS_FCHMODAT:          {action: setsMode, path: first, value: 2},
		unix.SYS_FCHMODAT2:         {action: setsMode, path: first, flags: 3, value: 2},
		unix.SYS_FCHOWN:            {action: setsOwner, path: pathArg{0, none}, value: 1},
		unix.SYS_FCHOWNAT:          {action: setsOwner, path: first, flags: 4, value: 2},
		unix.SYS_UTIMENSAT:         {action: setsTimes, path: first, flags: 3, value: 2},
		unix.SYS_SETXATTR:          {action: setsAttribute, path: plain},
		unix.SYS_LSETXATTR:         {action: setsAttribute, path: plain, implied: unix.AT_SYMLINK_NOFOLLOW},
		unix.SYS_FSETXATTR:         {action: setsAttribute, path: pathArg{0, none}},
		unix.SYS_REMOVEXATTR:       {action: removesAttribute, path: plain},
		unix.SYS_LREMOVEXATTR:      {action: removesAttribute, path: plain, implied: unix.AT_SYMLINK_NOFOLLOW},
		unix.SYS_FREMOVEXATTR:      {action: removesAttribute, path: pathArg{0, none}},
	}
	maps.Copy(calls, ownPathCalls())
	return calls
})

// follows reports whether a call follows a link at the end of its first path.
func (p pathCall) follows(flags int) bool {
	switch p.action {
	case opens:
		return flags&unix.O_NOFOLLOW == 0 && flags&(unix.O_CREAT|unix.O_EXCL) != unix.O_CREAT|unix.O_EXCL
	case links:
		return flags&unix.AT_SYMLINK_FOLLOW != 0
	case readsLink, creates, removes, renames:
		return false
	}
	return flags&unix.AT_SYMLINK_NOFOLLOW == 0
}

// use says what a call learns of its first file.
func (p pathCall) use(flags int) Use {
	switch {
	case p.action == lists, p.action == removes && flags&unix.AT_REMOVEDIR != 0:
		return Listed
	case p.action == opens && flags&(unix.O_PATH|unix.O_TRUNC) == 0, slices.Contains([]action{executes, renames, links, truncates}, p.action):
		return Read
	}
	return Examined
}

// traceRules stop the calls on paths, and keep every process with its tracer.
func traceRules() []rule {
	var rules []rule
	for _, number := range slices.Sorted(maps.Keys(pathCalls())) {
		if shape := pathCalls()[number]; shape.action == describes && shape.flags != 0 { // the C library's fstat
			rules = append(rules, when(number, allowed, hasAny(shape.flags, unix.AT_EMPTY_PATH), below(0, math.MaxInt32)))
		}
		rules = append(rules, when(number, traced))
	}
	return slices.Concat(rules,
		// Programs fall back on the older calls.
		always(fail(unix.ENOSYS), unix.SYS_OPENAT2, unix.SYS_GETXATTRAT, unix.SYS_LISTXATTRAT, unix.SYS_FILE_GETATTR, unix.SYS_NAME_TO_HANDLE_AT),
		[]rule{
			when(unix.SYS_PTRACE, traced),
			when(unix.SYS_CLONE, traced, hasAny(0, unix.CLONE_UNTRACED)), // as a leak checker does before it traces
			// A listener's verdict would come before the tracer's.
			when(unix.SYS_SECCOMP, fail(unix.EINVAL), hasAny(1, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER)),
		})
}
