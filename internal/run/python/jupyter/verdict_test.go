package jupyter

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"nbcheck/internal/compare"
	"nbcheck/internal/config"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/sandbox"
	"nbcheck/internal/testenv"
)

// In want, "..." stands for any text. The cases marked cold are also run over sockets.
var verdicts = []struct {
	name, cells, want string
	cold              bool
}{
	{"an error stops the notebook", "def f():\n    return 1 / 0\n%%%\n\n\nf()\n%%%\n1",
		"passed\nfailed [execution-failed 2:3 ZeroDivisionError: division by zero]\nblocked cell 2 failed", true},
	{"a syntax error", "x = 1\nx +", "failed [execution-failed 1:2 SyntaxError: invalid syntax]", false},
	{"lines after a continued magic", "\n%env A \\\n  1\nundefined", "failed [execution-failed 1:4 NameError: ...]", false},
	{"an error after await", "import asyncio\nawait asyncio.sleep(0)\n[][0]", "failed [execution-failed 1:3 IndexError: ...]", false},
	{"an exception group", "raise ExceptionGroup('two', [KeyError(1)])", "failed [execution-failed 1:1 ExceptionGroup: two...]", false},
	{"input", "input()", "failed [execution-failed 1:1 StdinNotImplementedError: ...]", false},
	{"an unknown magic", "%nope", "failed [execution-failed 1:1 UsageError: Line magic function `%nope` not found.]", false},
	{"under capture", "%%capture\nx = 1\n{}['k']", "failed [execution-failed 1:3 KeyError: 'k']", false},
	{"a usage error under capture", "%%capture\n%nope", "failed [execution-failed 1:2 UsageError: ...]", false},
	{"under time", "%%time\nx = 1\n{}['k']", "failed [execution-failed 1:3 KeyError: 'k']", false},
	{"under timeit", "%%timeit -n1 -r1\nx = 1\n{}['k']", "failed [execution-failed 1:3 KeyError: 'k']", false},
	{"a bad dedent", "\nif 1:\n        x = 1\n    y = 2", "failed [execution-failed 1:4 IndentationError: ...]", false},
	{"odd notes", "e = OSError('x'); e.__notes__ = 5; raise e", "failed [execution-failed 1:1 OSError: x]", false},
	{"a lone surrogate", "print('\\ud800')\n%%%\n1", "passed\npassed", false},
	{"a finalizer", "class A:\n    def __del__(self): 1 / 0\nA(); 1", "passed [background-error 1:2 an object's finalizer raised Zero...]", false},
	{"a script that is run", "open('s.py', 'w').write('1 / 0')\n%run s.py", "failed [execution-failed 1:... ZeroDivisionError: ...]", false},
	{"a script that exits", "open('s.py', 'w').write('raise SystemExit(0)')\n%run s.py\n%%%\n1", "passed\npassed", false},
	{"a broken repr", "class A:\n    def _repr_html_(self): raise OSError('no')\ndisplay(A())", "failed [execution-failed 1:2 OSError: no]", false},
	{"a repr from another cell", "class A:\n    def __repr__(self): raise OSError('no')\n%%%\nA()", "passed\nfailed [execution-failed 2:0 OSError: no]", false},
	{"an output that cannot be saved", "display({'application/x+json': {}, 'text/html': ['a']}, raw=True)\n%%%\ndisplay({'application/x.json': {}}, raw=True)",
		"passed\nfailed [execution-failed 2:0 the cell's `application/x.json` output is not text...]", true},
	{"a traceback shown on purpose", "try: 1 / 0\nexcept Exception: get_ipython().showtraceback()", "passed", false},
	{"failing commands", "1\n!exit 7\n%%%\nx = !exit 3\n%%%\n!true",
		"passed [shell-command-failed 1:2 `exit 7` exited with 7...]\npassed [shell-command-failed 2:1 `exit 3` exited with 3...]\npassed", true},
	{"a thread", "import threading\ndef work():\n    raise OSError('lost')\nt = threading.Thread(target=work); t.start(); t.join()",
		"passed [background-error 1:3 a thread raised OSError: lost]", false},
	{"a task", "import asyncio\nasyncio.get_running_loop().call_soon(lambda: 1 / 0)\nawait asyncio.sleep(0.01)",
		"passed [background-error 1:2 an asyncio task or callback raised ZeroDivisionError...]", false},
	{"a widget's callback", "import ipywidgets\nb = ipywidgets.Button()\nb.on_click(lambda _: 1 / 0)\nb.click()",
		"passed [background-error 1:3 a widget's callback or output area raised ZeroDivisionError...]", false},
	{"exit 0", "import sys; sys.exit(0)\n%%%\n1 / 0", "passed\nblocked cell 1 ended the program", false},
	{"exit()", "exit()\n%%%\n1 / 0", "passed\nblocked cell 1 ended the program", true},
	{"exit 3", "raise SystemExit(3)", "failed [execution-failed 1:1 SystemExit: 3]", false},
	{"a dead kernel", "# nbcheck: raises\nimport os; os._exit(0)\n%%%\n1", "failed [execution-failed 1:0 the kernel died: ...]\nblocked cell 1 failed", true},
	{"a crash", "import ctypes; ctypes.string_at(0)", "failed [execution-failed 1:0 the kernel died: ...egmentation...]", false},
	{"a time-out", "import time\ntime.sleep(60)  # slow\n%%%\n1", "failed [execution-failed 1:2 timed out after 300ms...]\nblocked cell 1 failed", true},
	{"a time-out in await", "import asyncio\n%%%\n1\nawait asyncio.sleep(60)  # slow", "passed\nfailed [execution-failed 2:2 timed out after ...]", false},
	{"a time-out in a command", "!true\n%%%\n1\n!sleep 60  # slow", "passed\nfailed [execution-failed 2:2 timed out after 300ms; speed it up, or allow more with --timeout]", false},
	{"a time-out that is ignored", "import signal, time\nsignal.signal(2, signal.SIG_IGN)\n%%%\nsignal.signal(2, signal.SIG_IGN); time.sleep(60)  # slow",
		"passed\nfailed [execution-failed 2:0 timed out after 300ms...]", false},
}

