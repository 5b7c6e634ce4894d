//go:build amd64 || arm64

package disk

import (
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// heapStep is the aligned amount by which Go's heap grows, so all of it around a buffer is heap.
const heapStep = 4 << 20

var advisedUpTo atomic.Uintptr

// adviseHugePages asks for huge pages where a buffer has made the heap grow. Faulting fresh memory in,
// 4 KiB at a time, is otherwise a quarter of the time that checking notebooks takes.
func adviseHugePages(buffer []byte) {
	start := uintptr(unsafe.Pointer(unsafe.SliceData(buffer)))
	end := (start + uintptr(len(buffer)) + heapStep - 1) &^ (heapStep - 1)
	if len(buffer) == 0 || end <= advisedUpTo.Load() {
		return
	}
	if advisedUpTo.Swap(end) != 0 { // a small check stays in the first step, and would only pay for clearing them
		start &^= heapStep - 1
		_, _, _ = unix.RawSyscall(unix.SYS_MADVISE, start, end-start, unix.MADV_HUGEPAGE) // it is only advice
	}
}
