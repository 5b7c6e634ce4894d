package jupyter

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// endpoint returns a way to the socket at a path, which holds until release is called. It goes by a
// descriptor, so the path may be of any length, and confined code cannot swap it for a link to a
// socket outside.
func endpoint(path string) (address string, release func(), ok bool) {
	file, err := os.OpenFile(path, unix.O_PATH|unix.O_NOFOLLOW, 0)
	if err != nil {
		return "", nil, false
	}
	if info, err := file.Stat(); err != nil || info.Mode().Type() != os.ModeSocket {
		file.Close()
		return "", nil, false
	}
	return fmt.Sprint("ipc:///proc/self/fd/", file.Fd()), func() { file.Close() }, true
}
