//go:build !linux

package jupyter

import "os"

// endpoint returns a way to the socket at a path. A link is none: confined code must not point
// nbcheck at a socket outside.
func endpoint(path string) (address string, release func(), ok bool) {
	info, err := os.Lstat(path)
	return "ipc://" + path, func() {}, err == nil && info.Mode().Type() == os.ModeSocket
}