func TestVerdicts(t *testing.T) {
	files := map[string]string{}
	for i, test := range verdicts {
		files[fmt.Sprint(i, ".ipynb")] = pythonNotebook(test.cells)
	}
	root := testenv.Tree(t, files)
	for _, cold := range []bool{false, true} {
		b := newBench(t, root, func(shared *engine.Shared, _ *sandbox.Policy) { shared.Cold = cold })
		for i, test := range verdicts {
			if cold && !test.cold {
				continue
			}
			doc := b.read(fmt.Sprint(i, ".ipynb"))
			for _, block := range doc.Blocks {
				if strings.Contains(block.Code.Value, "# slow") {
					block.Markers.Timeout = 300 * time.Millisecond
				}
			}
			b.want(fmt.Sprintf("%s (cold: %t)", test.name, cold), summary(b.run(doc)), test.want)
		}
	}
}

func (b *bench) want(what, got, want string) {
	b.Helper()
	if !compare.Printed(want, got) {
		b.Errorf("%s:\ngot:\n%s\nwant:\n%s", what, got, want)
	}
}

func TestTracebackHasEveryFrameAtItsLine(t *testing.T) {
	b := newBench(t, testenv.Tree(t, map[string]string{
		"lib.py": "def call(f):\n    return f()\n",
		"nb.py": "# %%\nimport lib\ndef fail():\n    try:\n        {}[0]\n    except KeyError as e:\n        raise ValueError('bad') from e\n" +
			"\n# %%\nprint('last words')\nlib.call(fail)\n",
	}), nil)
	b.want("traceback", b.run(b.read("nb.py")).Results[1].Findings[0].Detail, `Traceback (most recent call last):
  nb.py:5 (cell 1, line 4), in fail
    {}[0]
KeyError: 0

The above exception was the direct cause of the following exception:

Traceback (most recent call last):
  nb.py:11 (cell 2, line 2)
    lib.call(fail)
  lib.py:2, in call
    return f()
  nb.py:7 (cell 1, line 6), in fail
    raise ValueError('bad') from e
ValueError: bad
Last output:
last words`)
}

func TestFramesOfTimedCodeAndOtherNotebooks(t *testing.T) {
	b := newBench(t, testenv.Tree(t, map[string]string{
		"lib.ipynb": pythonNotebook("1\n%%%\n\ndef inner():\n    return 1 / 0"),
		"nb.py":     "# %%\n# %run lib.ipynb\n\n# %%\n%%time\nx = 1\ndef outer():\n    inner()\n\n# %%\n'outer()'\n%time outer()\n",
	}), nil)
	b.want("traceback", b.run(b.read("nb.py")).Results[2].Findings[0].Detail, `...
  nb.py:12 (cell 3, line 2)
    %time outer()
  nb.py:8 (cell 2, line 4), in outer
    inner()
  lib.ipynb (cell 2, line 3), in inner
    return 1 / 0
ZeroDivisionError...`)
}

