//go:build amd64 || arm64

package disk

import (
	"io"
	"unsafe"

	"golang.org/x/sys/unix"
)

// file is a bare descriptor. An os.File offers itself to the poller and tells the scheduler of each
// call, which costs more than reading a small file from the page cache does.
type file uintptr

func openFile(path string) (file, error) {
	name, err := unix.BytePtrFromString(path)
	if err != nil {
		return 0, err
	}
	here := unix.AT_FDCWD
	for {
		fd, _, errno := unix.RawSyscall(unix.SYS_OPENAT, uintptr(here), uintptr(unsafe.Pointer(name)), openFlags|unix.O_CLOEXEC)
		if errno != unix.EINTR {
			return file(fd), asError(errno)
		}
	}
}

func (f file) size() (size int64, regular bool, err error) {
	for {
		var info unix.Stat_t
		if _, _, errno := unix.RawSyscall(unix.SYS_FSTAT, uintptr(f), uintptr(unsafe.Pointer(&info)), 0); errno != unix.EINTR {
			return info.Size, info.Mode&unix.S_IFMT == unix.S_IFREG, asError(errno)
		}
	}
}

func (f file) Read(into []byte) (int, error) {
	switch count, _, errno := unix.RawSyscall(unix.SYS_READ, uintptr(f), uintptr(unsafe.Pointer(unsafe.SliceData(into))), uintptr(len(into))); {
	case errno == unix.EINTR:
		return 0, nil
	case errno != 0:
		return 0, errno
	case count == 0:
		return 0, io.EOF
	default:
		return int(count), nil
	}
}

func (f file) Close() error {
	_, _, errno := unix.RawSyscall(unix.SYS_CLOSE, uintptr(f), 0, 0)
	return asError(errno)
}

func asError(errno unix.Errno) error {
	if errno == 0 {
		return nil
	}
	return errno
}
