// Package disk reads the project's files and folders with as few system calls as it can. On a
// project of small files those are a quarter of a check's time.
package disk

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"
	"unsafe"
)

// The reasons for which ReadFile refuses a file.
var (
	ErrTooLarge   = errors.New("too large")
	ErrNotRegular = errors.New("it is a pipe, a socket or a device, not a regular file")
)

// openFlags keep a named pipe from blocking, and save an os.File four system calls.
const openFlags = syscall.O_RDONLY | syscall.O_NONBLOCK

// ReadFile returns the content of a regular file of at most limit bytes.
func ReadFile(path string, limit int64) (string, error) {
	file, err := openFile(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	size, regular, err := file.size()
	switch {
	case err != nil:
		return "", err
	case !regular:
		return "", ErrNotRegular
	case size > limit:
		return "", ErrTooLarge
	}
	content := make([]byte, size)
	adviseHugePages(content)
	if _, err := io.ReadFull(file, content); err != nil {
		return "", err
	}
	// Nothing else holds these bytes, and a copy would double the memory that a notebook takes.
	return unsafe.String(unsafe.SliceData(content), len(content)), nil
}

// ReadSettings returns the content of one of nbcheck's own files of settings, which may be a pipe.
func ReadSettings(path string) ([]byte, error) { return os.ReadFile(path) }

// Folders lists each folder once, for the walk, the sites and the search for modules alike. The
// zero value is ready, and it is safe for concurrent use.
type Folders struct{ listings FallibleMemo[[]fs.DirEntry] }

// List returns the entries of the folder at an absolute path, sorted by name. They must not be changed.
func (f *Folders) List(path string) ([]fs.DirEntry, error) { return f.listings.Get(path, os.ReadDir) }
