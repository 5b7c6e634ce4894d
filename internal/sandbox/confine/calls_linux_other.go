//go:build linux && !amd64 && !arm64

package confine

// These architectures have no filter, and so no sandbox. The static checks still build for them.

func ownPathCalls() map[uintptr]pathCall { return map[uintptr]pathCall{} }

func oldOwnerCalls() []uintptr { return nil }

func oldTimeCalls() []uintptr { return nil }

func semaphoreCalls() []uintptr { return nil }
