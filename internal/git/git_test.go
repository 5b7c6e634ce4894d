package git

import (
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

// repository runs a shell script in a new repository, and returns its folder.
func repository(t *testing.T, script string) string {
	t.Helper()
	t.Setenv("GIT_CONFIG_GLOBAL", "/dev/null")
	command := exec.Command("sh", "-ec", "git init -q; git config user.name test; git config user.email test@example.com\n"+script)
	command.Dir = t.TempDir()
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return command.Dir
}

func TestPathsAreFromTheFolder(t *testing.T) {
	top := repository(t, `
		mkdir docs src; echo old > docs/é.md; echo a > 'docs/*.md'; echo a > src/lib.py; ln -s é.md docs/link
		git add .; git commit -qm first
		echo new > docs/é.md; echo b > src/lib.py; echo c > src/new.py`)
	repo, ctx := Repo{Dir: filepath.Join(top, "docs")}, t.Context()

	if tracked, err := repo.Tracked(ctx); !slices.Equal(tracked, []string{"*.md", "link", "é.md"}) {
		t.Errorf("Tracked() = %q, %v", tracked, err)
	}
	if tracked, err := repo.Tracked(ctx, "*.md"); !slices.Equal(tracked, []string{"*.md"}) {
		t.Errorf("a path is no pattern: %q, %v", tracked, err)
	}
	commit, err := repo.Commit(ctx, "HEAD")
	if err != nil {
		t.Fatal(err)
	}
	if changed, err := repo.Changed(ctx, commit); !slices.Equal(changed, []string{"../src/lib.py", "../src/new.py", "é.md"}) {
		t.Errorf("Changed() = %q, %v", changed, err)
	}
	tree, err := repo.Tree(ctx, commit)
	if len(tree) != 3 || tree["link"].Mode != Symlink {
		t.Errorf("Tree() = %v, %v", tree, err)
	}
	for _, object := range []string{tree["é.md"].Object, commit + ":./é.md"} {
		if content, err := repo.Blob(ctx, object); content != "old\n" {
			t.Errorf("Blob(%s) = %q, %v", object, content, err)
		}
	}
	if _, err := repo.Commit(ctx, "--all"); err == nil {
		t.Error("an option was taken for a ref")
	}
}

func TestWhatGitDoesNotLookAtCountsAsChanged(t *testing.T) {
	top := repository(t, `
		touch assumed skipped sparse same; git add .; git commit -qm first
		git update-index --assume-unchanged assumed; git update-index --skip-worktree skipped sparse
		echo new | tee assumed skipped; rm sparse`)
	if changed, err := (Repo{Dir: top}).Changed(t.Context(), "HEAD"); !slices.Equal(changed, []string{"assumed", "skipped"}) {
		t.Errorf("Changed() = %q, %v", changed, err)
	}
}