func TestADeadKernelsLastOutputIsKept(t *testing.T) {
	cells := "print('earlier')\n%%%\nimport os\nprint('sent', flush=True); print('waiting'); os._exit(1)"
	b := newBench(t, testenv.Tree(t, map[string]string{"nb.ipynb": pythonNotebook(cells)}), nil)
	b.want("detail", b.run(b.read("nb.ipynb")).Results[1].Findings[0].Detail, "Last output:\nsent\nwaiting")
}

func TestOnlyAnEditorsScriptHasAFileName(t *testing.T) {
	const cell = "# %%\nprint(open(__file__).readline())"
	b := newBench(t, testenv.Tree(t, map[string]string{
		"editor.py":   cell,
		"jupytext.py": "# ---\n# jupyter:\n#   kernelspec: {name: python3, language: python}\n# ---\n" + cell,
	}), nil)
	b.want("editor", outcome.Printed(b.run(b.read("editor.py")).Results[0].Outputs, outcome.Stdout), "# %%")
	b.want("jupytext", summary(b.run(b.read("jupytext.py"))), "failed [...NameError...]")
}

func TestNbmakeMetadata(t *testing.T) {
	withMetadata := func(nbmake string) string {
		return strings.Replace(pythonNotebook("x = 1\n%%%\nassert (x, y, len(In)) == (2, 3, 3)"), `"metadata": {}`, `"metadata": {"nbmake": `+nbmake+`}`, 1)
	}
	b := newBench(t, testenv.Tree(t, map[string]string{
		"good.ipynb": withMetadata(`{"mock": {"x": 2}, "post_cell_execute": ["y = 3", "print(y)"]}`),
		"bad.ipynb":  withMetadata(`{"post_cell_execute": ["assert x == 5"]}`),
	}), nil)
	good := b.run(b.read("good.ipynb"))
	b.want("mock", summary(good)+outcome.Printed(good.Results[0].Outputs, outcome.Stdout), "passed\npassed")
	b.want("post_cell_execute", summary(b.run(b.read("bad.ipynb"))), "failed [...AssertionError...nbmake metadata)]\nblocked cell 1 failed")
}

func TestWarningsAreErrors(t *testing.T) {
	b := newBench(t, testenv.Tree(t, map[string]string{
		"lib.py":   "import warnings\ndef old(text): warnings.warn(text, DeprecationWarning)\n",
		"nb.ipynb": pythonNotebook("import lib, warnings\nlib.old('this (is) known')\n!true\n%%%\n# nbcheck: raises\nlib.old('new')\n%%%\nwarnings.warn('this (is) known')"),
	}), func(shared *engine.Shared, _ *sandbox.Policy) {
		shared.Python = testenv.NewestPython(t)
		shared.Config.Python = config.Python{WarningsAreErrors: true, AllowedWarnings: []config.AllowedWarning{{Message: "(is) known", Module: "lib"}}}
	})
	b.want("warnings", summary(b.run(b.read("nb.ipynb"))), "passed\npassed\nfailed [execution-failed 3:1 UserWarning: this (is) known]")
}

func TestFloodsAreCut(t *testing.T) {
	b := newBench(t, testenv.Tree(t, map[string]string{
		"nb.ipynb": pythonNotebook("print('x' * (40 << 20)); print('end')\n%%%\ndisplay({'text/html': 'x' * (33 << 20)}, raw=True)\n%%%\nprint('next')"),
	}), nil)
	run := b.run(b.read("nb.ipynb"))
	b.want("notes", strings.Join(run.Notes, "\n"), "the output of cell 1 was cut...\nan output of cell 2 was cut...")
	flood := outcome.Printed(run.Results[0].Outputs, outcome.Stdout)
	if len(flood) > engine.BlockOutputLimit+1<<20 || !strings.HasSuffix(flood, "x\nend\n") {
		t.Errorf("kept %d bytes, ending in %q", len(flood), flood[max(len(flood)-20, 0):])
	}
	b.want("the next cell", outcome.Printed(run.Results[2].Outputs, outcome.Stdout), "next")
}

const bashKernel = `{"argv": ["python", "-m", "bash_kernel", "-f", "{connection_file}"], "language": "bash"}`

//go:embed testdata/asking_kernel.py
var askingKernel string

