package confine

import "golang.org/x/sys/unix"

func ownPathCalls() map[uintptr]pathCall {
	return map[uintptr]pathCall{unix.SYS_NEWFSTATAT: {action: examines, path: pathArg{0, 1}, flags: 3, value: 2}}
}

func oldOwnerCalls() []uintptr { return nil }

func oldTimeCalls() []uintptr { return nil }

func semaphoreCalls() []uintptr { return []uintptr{unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP} }
