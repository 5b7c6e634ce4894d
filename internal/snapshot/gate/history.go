package gate

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"nbcheck/internal/git"
)

// history is what one repository was at a commit, and what has changed since. Its methods take
// paths from the project's root.
type history struct {
	repo    git.Repo
	commit  string
	prefix  string               // from the project's root to a submodule, with a final slash
	changed []string             // sorted; committed or not, new files too, and those elsewhere in the repository
	tree    map[string]git.Entry // the files of the commit
}

func readHistory(ctx context.Context, repo git.Repo, ref, prefix string) (*history, error) {
	commit, err := repo.Commit(ctx, ref)
	if err != nil {
		return nil, fmt.Errorf("--gate: cannot find the commit `%s` in %s; a shallow clone must fetch it first (%w)", ref, repo.Dir, err)
	}
	changed, changedErr := repo.Changed(ctx, commit)
	tree, treeErr := repo.Tree(ctx, commit)
	return &history{repo, commit, prefix, changed, tree}, errors.Join(changedErr, treeErr)
}

// holding returns the history of the repository that held a folder: this one, or a submodule.
func (h *history) holding(ctx context.Context, folder string) (*history, error) {
	for name := strings.TrimPrefix(folder, h.prefix); name != path.Dir(name); name = path.Dir(name) {
		if entry := h.tree[name]; entry.Mode == git.Submodule {
			inner, err := readHistory(ctx, h.repo.Submodule(name), entry.Object, h.prefix+name+"/")
			if err != nil {
				return nil, err
			}
			return inner.holding(ctx, folder)
		}
	}
	return h, nil
}

func (h *history) hasChanged(file string) bool {
	_, found := slices.BinarySearch(h.changed, strings.TrimPrefix(file, h.prefix))
	return found
}

func (h *history) had(file string) bool {
	return h.tree[strings.TrimPrefix(file, h.prefix)] != git.Entry{}
}

// read returns a file as it was, or nil if there was none.
func (h *history) read(ctx context.Context, file string) ([]byte, error) {
	if !h.had(file) {
		return nil, nil
	}
	content, err := h.repo.File(ctx, h.commit, strings.TrimPrefix(file, h.prefix))
	if strings.HasPrefix(content, "version https://git-lfs.github.com/") {
		err = errors.New("it is in Git LFS; install that, and fetch the commit's files")
	}
	if err != nil {
		return nil, fmt.Errorf("--gate: cannot read %s as it was in %.12s: %w", file, h.commit, err)
	}
	return []byte(content), nil
}
