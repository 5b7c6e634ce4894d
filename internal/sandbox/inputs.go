package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/sandbox/confine"
)

// Input is a real file or folder on which a workspace's code depended.
type Input = confine.Input

// Use is what code learned of an Input.
type Use = confine.Use

// The uses.
const (
	Examined = confine.Examined
	Read     = confine.Read
	Listed   = confine.Listed
)

// Inputs returns, in order, all that the workspace's processes and the warm ones from which they
// were forked have used so far, if the Policy asks to Record. The error says why that is not known.
func (w *Workspace) Inputs() ([]Input, error) {
	s := w.box
	if !s.setup.Record {
		return nil, errors.New(s.unrecorded)
	}
	w.mu.Lock()
	tasks := slices.Compact(slices.Sorted(slices.Values(w.tasks)))
	w.mu.Unlock()
	var inputs []Input
	for _, task := range tasks {
		used, err := s.setup.Inputs(task)
		if err != nil {
			return nil, fmt.Errorf("the record of what it read is lost: %w", err)
		}
		for _, input := range used {
			// Python only examines a module whose bytecode it reads, and a fresh checkout has no bytecode.
			if input.Use == Examined && filepath.Ext(input.Path) == ".py" && isRegular(input.Path) {
				input.Use = Read
			}
			if !strings.Contains(input.Path+"/", "/__pycache__/") && !s.Hides(input.Path) {
				inputs = append(inputs, input)
			}
		}
	}
	slices.SortFunc(inputs, func(a, b Input) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), cmp.Compare(a.Use, b.Use), strings.Compare(a.Names, b.Names))
	})
	return slices.Compact(inputs), nil
}

// Hides reports whether a real path is hidden from all code.
func (s *Sandbox) Hides(path string) bool {
	return confine.Within(path, s.setup.Hidden...) && !confine.Within(path, s.lastingHome)
}
