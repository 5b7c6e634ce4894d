//go:build amd64 || arm64

package confine

import "golang.org/x/sys/unix"

func semaphoreCalls() []uintptr { return []uintptr{unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP} }
