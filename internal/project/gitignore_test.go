package project

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"nbcheck/internal/testenv"
)

func runGit(t *testing.T, folder string, args ...string) string {
	t.Helper()
	command := exec.Command(testenv.Program(t, "git"), append([]string{"-c", "core.excludesFile=", "-c", "user.name=a", "-c", "user.email=a@example.org"}, args...)...)
	command.Dir, command.Env = folder, []string{"GIT_CONFIG_NOSYSTEM=1"}
	output, err := command.Output()
	if err != nil {
		t.Fatalf("git %v: %v", args, err)
	}
	return string(output)
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestIgnoreRulesAgreeWithGit(t *testing.T) {
	var names []string
	for _, folder := range []string{"", "a/", "a/b/", "a/b/a/", "b/", "c.md/", "a b/"} {
		for _, name := range []string{"x.md", "y1.py", "{x}.md", "#x.md", "!x.md", "a.md"} {
			names = append(names, folder+name)
		}
	}
	patterns := []string{
		"a", "a/", "/a", "b/", "a/b", "/b/", "*", "*/", "*.md", "*.md/", "x.md", "/x.md", "?.md", "a/*", "a/*.md", "*/x.md", "a/**", "a/**/",
		"**/b", "**/a/x.md", "a/**/x.md", "**", "**/", "a**", "**.py", "a/**.md", "[xy]*", "[!x]*.md", "[^a]/", "y[[:digit:]].py", "{x}.md", "{x,a}.md",
		`\#x.md`, "#x.md", `\!x.md`, "x.md  ", " x.md", `a\ b`, "a b/", "[", "", "/", "X.md", "./x.md",
	}
	p := open(t, nil, names...)
	runGit(t, p.Root, "init", "--quiet")
	random := rand.New(rand.NewPCG(5, 6))
	for range 250 {
		written := map[string]string{}
		for _, file := range []string{".gitignore", "a/.gitignore", "a/b/.gitignore", ".git/info/exclude"} {
			for range random.IntN(4) {
				written[file] += strings.Repeat("!", random.IntN(2)) + patterns[random.IntN(len(patterns))] + []string{"\n", "\r\n"}[random.IntN(2)]
			}
			write(t, filepath.Join(p.Root, file), written[file])
		}
		want := strings.FieldsFunc(runGit(t, p.Root, "ls-files", "-z", "--others", "--exclude-standard", "*.md", "*.py"), func(c rune) bool { return c == 0 })
		slices.Sort(want)
		expect(t, found(t, p, FindOptions{}), strings.Join(want, " "))
		fresh := openAt(t, p.Root)
		for _, name := range names {
			if fresh.Ignored(filepath.Join(p.Root, name)) == slices.Contains(want, name) {
				t.Errorf("Ignored differs from git on %s", name)
			}
		}
		if below := slices.DeleteFunc(want, func(name string) bool { return !strings.HasPrefix(name, "a/b/") }); len(below) > 0 {
			expect(t, found(t, p, FindOptions{}, "a/b"), strings.Join(below, " "))
		}
		if t.Failed() {
			t.Fatalf("with %q", written)
		}
	}
}

func TestRulesComeFromAboveTheProject(t *testing.T) {
	root := testenv.Tree(t, map[string]string{".gitignore": "*.tmp.md\nscratch/", "sub/nbcheck.yaml": "", "sub/a.md": "", "sub/b.tmp.md": "", "sub/scratch/c.md": ""})
	expect(t, found(t, openAt(t, filepath.Join(root, "sub")), FindOptions{}), "a.md b.tmp.md scratch/c.md")
	runGit(t, root, "init", "--quiet")
	p := openAt(t, filepath.Join(root, "sub"))
	expect(t, found(t, p, FindOptions{}), "a.md")
	expect(t, found(t, p, FindOptions{}, "scratch", "b.tmp.md"), "b.tmp.md! scratch/c.md")
}

func TestAMissingPathCanBeIgnored(t *testing.T) {
	p := open(t, map[string]string{".gitignore": "api/\n*.svg"})
	for name, want := range map[string]bool{"api": true, "docs/api/a.md": true, "docs/a.svg": true, "docs/a.md": false, "../a.svg": false} {
		if p.Ignored(filepath.Join(p.Root, name)) != want {
			t.Errorf("Ignored(%s) is not %v", name, want)
		}
	}
}

func TestAWorktreeFollowsItsRepositorysExclude(t *testing.T) {
	root := testenv.Tree(t, map[string]string{"main/a.md": ""})
	main, tree := filepath.Join(root, "main"), filepath.Join(root, "tree")
	runGit(t, main, "init", "--quiet")
	runGit(t, main, "add", ".")
	runGit(t, main, "commit", "--quiet", "--message=a")
	runGit(t, main, "worktree", "add", "--quiet", tree)
	write(t, filepath.Join(main, ".git/info/exclude"), "b.md")
	write(t, filepath.Join(tree, "b.md"), "")
	expect(t, found(t, openAt(t, tree), FindOptions{}), "a.md")
}
