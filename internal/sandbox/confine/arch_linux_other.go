//go:build linux && !amd64 && !arm64

package confine

import "golang.org/x/sys/unix"

// These architectures have no filter, and so no sandbox. The static checks still build for them.

func ownPathCalls() map[uintptr]pathCall { return map[uintptr]pathCall{} }

var oldTimeCalls, forkCalls, semaphoreCalls []uintptr

const mapCall = 0

type registers struct{ unix.PtraceRegs }

func (registers) enter(int, uintptr, [6]uint64) {}

func (registers) skip(int) {}

func (registers) rewind(int, uintptr, [6]uint64) {}

func (*registers) setResult(int) {}
