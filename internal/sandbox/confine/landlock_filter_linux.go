package confine

import (
	"maps"
	"slices"

	"golang.org/x/sys/unix"
)

const (
	brokered = unix.SECCOMP_RET_USER_NOTIF
	allowed  = unix.SECCOMP_RET_ALLOW
	ignored  = unix.SECCOMP_RET_ERRNO // does nothing, and succeeds

	socketKind = 0xf // the bits of a socket's type that are not flags

	// walkerFlags are those with which programs open what may be a folder. Python's rmtree has only the last.
	walkerFlags = unix.O_DIRECTORY | unix.O_NOFOLLOW | unix.O_NONBLOCK

	fsSetAttributes = 0x401c5820 // the ioctl FS_IOC_FSSETXATTR
)

// rules come after commonRules.
func (l *landlock) rules(c *workspace) []rule {
	return slices.Concat(l.fileRules(c), socketRules(c), l.processRules())
}

func (l *landlock) fileRules(c *workspace) []rule {
	var rules []rule
	for _, number := range slices.Sorted(maps.Keys(l.calls)) {
		call := l.calls[number]
		if call.action == examines && call.flags != none {
			rules = append(rules, when(number, brokered, hasAny(call.flags, unix.AT_SYMLINK_NOFOLLOW)))
			continue
		}
		if call.action != opens || call.flags == none {
			rules = append(rules, when(number, brokered))
			continue
		}
		if l.abi < abiTruncate { // Linux truncates even a file that is opened for reading
			for _, unwritable := range []uint32{unix.O_RDONLY, unix.O_ACCMODE} {
				rules = append(rules, when(number, fail(unix.EACCES), masked(call.flags, unix.O_ACCMODE|unix.O_TRUNC, unwritable|unix.O_TRUNC)))
			}
		}
		if c.hosts != "" {
			rules = append(rules, when(number, brokered))
		}
		rules = append(rules, when(number, brokered, hasAny(call.flags, unix.O_ACCMODE|unix.O_CREAT|walkerFlags)))
	}
	// Landlock does not protect a file's owner, times or attributes.
	return slices.Concat(rules,
		always(ignored, append(oldOwnerCalls(), unix.SYS_FCHOWN, unix.SYS_FCHOWNAT)...),
		always(fail(unix.ENOSYS), append(oldTimeCalls(), unix.SYS_OPENAT2)...),
		always(fail(unix.EOPNOTSUPP), unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR, unix.SYS_SETXATTRAT,
			unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR, unix.SYS_REMOVEXATTRAT, unix.SYS_FILE_SETATTR),
		[]rule{
			when(unix.SYS_IOCTL, fail(unix.EOPNOTSUPP), is(1, unix.FS_IOC_SETFLAGS)),
			when(unix.SYS_IOCTL, fail(unix.EOPNOTSUPP), is(1, fsSetAttributes)),
		})
}

// socketRules leave connect as the only way to reach anything, and hand that to the broker.
func socketRules(c *workspace) []rule {
	stream := masked(1, socketKind, unix.SOCK_STREAM)
	rules := []rule{
		when(unix.SYS_CONNECT, brokered),
		// A datagram socket, even one of a pair, can send to any address.
		when(unix.SYS_SOCKETPAIR, allowed, is(0, unix.AF_UNIX), stream),
		when(unix.SYS_SOCKETPAIR, allowed, is(0, unix.AF_UNIX), masked(1, socketKind, unix.SOCK_SEQPACKET)),
		when(unix.SYS_SOCKETPAIR, fail(unix.EPROTONOSUPPORT)),
		when(unix.SYS_SOCKET, allowed, is(0, unix.AF_UNIX), stream),
		when(unix.SYS_SOCKET, allowed, is(0, unix.AF_NETLINK), is(2, unix.NETLINK_ROUTE)), // lists the interfaces
	}
	for _, family := range []uint32{unix.AF_INET, unix.AF_INET6} {
		if c.Network {
			rules = append(rules, when(unix.SYS_SOCKET, allowed, is(0, family)))
		} else {
			rules = append(rules, when(unix.SYS_SOCKET, brokered, is(0, family), stream))
		}
	}
	rules = append(rules, when(unix.SYS_SOCKET, fail(unix.EPROTONOSUPPORT)))
	if c.Network {
		return rules
	}
	return append(rules,
		when(unix.SYS_BIND, brokered),
		when(unix.SYS_SETSOCKOPT, ignored, isNot(1, unix.SOL_SOCKET)), // TCP's options, on the broker's stand-in
		// Fast Open connects without connect.
		when(unix.SYS_SENDTO, fail(unix.EOPNOTSUPP), hasAny(3, unix.MSG_FASTOPEN)),
		when(unix.SYS_SENDMSG, fail(unix.EOPNOTSUPP), hasAny(2, unix.MSG_FASTOPEN)),
		when(unix.SYS_SENDMMSG, fail(unix.EOPNOTSUPP), hasAny(3, unix.MSG_FASTOPEN)),
	)
}

// processRules protect the user's other processes, which share every namespace with the workspace.
func (l *landlock) processRules() []rule {
	denied := fail(unix.EPERM)
	rules := append(always(denied, unix.SYS_SHMGET, unix.SYS_SHMAT, unix.SYS_SHMCTL, unix.SYS_MSGGET, unix.SYS_MSGSND, unix.SYS_MSGRCV,
		unix.SYS_MSGCTL, unix.SYS_SEMGET, unix.SYS_SEMCTL, unix.SYS_MQ_OPEN, unix.SYS_MQ_UNLINK),
		when(unix.SYS_PRLIMIT64, denied, isNot(0, 0)))
	rules = append(rules, always(denied, semaphoreCalls()...)...)
	if l.abi >= abiScopes {
		return rules
	}
	rules = append(rules,
		when(unix.SYS_TGKILL, allowed, is(2, uint32(unix.SIGURG))), // harmless, and Go's scheduler sends many
		when(unix.SYS_PIDFD_SEND_SIGNAL, fail(unix.ENOSYS)),
		when(unix.SYS_FCNTL, denied, is(1, unix.F_SETOWN)), when(unix.SYS_FCNTL, denied, is(1, unix.F_SETOWN_EX)))
	return append(rules, always(brokered, signalCalls()...)...)
}

// signalCalls take their target as the first argument.
func signalCalls() []uintptr {
	return []uintptr{unix.SYS_KILL, unix.SYS_TKILL, unix.SYS_TGKILL, unix.SYS_RT_SIGQUEUEINFO, unix.SYS_RT_TGSIGQUEUEINFO}
}

// keepTagRules stop a process from shedding the tag by which it is counted and ended.
func keepTagRules() []rule {
	denied, locks := fail(unix.EPERM), is(1, unix.RLIMIT_LOCKS)
	return []rule{
		when(unix.SYS_SETRLIMIT, denied, is(0, unix.RLIMIT_LOCKS)),
		when(unix.SYS_PRLIMIT64, denied, locks, isNot(2, 0)),
		when(unix.SYS_PRLIMIT64, denied, locks, isNot(2, 0).upperHalf()),
	}
}
