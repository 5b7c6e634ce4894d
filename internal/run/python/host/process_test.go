package host

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"nbcheck/internal/compare"
	"nbcheck/internal/config"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/sandbox"
	"nbcheck/internal/testenv"
)

func TestMain(m *testing.M) {
	sandbox.RunChildIfAsked()
	os.Exit(m.Run())
}

var plain = &Script{Module: "nbcheck_plain", Files: os.DirFS("testdata"), Leading: func(job *engine.Job) []string {
	return []string{job.Blocks[0].Code.Value}
}}

func newHost(t *testing.T, python string, files map[string]string) *Host {
	root := testenv.Tree(t, files)
	box, err := sandbox.Open(t.Context(), sandbox.Policy{Project: root})
	if err != nil {
		t.Fatal(err)
	}
	h := New(&engine.Shared{Config: &config.Config{Root: root}, Box: box, Python: python})
	t.Cleanup(func() {
		h.Close()
		box.Close()
	})
	return h
}

// newJob makes a page in the project's root, with a fence for each piece of code.
func newJob(t *testing.T, h *Host, code ...string) *engine.Job {
	page := "```python\n" + strings.Join(code, "\n```\n\n```python\n") + "\n```\n"
	doc := notebook.Read(filepath.Join(h.Config.Root, "page.md"), page, notebook.Options{})
	job := engine.NewLedger(doc, engine.Rules{Timeout: time.Minute}, nil).Job(doc.Blocks)
	_, err := h.Interpreter(t.Context())
	if _, lacking := errors.AsType[*Unavailable](err); err != nil && !lacking {
		t.Fatal(err)
	}
	if job.Workspace, err = h.Box.Workspace(sandbox.WorkspaceOptions{Name: "page"}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { job.Workspace.Close() })
	return job
}

