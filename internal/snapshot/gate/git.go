package gate

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

// history is what git knows of a project at one commit and since. Paths are from the project's root.
type history struct {
	root, commit string
	changed      []string // sorted; committed or not, and new files too
	existed      []string // sorted
}

func readHistory(ctx context.Context, root, ref string) (*history, error) {
	h := &history{root: root}
	commit, err := h.git(ctx, "rev-parse", "--verify", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return nil, fmt.Errorf("--gate: cannot find the commit `%s`; a shallow clone must fetch it first (%w)", ref, err)
	}
	h.commit = strings.TrimSpace(commit)
	edited, diffErr := h.git(ctx, "diff", "-z", "--name-only", "--no-renames", "--relative", "--ignore-submodules=none", h.commit, "--")
	added, listErr := h.git(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	existed, treeErr := h.git(ctx, "ls-tree", "-z", "-r", "--name-only", h.commit)
	h.changed, h.existed = paths(edited+added), paths(existed)
	return h, errors.Join(diffErr, listErr, treeErr)
}

func paths(listing string) []string {
	return slices.Sorted(strings.FieldsFuncSeq(listing, func(r rune) bool { return r == 0 }))
}

func (h *history) git(ctx context.Context, args ...string) (string, error) {
	command := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks", "-c", "core.fsmonitor=false"}, args...)...)
	command.Dir = h.root
	out, err := command.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		message, _, _ := strings.Cut(string(exit.Stderr), "\n")
		err = errors.New("git: " + message)
	}
	return string(out), err
}

func (h *history) hasChanged(path string) bool {
	_, found := slices.BinarySearch(h.changed, path)
	return found
}

// read returns a file as it was, or nil if there was none.
func (h *history) read(ctx context.Context, path string) ([]byte, error) {
	if _, found := slices.BinarySearch(h.existed, path); !found {
		return nil, nil
	}
	content, err := h.git(ctx, "cat-file", "blob", h.commit+":./"+path)
	return []byte(content), err
}
