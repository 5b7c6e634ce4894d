package confine

import (
	"slices"

	"golang.org/x/sys/unix"
)

const (
	traced  = unix.SECCOMP_RET_TRACE
	allowed = unix.SECCOMP_RET_ALLOW
	ignored = unix.SECCOMP_RET_ERRNO // does nothing, and succeeds

	socketKind = 0xf // the bits of a socket's type that are not flags

	fsSetAttributes = 0x401c5820 // the ioctl FS_IOC_FSSETXATTR
)

// rules close what Landlock leaves open, or hand it to the tracer.
func (l *landlock) rules(c *workspace) []rule {
	return slices.Concat(l.fileRules(), traceRules(), sealRules(), socketRules(c), l.processRules())
}

func (l *landlock) fileRules() []rule {
	var rules []rule
	for number, shape := range pathCalls() {
		if shape.action == opens && shape.flags != 0 && l.abi < abiTruncate { // Linux truncates even a file that is opened for reading
			for _, unwritable := range []uint32{unix.O_RDONLY, unix.O_ACCMODE} {
				rules = append(rules, when(number, fail(unix.EACCES), masked(shape.flags, unix.O_ACCMODE|unix.O_TRUNC, unwritable|unix.O_TRUNC)))
			}
		}
	}
	// Landlock does not protect a file's times or attributes.
	return slices.Concat(rules,
		always(fail(unix.ENOSYS), append([]uintptr{unix.SYS_SETXATTRAT, unix.SYS_REMOVEXATTRAT}, oldTimeCalls...)...),
		always(fail(unix.EOPNOTSUPP), unix.SYS_FILE_SETATTR),
		[]rule{
			when(unix.SYS_IOCTL, fail(unix.EOPNOTSUPP), is(1, unix.FS_IOC_SETFLAGS)),
			when(unix.SYS_IOCTL, fail(unix.EOPNOTSUPP), is(1, fsSetAttributes)),
		})
}

// socketRules stop every call that takes or returns an address.
func socketRules(c *workspace) []rule {
	rules := append(always(traced, unix.SYS_BIND, unix.SYS_CONNECT, unix.SYS_SENDMSG, unix.SYS_RECVMSG, unix.SYS_SENDMMSG, unix.SYS_GETSOCKNAME, unix.SYS_GETPEERNAME),
		when(unix.SYS_SENDTO, traced, isNot(5, 0)),
		when(unix.SYS_RECVFROM, traced, isNot(4, 0)),
		when(unix.SYS_SOCKET, fail(unix.EPROTONOSUPPORT), is(0, unix.AF_NETLINK), isNot(2, unix.NETLINK_ROUTE))) // which lists the interfaces
	if c.Network {
		return rules
	}
	// Other protocols and these options lead a packet elsewhere than to its address, or let one in.
	for _, family := range []uint32{unix.AF_INET, unix.AF_INET6} {
		rules = append(rules,
			when(unix.SYS_SOCKET, fail(unix.EPROTONOSUPPORT), is(0, family), isNot(2, 0), isNot(2, unix.IPPROTO_TCP), isNot(2, unix.IPPROTO_UDP)),
			when(unix.SYS_SOCKET, fail(unix.ESOCKTNOSUPPORT), is(0, family), masked(1, socketKind, unix.SOCK_SEQPACKET)))
	}
	for level, options := range map[uint32][]uint32{
		unix.SOL_SOCKET: {unix.SO_BINDTODEVICE, unix.SO_BINDTOIFINDEX},
		unix.SOL_IP:     {unix.IP_UNICAST_IF, unix.IP_ADD_MEMBERSHIP, unix.IP_ADD_SOURCE_MEMBERSHIP, unix.MCAST_JOIN_GROUP, unix.MCAST_JOIN_SOURCE_GROUP},
		unix.SOL_IPV6:   {unix.IPV6_JOIN_GROUP, unix.MCAST_JOIN_GROUP, unix.MCAST_JOIN_SOURCE_GROUP},
	} {
		for _, option := range options {
			rules = append(rules, when(unix.SYS_SETSOCKOPT, fail(unix.ENODEV), is(1, level), is(2, option)))
		}
	}
	return append(rules, when(unix.SYS_LISTEN, traced), when(unix.SYS_SETSOCKOPT, traced, is(1, unix.SOL_IPV6), is(2, unix.IPV6_V6ONLY)))
}

// processRules protect the user's other processes, which share every namespace with the workspace.
func (l *landlock) processRules() []rule {
	denied := fail(unix.EPERM)
	rules := append(always(denied, unix.SYS_SHMAT, unix.SYS_SHMCTL, unix.SYS_MSGSND, unix.SYS_MSGRCV, unix.SYS_MSGCTL, unix.SYS_SEMCTL, unix.SYS_MQ_UNLINK),
		when(unix.SYS_PRLIMIT64, denied, isNot(0, 0), isNot(2, 0)),
		when(unix.SYS_PRLIMIT64, denied, isNot(0, 0), isNot(2, 0).upperHalf()),
		// The tracer must be able to read a process, and to stop all that share its descriptors.
		when(unix.SYS_PRCTL, ignored, is(0, unix.PR_SET_DUMPABLE)),
		when(unix.SYS_CLONE, denied, masked(0, unix.CLONE_FILES|unix.CLONE_THREAD, unix.CLONE_FILES)))
	rules = slices.Concat(rules, always(denied, semaphoreCalls...), always(traced, ipcCalls...))
	if l.abi >= abiScopes {
		return rules
	}
	rules = append(rules,
		when(unix.SYS_TGKILL, allowed, is(2, uint32(unix.SIGURG))), // harmless, and Go's scheduler sends many
		when(unix.SYS_PIDFD_SEND_SIGNAL, fail(unix.ENOSYS)),
		when(unix.SYS_FCNTL, denied, is(1, unix.F_SETOWN)), when(unix.SYS_FCNTL, denied, is(1, unix.F_SETOWN_EX)))
	return append(rules, always(traced, signalCalls...)...)
}

var ipcCalls = []uintptr{unix.SYS_SHMGET, unix.SYS_MSGGET, unix.SYS_SEMGET, unix.SYS_MQ_OPEN}

// signalCalls take their target as the first argument.
var signalCalls = []uintptr{unix.SYS_KILL, unix.SYS_TKILL, unix.SYS_TGKILL, unix.SYS_RT_SIGQUEUEINFO, unix.SYS_RT_TGSIGQUEUEINFO}

// lastRules stop a process from shedding the tag by which it is counted and ended, and from adding a
// filter, which could fake the result of a call that the tracer has it make.
func lastRules() []rule {
	denied, locks := fail(unix.EPERM), is(1, unix.RLIMIT_LOCKS)
	return []rule{
		when(unix.SYS_SECCOMP, fail(unix.EINVAL)), when(unix.SYS_PRCTL, fail(unix.EINVAL), is(0, unix.PR_SET_SECCOMP)),
		when(unix.SYS_SETRLIMIT, denied, is(0, unix.RLIMIT_LOCKS)),
		when(unix.SYS_PRLIMIT64, denied, locks, isNot(2, 0)),
		when(unix.SYS_PRLIMIT64, denied, locks, isNot(2, 0).upperHalf()),
	}
}