// transcript runs a job, and returns what each block printed and raised, and the findings.
func transcript(t *testing.T, h *Host, job *engine.Job) string {
	t.Helper()
	process, err := h.Start(t.Context(), plain, job)
	if err != nil {
		t.Fatal(err)
	}
	var results []*outcome.Result
	for _, block := range job.Blocks {
		result, _, err := process.Run(t.Context(), block, map[string]any{"block": job.Index(block), "code": block.Code.Value})
		if err != nil {
			t.Fatal(err)
		}
		results = append(results, result)
	}
	process.Close(t.Context())
	var parts []string
	for _, result := range results {
		text := outcome.Printed(result.Outputs, outcome.Stdout)
		if result.Error != nil {
			text += result.Error.Text + "\n" + result.Error.Detail
		}
		for _, finding := range result.Findings {
			text += fmt.Sprintf("%d: %s\n", finding.Line, finding.Message)
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, "--\n")
}

func want(t *testing.T, what, got, want string) {
	t.Helper()
	if !compare.Printed(want, got) {
		t.Errorf("%s:\ngot:\n%s\nwant:\n%s", what, got, want)
	}
}

func TestRun(t *testing.T) {
	for _, cold := range []bool{false, true} {
		h := newHost(t, testenv.Python(t), nil)
		h.Cold = cold
		for code, expected := range map[string]string{
			"import os; print(1); os.system('echo 2'); print(3, end='')|print('x' * 200000, 4)": "1\n2\n3--\nxx... 4",
			"input()":                          "EOF when reading a line\n...",
			"def f(): f()|f()":                 "--\nmaximum recursion...\n  page.md:6\n    f()\n  page.md:2, in f\n    def f(): f()\n  [... times in all]\nRecursionError...",
			"raise OSError('é\\ud800' * 9000)": "é...(18000 characters in all)\n...",
			"import os; os.fork() and os.wait()|print('once')":               "--\nonce",
			"import os; print('bye'); os._exit(3)":                           "bye\nPython died: ...3",
			"import threading; threading.Timer(0.01, lambda: [][0]).start()": "2: a thread raised IndexError: list index out of range",
		} {
			want(t, code, transcript(t, h, newJob(t, h, strings.Split(code, "|")...)), expected)
		}
	}
}

func TestExitFlushesFilesAndRunsHandlers(t *testing.T) {
	h := newHost(t, testenv.Python(t), nil)
	job := newJob(t, h, "import atexit; f = open('out.txt', 'w'); f.write('a'); atexit.register(f.write, 'b')")
	transcript(t, h, job)
	if files, err := job.Workspace.Collect([]string{"out.txt"}); string(files["out.txt"]) != "ab" {
		t.Errorf("got %q, %v", files, err)
	}
}

func TestPreloading(t *testing.T) {
	// A module that was preloaded has seen the warm process's folder.
	const witness = "import os; early = os.getcwd() == '/'\n"
	python := testenv.Environment(t, map[string]string{
		"numpy.py":       witness + "os.environ['SET_AT_IMPORT'] = 'kept'",
		"pandas.py":      witness + "try: import optional\nexcept ImportError: pass",
		"scipy.py":       witness + "print('hello')",
		"sklearn.py":     witness + "import warnings; warnings.warn('old')",
		"seaborn.py":     witness + "import ipywidgets",
		"xarray.py":      witness + "import threading; threading.Thread(target=threading.Event().wait, daemon=True).start()",
		"statsmodels.py": witness + "import own",
		"networkx.py":    witness + "os.mkdir(os.path.expanduser('~/.made'))",
		"ipywidgets.py":  "",
		"own.pth":        testenv.Tree(t, map[string]string{"own.py": "", "pyproject.toml": ""}),
	})
	for _, test := range []struct{ name, before, module, beside, want string }{
		{"safe", "", "pandas", "data.csv", "True True kept"},
		{"prints", "", "scipy", "", "hello\nTrue False kept"},
		{"warns", "", "sklearn", "", "True False kept"},
		{"imports ipywidgets", "", "seaborn", "", "True False kept"},
		{"starts a thread", "", "xarray", "", "True False kept"},
		{"writes in the home", "", "networkx", "", "False False kept"},
		{"imports an editable package", "", "statsmodels", "", "True False kept"},
		{"a dependency is shadowed", "", "pandas", "optional.py", "False False kept"},
		{"a standard module is shadowed", "import statistics\n", "pandas", "statistics.py", "False False kept"},
		{"a statement comes first", "x = 1\n", "pandas", "", "False False kept"},
	} {
		h := newHost(t, python, map[string]string{cmp.Or(test.beside, "README"): ""})
		job := newJob(t, h, fmt.Sprintf("%simport numpy, os, %s as m\nprint(numpy.early, m.early, os.environ['SET_AT_IMPORT'])", test.before, test.module))
		h.Prepare(t.Context(), plain, []*engine.Job{job, job})
		want(t, test.name, transcript(t, h, job), test.want)
	}
}

func TestForksDoNotShareRandomState(t *testing.T) {
	h := newHost(t, testenv.Python(t), nil)
	const code = "import numpy.random, random\nprint(numpy.random.random(), random.random())"
	jobs := []*engine.Job{newJob(t, h, code), newJob(t, h, code)}
	h.Prepare(t.Context(), plain, jobs)
	first, second := strings.Fields(transcript(t, h, jobs[0])), strings.Fields(transcript(t, h, jobs[1]))
	if len(first) != 2 || first[0] == second[0] || first[1] == second[1] {
		t.Errorf("got %q and %q", first, second)
	}
}

func TestHook(t *testing.T) {
	h := newHost(t, testenv.Environment(t, map[string]string{"numpy.py": "import os; early = os.getcwd() == '/'"}), nil)
	var got, other string
	h.Hooks = []*Hook{{
		Source: "log = []\nprepare = start = log.append\ndef register(*args): log.append(args)\ndef stop(): return log",
		Config: "once", Never: []string{"numpy"},
		Start: func(job *engine.Job) any { return filepath.Base(job.Doc.Path) },
		Done:  func(_ *engine.Job, result json.RawMessage) { got = string(result) },
	}, {
		Source: "def stop(): return 2",
		Done:   func(_ *engine.Job, result json.RawMessage) { other = string(result) },
	}}
	job := newJob(t, h, "import numpy", "print(numpy.early)")
	h.Prepare(t.Context(), plain, []*engine.Job{job, job})
	want(t, "a measured package", transcript(t, h, job), "--\nFalse")
	want(t, "calls", got, `["once", "page.md", ["<block 0>", 0, null], ["<block 1>", 1, null]]`)
	want(t, "the other hook", other, "2")
}

func TestImportable(t *testing.T) {
	h := newHost(t, testenv.Python(t), map[string]string{"local.py": "1 / 0"})
	job := newJob(t, h, "1")
	python, err := h.Interpreter(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for module, expected := range map[string]bool{"local": true, "json.tool": true, "absent": false, "absent.part": false} {
		if got, err := python.Importable(t.Context(), job.Workspace, job.Dir(), module); got != expected || err != nil {
			t.Errorf("%s: got %t, %v", module, got, err)
		}
	}
}

func TestBrokenInterpreter(t *testing.T) {
	h := newHost(t, "", map[string]string{".venv/bin/python": "#!/bin/sh\necho no such version >&2; exit 127"})
	t.Setenv("VIRTUAL_ENV", "")
	if err := os.Chmod(filepath.Join(h.Config.Root, ".venv/bin/python"), 0o755); err != nil {
		t.Fatal(err)
	}
	_, err := h.Start(t.Context(), plain, newJob(t, h, "1"))
	if _, ok := errors.AsType[*Unavailable](err); !ok {
		t.Fatalf("got %v", err)
	}
	want(t, "reason", err.Error(), ".venv/bin/python, from the project's .venv, does not work as Python (...127: no such version)...")
}