func TestKernelspecs(t *testing.T) {
	specs := testenv.Tree(t, map[string]string{
		"kernels/tuned/kernel.json": `{"argv": ["python", "-m", "ipykernel_launcher", "-f", "{connection_file}"], "env": {"FROM_SPEC": "yes ${SECRET} $SECRET $$"}}`,
		"kernels/dies/kernel.json":  `{"argv": ["sh", "-c", "echo no licence >&2; exit 4"]}`,
		"kernels/gone/kernel.json":  `{"argv": ["no-such-kernel-program"]}`,
		"kernels/torn/kernel.json":  `{"argv": [`,
		"kernels/alias/kernel.json": `{"argv": ["python", "-m", "ipykernel_launcher", "-f", "{connection_file}"]}`,
		"kernels/asks/kernel.json":  `{"argv": ["python", "{resource_dir}/asks.py", "{connection_file}"]}`,
		"kernels/asks/asks.py":      askingKernel,
		"kernels/bash/kernel.json":  bashKernel,
	})
	t.Setenv("JUPYTER_PATH", specs)
	t.Setenv("SECRET", "leaked")
	long := strings.Repeat("long", 30) // more than a socket's path holds
	t.Setenv("TMPDIR", filepath.Join(testenv.Tree(t, map[string]string{long + "/empty": ""}), long))
	tests := []struct{ kernel, language, cells, want string }{
		{"bash", "bash", "x=6\n%%%\necho $((x * 7))\n%%%\n(exit 3)\n%%%\ntrue",
			"passed\npassed\nfailed [execution-failed 3:0 the kernel reported an error: 3]\nblocked cell 3 failed\n42\nran on the kernel \"bash\"..."},
		{"Tuned", "python", "import os\n%%%\nprint(os.environ['FROM_SPEC'])", "passed\npassed\nyes ${SECRET} $SECRET $\nran on the kernel \"tuned\"..."},
		{"alias", "python", "import sys\n%%%\nprint('nbcheck_kernel' in sys.modules)", "passed\npassed\nTrue"},
		{"asks", "c", "1", "failed [execution-failed 1:0 the cell asks for input...]\nran on..."},
		{"garden", "python", "1\n%%%\nprint(42)", "passed\npassed\n42\nthe kernel \"garden\" is not installed, so it was replaced..."},
		{"julia-9", "julia", "1", "unverified the kernel \"julia-9\" is not installed..."},
		{"dies", "c", "1", "unverified the kernel \"dies\" could not start (...4: no licence)..."},
		{"gone", "c", "1", "unverified the kernel \"gone\" runs no-such-kernel-program, which is not installed..."},
		{"torn", "c", "1", "unverified ...kernel.json is not JSON with an argv..."},
	}
	files := map[string]string{}
	for _, test := range tests {
		files[test.kernel+".ipynb"] = ipynb(test.kernel, test.language, test.cells)
	}
	b := newBench(t, testenv.Tree(t, files), nil)
	for _, test := range tests {
		run := b.run(b.read(test.kernel + ".ipynb"))
		printed := outcome.Printed(run.Results[min(1, len(run.Results)-1)].Outputs, outcome.Stdout)
		b.want(test.kernel, summary(run)+printed+strings.Join(run.Notes, "\n"), test.want)
	}
}

func TestAnotherKernelsStartUpIsNoCellsOutput(t *testing.T) {
	t.Setenv("JUPYTER_PATH", testenv.Tree(t, map[string]string{"kernels/bash/kernel.json": bashKernel}))
	b := newBench(t, testenv.Tree(t, map[string]string{"nb.ipynb": ipynb("bash", "bash", "kill -9 $PPID")}), nil)
	run := b.run(b.read("nb.ipynb"))
	b.want("run", summary(run)+outcome.Printed(run.Results[0].Outputs, outcome.Stdout),
		"failed [execution-failed 1:0 the kernel died: it was ended by signal 9 (killed); the system may have run out of memory]")
}

func TestUnexpectedIpykernelStartsAfresh(t *testing.T) {
	python := environment(t, map[string]string{"env/site-packages/sitecustomize.py": "import ipykernel; ipykernel.version_info = (99, 0)"})
	b := newBench(t, testenv.Tree(t, map[string]string{"nb.ipynb": pythonNotebook("1")}),
		func(shared *engine.Shared, _ *sandbox.Policy) { shared.Python = python })
	b.want("run", summary(b.run(b.read("nb.ipynb")))+strings.Join(b.said, "\n"), "passed\nPython 3...\nStarting each kernel afresh...neither version 6 nor 7")
}

func TestMissingIpykernel(t *testing.T) {
	python := environment(t, nil)
	links, _ := filepath.Glob(filepath.Join(python, "..", "..", "lib", "*", "site-packages", "base.pth"))
	if err := os.Remove(links[0]); err != nil {
		t.Fatal(err)
	}
	b := newBench(t, testenv.Tree(t, map[string]string{"nb.ipynb": pythonNotebook("1")}),
		func(shared *engine.Shared, _ *sandbox.Policy) { shared.Python = python })
	b.want("run", summary(b.run(b.read("nb.ipynb"))), "unverified ... lacks ipykernel; run `... -m pip install ipykernel`, or pass --python")
}
