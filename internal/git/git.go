// Package git is the only caller of git.
//
// Every call is read-only, takes no lock, and carries the options that keep git from running a
// command which a repository inside the project names. Paths are relative to Repo.Dir, with slashes.
package git

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/disk"
)

// Repo is the repository that holds a folder. Outside a repository, or without git, every call fails.
type Repo struct {
	Dir     string
	Offline bool // a partial clone does not fetch the objects that it lacks

	isSubmodule bool
}

// Submodule returns the repository of the submodule at a path.
func (r Repo) Submodule(path string) Repo {
	return Repo{Dir: filepath.Join(r.Dir, path), Offline: r.Offline, isSubmodule: true}
}

// Tracked lists the files in the index at or below the paths, or below Dir if there are none.
// It includes those of submodules that are checked out.
func (r Repo) Tracked(ctx context.Context, paths ...string) ([]string, error) {
	return r.list(ctx, append([]string{"ls-files", "-z", "--recurse-submodules", "--"}, paths...)...)
}

// Commit returns the id of the commit that a ref names.
func (r Repo) Commit(ctx context.Context, ref string) (string, error) {
	return r.line(ctx, "rev-parse", "--verify", "--end-of-options", ref+"^{commit}")
}

// IsShallow reports whether the clone lacks part of its history.
func (r Repo) IsShallow(ctx context.Context) bool {
	answer, _ := r.line(ctx, "rev-parse", "--is-shallow-repository")
	return answer == "true"
}

// Blob returns the content of an object, which is named by its id or as COMMIT:./PATH.
func (r Repo) Blob(ctx context.Context, object string) (string, error) {
	return r.run(ctx, "cat-file", "blob", "--end-of-options", object)
}

// File returns a file of a commit as a checkout would have it, through filters such as Git LFS.
func (r Repo) File(ctx context.Context, commit, path string) (string, error) {
	return r.run(ctx, "cat-file", "--filters", commit+":./"+path)
}

// Changed lists, in order, the files of the whole repository that differ from a commit, whether
// the change is committed or not. Those outside Dir begin with "../". A new file counts unless
// a .gitignore hides it: what only this user's settings hide may still be an input. So may a
// file that git has been told not to look at, with --assume-unchanged or --skip-worktree.
func (r Repo) Changed(ctx context.Context, commit string) ([]string, error) {
	prefix, prefixErr := r.line(ctx, "rev-parse", "--show-prefix")
	edited, diffErr := r.list(ctx, "diff", "-z", "--name-only", "--no-renames", "--no-relative", "--ignore-submodules=none", commit, "--")
	top := strings.Repeat("../", strings.Count(prefix, "/")) + "."
	added, listErr := r.list(ctx, "ls-files", "-z", "--others", "--exclude-per-directory=.gitignore", "--full-name", "--", top)
	tagged, tagsErr := r.list(ctx, "ls-files", "-z", "-v", "--full-name", "--", top)
	changed := append(edited, added...)
	for _, entry := range tagged {
		tag, name, _ := strings.Cut(entry, " ")
		if strings.Contains("hsS", tag) && disk.Exists(filepath.Join(r.Dir, top, name)) { // a sparse checkout lacks its own
			changed = append(changed, name)
		}
	}
	for i, name := range changed {
		changed[i] = disk.Rel(filepath.Clean("/"+prefix), filepath.Clean("/"+name))
	}
	slices.Sort(changed)
	return slices.Compact(changed), errors.Join(prefixErr, diffErr, listErr, tagsErr)
}

// Entry is a file of a commit.
type Entry struct {
	Mode   string
	Object string // the id of its content, or of a submodule's commit
}

// The modes of entries that are not plain files.
const (
	Symlink   = "120000"
	Submodule = "160000"
)

// Tree lists the files of a commit below Dir, by path.
func (r Repo) Tree(ctx context.Context, commit string) (map[string]Entry, error) {
	lines, err := r.list(ctx, "ls-tree", "-z", "-r", commit)
	tree := make(map[string]Entry, len(lines))
	for _, line := range lines {
		about, name, _ := strings.Cut(line, "\t")
		fields := strings.Fields(about) // the mode, the type and the id
		tree[name] = Entry{Mode: fields[0], Object: fields[2]}
	}
	return tree, err
}

func (r Repo) line(ctx context.Context, args ...string) (string, error) {
	out, err := r.run(ctx, args...)
	return strings.TrimSuffix(out, "\n"), err
}

func (r Repo) list(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.run(ctx, args...)
	return strings.FieldsFunc(out, func(c rune) bool { return c == 0 }), err
}

func (r Repo) run(ctx context.Context, args ...string) (string, error) {
	options := []string{"--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false", "-c", "safe.bareRepository=explicit"}
	command := exec.CommandContext(ctx, "git", append(options, args...)...)
	command.Dir = r.Dir
	command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return r.isSubmodule && slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"}, name) // in a hook, they name the outer repository
	})
	if r.Offline {
		command.Env = append(command.Env, "GIT_NO_LAZY_FETCH=1")
	}
	out, err := command.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		message, _, _ := strings.Cut(string(exit.Stderr), "\n")
		err = errors.New("git: " + message)
	}
	if err != nil {
		return "", err
	}
	return string(out), nil
}
