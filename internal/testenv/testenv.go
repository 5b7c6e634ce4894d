// Package testenv gives tests the real programs that scripts/test provisions. A test that lacks
// one fails, since a skipped test would pass in silence.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Python returns CPython 3.13, with ipykernel 7, nbclient, pandas, matplotlib, coverage and MkDocs.
func Python(t testing.TB) string { return Program(t, "python") }

// NewestPython returns CPython 3.14, with ipykernel 6 and nothing else.
func NewestPython(t testing.TB) string { return program(t, "NBCHECK_TEST_ENV_NEWEST", "python") }

// GrammarPython returns CPython 3.15, whose grammar the parser follows, with no packages.
func GrammarPython(t testing.TB) string { return program(t, "NBCHECK_TEST_ENV_GRAMMAR", "python") }

// R returns R, whose environment also has IRkernel and knitr.
func R(t testing.TB) string { return program(t, "NBCHECK_TEST_ENV_R", "R") }

// Program returns a program of the main test environment, or else of PATH.
func Program(t testing.TB, name string) string { return program(t, "NBCHECK_TEST_ENV", name) }

func program(t testing.TB, variable, name string) string {
	t.Helper()
	env := os.Getenv(variable)
	if env == "" {
		t.Fatalf("%s is not set: run the tests with scripts/test", variable)
	}
	for _, candidate := range []string{filepath.Join(env, "bin", name), name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	t.Fatalf("%s is neither in %s nor on PATH", name, env)
	return ""
}

// Tree writes files, by slash-separated path, into a new folder and returns it.
func Tree(t testing.TB, files map[string]string) string {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range files {
		path := filepath.Join(root, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

// Environment makes a virtual environment whose site-packages holds only these files, and returns its folder.
func Environment(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := Tree(t, nil)
	if out, err := exec.Command(Python(t), "-m", "venv", "--without-pip", dir).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	packages, _ := filepath.Glob(filepath.Join(dir, "lib", "python3.??", "site-packages"))
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(packages[0], name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}
