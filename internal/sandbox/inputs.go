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
	if w.view.Unrecorded {
		return nil, errors.New("it may run a debugger or nbcheck, which cannot be traced to record what it reads")
	}
	w.mu.Lock()
	processes := slices.Clone(w.processes)
	w.mu.Unlock()
	var inputs []Input
	for _, process := range processes {
		for ; process != nil; process = process.from {
			used, err := process.inputs()
			if err != nil {
				return nil, fmt.Errorf("the record of what it read is lost: %w", err)
			}
			inputs = append(inputs, used...)
		}
	}
	return sorted(inputs), nil
}

func (s *Sandbox) inputsOf(task int) ([]Input, error) {
	inputs, err := s.setup.Inputs(task)
	// Python only examines a module whose bytecode it reads, and a fresh checkout has no bytecode.
	for i, input := range inputs {
		if input.Use == Examined && filepath.Ext(input.Path) == ".py" {
			inputs[i].Use = Read
		}
	}
	return sorted(slices.DeleteFunc(inputs, func(input Input) bool {
		return strings.Contains(input.Path+"/", "/__pycache__/") || s.Hides(input.Path)
	})), err
}

func sorted(inputs []Input) []Input {
	slices.SortFunc(inputs, func(a, b Input) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), cmp.Compare(a.Use, b.Use), strings.Compare(a.Names, b.Names))
	})
	return slices.Compact(inputs)
}

// Hides reports whether a real path is hidden from all code.
func (s *Sandbox) Hides(path string) bool {
	return confine.Within(path, s.setup.Hidden...) && !confine.Within(path, s.lastingHome)
}
