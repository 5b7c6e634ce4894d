//go:build linux && !amd64

package confine

func oldPathCalls() map[uintptr]pathCall { return map[uintptr]pathCall{} }

func oldOwnerCalls() []uintptr { return nil }

func oldTimeCalls() []uintptr { return nil }
