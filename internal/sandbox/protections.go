package sandbox

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"nbcheck/internal/sandbox/confine"
)

// Protection is one thing that the sandbox does on this machine.
type Protection struct {
	Name  string `json:"name"`
	State string `json:"state"`
}

// Protections says what is in force.
func (s *Sandbox) Protections() []Protection {
	if !s.confined() {
		return []Protection{{"backend", "none: under --no-sandbox, code runs in the checkout with all your rights"}}
	}
	backend, limits := s.setup.Backend, s.setup.Limits
	checkout, temporary, network := "unchanged: each document writes in an overlay", "private", "none, but for each document's own loopback"
	bounds := fmt.Sprintf("%s of memory, %d processes, files of %s", humanize.IBytes(limits.Memory), limits.Processes, humanize.IBytes(limits.FileSize))
	if backend == confine.Seatbelt {
		checkout, temporary = "unchanged: each document writes in a copy", "private, at $TMPDIR; /tmp itself is closed"
		network = "none; a block that starts a server on loopback is unverified"
		bounds = "files of " + humanize.IBytes(limits.FileSize) + "; none on memory or processes"
	}
	protections := []Protection{{"backend", string(backend) + ", which the probe found to hold"}}
	for _, reason := range s.rejected {
		protections = append(protections, Protection{"not available", reason})
	}
	var hidden []string
	for _, path := range s.setup.Hidden {
		if confine.Within(path, s.setup.Project) && exists(path) {
			hidden = append(hidden, path)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return append(protections, []Protection{
		{"checkout", checkout},
		{"hidden in it", s.list(hidden)},
		{"readable outside it", s.list(s.access.read)},
		{"writable outside it", s.list(s.granted.write)},
		{"home", "private"},
		{"temporary files", temporary},
		{"variables", strings.Join(append([]string{"the allow-list"}, s.granted.env...), ", ")},
		{"network", network},
		{"limits", bounds},
	}...)
}

func (s *Sandbox) list(paths []string) string {
	shown := make([]string, len(paths))
	for i, path := range paths {
		shown[i] = s.shown(path)
	}
	return cmp.Or(strings.Join(shown, ", "), "nothing")
}
