package names

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"nbcheck/internal/diag"
	"nbcheck/internal/testenv"
)

var (
	seed      = flag.Uint64("seed", 1, "of the generated notebooks")
	notebooks = flag.Int("notebooks", 150, "how many notebooks each property test generates")
)

// The statements of generated notebooks, in which each $ becomes a name. All of their code runs.
var (
	// Whether these fail follows from their order alone.
	straight = []string{
		"$ = 1", "$ = 1", "$ = 1", "$, $ = 1, 1", "import os as $", "$ = $", "$", "del $", "$: int", "($ := 1)", "[$ for $ in [$]]", "f'{$}'",
		"def $(p=$): pass", "class $: $ = $", "def f($): $\nf(1)", "def f():\n  $ = $\nf()", "type $ = int",
		"try: $\nexcept NameError: pass",
	}
	// Of these, the check may miss a failure, but must not make one up.
	winding = []string{
		"if True: $ = $", "for $ in [1, 2]: $", "for i in [0, 1]:\n  if i: $\n  $ = i", "try: 1 / 0\nexcept Exception as $: $", "if True: del $",
		"def g():\n  global $\n  $ = 1\ng()", "'g' in dir() and g()", "[($ := $) for i in [1]]", "(lambda $: $)(1)", "%time $ = $",
		"match 1:\n  case $: $", "def h():\n  def inner(): $\n  $ = 1\n  inner()\nh()", "class C:\n  $ = 1\n  def m(): $\nC.m()",
		"def h():\n  $ = 1\n  for i in [0, 1]:\n    if i: $\n    $ = i\nh()",
	}
	// Each of these is a cell's whole part in marimo's graph.
	linked = []string{"$ = 1", "$ = $", "$", "print($)", "import os as $", "def $(): return $", "$: int", "[$ for _ in []]", "class $: pass", "del $"}
)

func randomCells(random *rand.Rand, statements []string, names string, most int) []string {
	cells := make([]string, 1+random.IntN(most))
	for i := range cells {
		cells[i] = statements[random.IntN(len(statements))]
		for strings.Contains(cells[i], "$") {
			cells[i] = strings.Replace(cells[i], "$", string(names[random.IntN(len(names))]), 1)
		}
	}
	return cells
}

func TestGeneratedNotebooksAgreeWithIPython(t *testing.T) {
	t.Parallel()
	random, root := rand.New(rand.NewPCG(*seed, 0)), t.TempDir()
	var runs []run
	for range *notebooks {
		runs = append(runs,
			run{root, []string{strings.Join(append([]string{"a = 1"}, randomCells(random, straight, "ab", 5)...), "\n")}},
			run{root, []string{strings.Join(append([]string{"a = 1"}, randomCells(random, slices.Concat(straight, winding), "ab", 6)...), "\n")}})
	}
	clean := 0
	for i, errors := range ask(t, "ipython.py", runs) {
		found := predicted(check(root, "example.ipynb", ipynb(runs[i].Cells)))
		if len(errors) == 0 {
			clean++
		}
		if len(errors) == 0 && len(found) > 0 || len(errors) > 0 && i%2 == 0 && !slices.Contains(found, errors[0]) {
			t.Errorf("%q: IPython meets %q, and the check finds %q", runs[i].Cells, errors, found)
		}
	}
	if clean < len(runs)/10 || clean > len(runs)*9/10 {
		t.Errorf("%d of %d run clean, so one side is hardly tested", clean, len(runs))
	}
}

func TestGeneratedGraphsAgreeWithMarimo(t *testing.T) {
	t.Parallel()
	marimo := os.Getenv("NBCHECK_TEST_MARIMO")
	if marimo == "" {
		t.Skip("NOT TESTED: set NBCHECK_TEST_MARIMO to the folder that holds marimo")
	}
	random, files := rand.New(rand.NewPCG(*seed, 0)), map[string]string{}
	for i := range *notebooks {
		files[fmt.Sprintf("%d.py", i)] = marimoFile(randomCells(random, linked, "abcd", 5))
	}
	root := testenv.Tree(t, files)
	paths, _ := filepath.Glob(filepath.Join(root, "*.py"))
	for i, want := range ask(t, "marimo_graph.py", paths, "PYTHONPATH="+marimo) {
		name := filepath.Base(paths[i])
		var got []string
		for _, f := range check(root, name, files[name]).Findings {
			switch {
			case f.Rule == diag.DependencyCycle:
				got = append(got, string(f.Rule))
			// marimo is blind to a read that fails although some cell claims the name.
			case f.Rule != diag.UsedBeforeBound && !strings.Contains(f.Message, "annotated"):
				got = append(got, string(f.Rule)+" "+f.Subject)
			}
		}
		// A cycle through a name with several definitions, or with none, is left to that name's finding.
		if all := strings.Join(want, " "); strings.Contains(all, "multiple") || strings.Contains(all, "unbound") && strings.Contains(files[name], "del ") {
			got, want = append(got, "dependency-cycle"), append(want, "dependency-cycle")
		}
		slices.Sort(got)
		slices.Sort(want)
		got, want = slices.Compact(got), slices.Compact(want)
		if !slices.Equal(got, want) {
			t.Errorf("%s\nmarimo finds %q, and the check %q", files[name], want, got)
		}
	}
}

// FuzzCheck requires a verdict on any text, as cells of each format.
func FuzzCheck(f *testing.F) {
	random, root := rand.New(rand.NewPCG(*seed, 0)), f.TempDir()
	magics := []string{"%timeit -n1 -v $ $", "%%capture $\n$", "%store -r $", "%run -m $", "%%bash --out=$", "%aimport $.$", "time $", "/$ $", "$?",
		">>> $", "globals()['$'] = 1", "from $ import *", "__all__ = ['$']", "sys.modules[__name__].$ = 1", "var('$')", "$  # noqa"}
	for range 40 {
		f.Add(strings.Join(randomCells(random, slices.Concat(winding, magics), "ab", 4), "\n---\n"))
	}
	f.Fuzz(func(t *testing.T, text string) {
		cells := example{text: text}.cells()
		page := "```python\n" + strings.Join(cells, "\n```\n```pycon\n") + "\n```\n"
		for name, content := range map[string]string{"a.ipynb": ipynb(cells), "a.py": marimoFile(cells), "a.md": page} {
			for _, finding := range check(root, name, content).Findings {
				if finding.Line < 1 || finding.Column < 1 || finding.Message == "" {
					t.Errorf("%s: %+v", name, finding)
				}
			}
		}
	})
}
