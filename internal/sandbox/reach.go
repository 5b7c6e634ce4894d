package sandbox

import (
	"os"
	"slices"
	"strings"

	"nbcheck/internal/sandbox/confine"
)

// Variables returns, in order, those of nbcheck's own variables that reach code or decide what it can import.
func (s *Sandbox) Variables() []string {
	if !s.confined() {
		return slices.Sorted(slices.Values(os.Environ()))
	}
	return slices.Sorted(slices.Values(slices.Concat(s.passed, variables(strings.Fields("PYTHONPATH PYTHONUSERBASE CGO_ENABLED R_LIBS* JULIA_DEPOT_PATH JULIA_LOAD_PATH JULIA_PROJECT RUSTUP_HOME")))))
}

// CanWrite reports whether confined code may change a real path.
func (s *Sandbox) CanWrite(path string) bool {
	return slices.ContainsFunc(append([]string{s.lastingHome}, s.granted.write...), func(dir string) bool {
		return dir != "" && confine.Within(resolve(path, nil), resolve(dir, nil))
	})
}

// Records reports whether the sandbox notes what code reads.
func (s *Sandbox) Records() bool { return s.setup.Record }
