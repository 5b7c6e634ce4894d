//go:build !amd64 && !arm64

package confine

// semaphoreCalls is empty where there is no filter. It lets the static checks build there.
func semaphoreCalls() []uintptr { return nil }
