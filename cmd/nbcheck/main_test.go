package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/tools/txtar"

	"nbcheck/internal/sandbox"
	"nbcheck/internal/testenv"
)

func TestMain(m *testing.M) {
	sandbox.RunChildIfAsked()
	testscript.Main(m, map[string]func(){"nbcheck": main})
}

// TestScript runs testdata/script. A script has the test environment's Python and the Go toolchain
// on PATH, a home of its own, and no CI variable. $REPO is this repository, $NEWEST_PYTHON the other
// interpreter, $R_BIN the folder of R, and $MARIMO the folder that holds marimo, under the condition [marimo].
func TestScript(t *testing.T) { runScripts(t, "../../testdata/script") }

// TestRuleExamples shows that each example of `nbcheck explain` gives its rule's finding.
func TestRuleExamples(t *testing.T) {
	paths, err := filepath.Glob("../../internal/diag/rules/*.txtar")
	if err != nil {
		t.Fatal(err)
	}
	scripts := map[string]string{}
	for _, path := range paths {
		example, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if last := len(example.Files) - 1; last >= 0 {
			name, command := filepath.Base(path), strings.TrimSpace(string(example.Files[last].Data))
			example.Comment = fmt.Appendf(nil, "exec sh -c '%s; test $? -lt 2'\nstdout '\\[%s\\]'\n", command, strings.TrimSuffix(name, ".txtar"))
			scripts[name] = string(txtar.Format(example))
		}
	}
	runScripts(t, testenv.Tree(t, scripts))
}

func runScripts(t *testing.T, folder string) {
	repo, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	python, newest, r := testenv.Python(t), testenv.NewestPython(t), testenv.R(t)
	cache, err := os.UserCacheDir()
	if err != nil {
		t.Fatal(err)
	}
	goCaches, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	buildCache, moduleCache, _ := strings.Cut(strings.TrimSpace(string(goCaches)), "\n")
	testscript.Run(t, testscript.Params{
		Dir:                 folder,
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		Setup: func(env *testscript.Env) error {
			binary, rest, _ := strings.Cut(env.Getenv("PATH"), string(os.PathListSeparator))
			env.Setenv("PATH", strings.Join([]string{binary, filepath.Dir(python), rest}, string(os.PathListSeparator)))
			env.Setenv("NBCHECK_BIN", binary)
			env.Setenv("HOME", t.TempDir())
			// Shared, since a cold Go build cache or font cache costs many seconds.
			env.Setenv("XDG_CACHE_HOME", filepath.Join(cache, "nbcheck-dev", "cache"))
			env.Setenv("HOST_GOCACHE", buildCache)
			env.Setenv("HOST_GOMODCACHE", moduleCache)
			env.Setenv("REPO", repo)
			env.Setenv("R_BIN", filepath.Dir(r))
			env.Setenv("RUSTUP_HOME", cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(os.Getenv("HOME"), ".rustup")))
			env.Setenv("NEWEST_PYTHON", newest)
			env.Setenv("MARIMO", os.Getenv("NBCHECK_TEST_MARIMO"))
			return nil
		},
		Condition: func(condition string) (bool, error) {
			if condition != "marimo" {
				return false, errors.New("unknown condition")
			}
			return os.Getenv("NBCHECK_TEST_MARIMO") != "", nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "cptree": copyTree},
	})
}

// exits is `exits CODE PROGRAM ARG...`: exec, with the exact exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if got != want {
		ts.Fatalf("exit code %d, want %d", got, want)
	}
}

// copyTree is `cptree FROM TO`.
func copyTree(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.CopyFS(ts.MkAbs(args[1]), os.DirFS(ts.MkAbs(args[0]))))
}
