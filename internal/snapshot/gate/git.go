package gate

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/disk"
)

// history is what git knows of a project at one commit and since. Paths are from the project's root.
type history struct {
	root, commit string
	changed      []string // sorted; committed or not, new files too, and those elsewhere in the repository
	existed      []string // sorted
	links        []string // the symbolic ones among those
}

func readHistory(ctx context.Context, root, ref string) (*history, error) {
	h := &history{root: root}
	commit, err := h.git(ctx, "rev-parse", "--verify", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return nil, fmt.Errorf("--gate: cannot find the commit `%s`; a shallow clone must fetch it first (%w)", ref, err)
	}
	h.commit = strings.TrimSpace(commit)
	prefix, prefixErr := h.git(ctx, "rev-parse", "--show-prefix")
	edited, diffErr := h.git(ctx, "diff", "-z", "--name-only", "--no-renames", "--no-relative", "--ignore-submodules=none", h.commit, "--")
	added, listErr := h.git(ctx, "ls-files", "-z", "--others", "--exclude-standard", "--full-name", ":/")
	tree, treeErr := h.git(ctx, "ls-tree", "-z", "-r", h.commit)
	for name := range entries(edited + added) {
		h.changed = append(h.changed, disk.Rel(filepath.Clean("/"+strings.TrimSuffix(prefix, "\n")), filepath.Clean("/"+name)))
	}
	for entry := range entries(tree) {
		_, name, _ := strings.Cut(entry, "\t")
		if h.existed = append(h.existed, name); strings.HasPrefix(entry, linkMode) {
			h.links = append(h.links, name)
		}
	}
	slices.Sort(h.changed)
	slices.Sort(h.existed)
	return h, errors.Join(prefixErr, diffErr, listErr, treeErr)
}

const linkMode = "120000 "

func entries(listing string) iter.Seq[string] {
	return strings.FieldsFuncSeq(listing, func(r rune) bool { return r == 0 })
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
