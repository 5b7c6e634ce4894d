package golang

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/testenv"
)

const teaSource = `package tea

import (
	"example.com/leaf"
	"example.com/tea/internal/water"
)

func Brew(strong bool) int {
	if strong {
		return 2 * leaf.Grams
	}
	return water.Litres()
}
`

// teaModule returns a module whose one dependency comes from where the extra files put it.
func teaModule(t *testing.T, extra map[string]string) string {
	files := map[string]string{
		"go.mod":                  "module example.com/tea\ngo 1.22\nrequire example.com/leaf v1.0.0\n",
		"tea.go":                  teaSource,
		"tea_test.go":             "package tea\nfunc init() { panic(\"tests must not run\") }\n",
		"internal/water/water.go": "package water\nfunc Litres() int { return 1 }\n",
		"cmd/tea/main.go":         "package main\nfunc main() { println() }\n",
		"menu.txt":                "green",
	}
	maps.Copy(files, extra)
	return testenv.Tree(t, files)
}

const leafSource = "package leaf\nconst Grams = 3\n"

var inWorkspace = map[string]string{
	"go.work": "go 1.22\nuse .\nreplace example.com/leaf => ./leaf\n", "leaf/go.mod": "module example.com/leaf\ngo 1.22\n", "leaf/leaf.go": leafSource,
}

func TestModulePages(t *testing.T) {
	s := setup("auto")
	s.Root = teaModule(t, map[string]string{
		"vendor/modules.txt":              "# example.com/leaf v1.0.0\n## explicit\nexample.com/leaf\n",
		"vendor/example.com/leaf/leaf.go": leafSource,
		"broken/broken.go":                "package broken\nvar Size int = \"large\"\n",
	})
	s.Fixtures(t, "testdata/module")
}

func TestAnEditOfTheModuleIsSeen(t *testing.T) {
	s := setup("auto")
	s.Root = teaModule(t, inWorkspace)
	page := fence("fmt.Println(tea.Brew(true)) // Output: 6")
	if result := s.Run(t, page)[0].Results[0]; result.Status != outcome.Passed {
		t.Fatalf("before: %+v", result)
	}
	if err := os.WriteFile(filepath.Join(s.Root, "tea.go"), []byte(strings.Replace(teaSource, "2 *", "3 *", 1)), 0o644); err != nil {
		t.Fatal(err)
	}
	if result := s.Run(t, page)[0].Results[0]; len(result.Mismatches) != 1 || result.Mismatches[0].Got != "9" {
		t.Errorf("after: %+v", result)
	}
}

func TestMissingDependencyIsUnverified(t *testing.T) {
	t.Setenv("GOMODCACHE", t.TempDir())
	const sum = " h1:AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=\n"
	s, e := setup("auto"), (*Engine)(nil)
	s.Engine = func(shared *engine.Shared) engine.Engine { e = New(shared); return e }
	s.Root = teaModule(t, map[string]string{"go.sum": "example.com/leaf v1.0.0" + sum + "example.com/leaf v1.0.0/go.mod" + sum})
	program := fence("package main\nimport \"example.com/tea\"\nfunc main() { tea.Brew(true) }")
	results := s.Run(t, fence("println()")+program+strings.Repeat(fence("tea.Brew(true)"), 20))[0].Results
	if results[0].Status != outcome.Passed {
		t.Errorf("without the dependency: %+v", results[0])
	}
	for _, result := range results[1:] {
		if result.Status != outcome.Unverified || result.Missing != missingModule || !strings.Contains(result.Reason, "lacks example.com/leaf v1.0.0;") {
			t.Fatalf("got %+v", result)
		}
	}
	for _, p := range e.pages {
		if len(p.targets) > 3 {
			t.Errorf("%d programs were built, though one build shows what is missing", len(p.targets))
		}
	}
}

func TestACheckoutBehindALink(t *testing.T) {
	s := setup("auto")
	s.Root = filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(teaModule(t, inWorkspace), s.Root); err != nil {
		t.Fatal(err)
	}
	if result := s.Run(t, fence("fmt.Println(tea.Brew(true)) // Output: 6"))[0].Results[0]; result.Status != outcome.Passed {
		t.Errorf("got %+v", result)
	}
}

func TestWorkspaces(t *testing.T) {
	for name, files := range map[string]map[string]string{
		"a page between its modules": {
			"go.work": "go 1.22\nuse ./cup\nuse ./leaf\n", "cup/go.mod": "module example.com/cup\ngo 1.22\n",
			"leaf/go.mod": "module example.com/leaf\ngo 1.22\n", "leaf/leaf.go": leafSource,
		},
		"a module that it leaves out": {
			"go.work": "go 1.22\nuse ./cup\n", "cup/go.mod": "module example.com/cup\ngo 1.22\n",
			"go.mod": "module example.com/leaf\ngo 1.22\n", "leaf.go": leafSource,
		},
	} {
		s := setup("auto")
		s.Root = testenv.Tree(t, files)
		if result := s.Run(t, fence("fmt.Println(leaf.Grams) // Output: 3"))[0].Results[0]; result.Status != outcome.Passed {
			t.Errorf("%s: %+v", name, result)
		}
	}
}

// The cover tool lengthens lines, so the compiler's columns are not the page's.
func TestCoverageBlamesTheRightBlock(t *testing.T) {
	// A link on the way to the cache must not hide the go.work that a measured build writes there.
	cache, err := os.UserCacheDir()
	link := filepath.Join(t.TempDir(), "cache")
	if err := cmp.Or(err, os.Symlink(cache, link)); err != nil {
		t.Fatal(err)
	}
	t.Setenv("XDG_CACHE_HOME", link)
	s := setup("auto")
	s.Root = teaModule(t, inWorkspace)
	s.Shared.Coverage = &engine.Coverage{GoProfile: func(*engine.Job, string, string, string) {}}
	results := s.Run(t, fence("func pour() { spill() }")+fence("tea.Brew(true)"))[0].Results
	if results[0].Status != outcome.Failed || results[0].Error.At.Line != 2 || results[1].Status != outcome.Passed {
		t.Errorf("got %+v and %+v", results[0], results[1])
	}
}

func TestCoverage(t *testing.T) {
	s := setup("auto")
	s.Root = teaModule(t, inWorkspace)
	var got []string
	s.Shared.Coverage = &engine.Coverage{GoProfile: func(_ *engine.Job, dir, modulePath, profile string) {
		got = append(got, dir+" "+modulePath+"\n"+profile)
	}}
	s.Run(t,
		fence("tea.Brew(true)")+fence("log.Fatal()")+fence("go panic(1)\nselect {}"),
		fence("package main\nimport \"example.com/tea\"\nfunc main() { tea.Brew(false) }"),
		fence("println()"))
	profile := func(strong, weak string) string {
		return s.Root + " example.com/tea\nmode: set\n" +
			"example.com/tea/cmd/tea/main.go:2.13,2.26 1 0\n" +
			"example.com/tea/internal/water/water.go:2.19,2.31 1 " + weak + "\n" +
			"example.com/tea/tea.go:12.2,12.23 1 " + weak + "\n" +
			"example.com/tea/tea.go:8.28,9.12 1 1\n" +
			"example.com/tea/tea.go:9.12,11.3 1 " + strong + "\n"
	}
	if want := []string{profile("1", "0"), profile("0", "1")}; !slices.Equal(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestModuleOutsideTheProjectIsUnverified(t *testing.T) {
	s := setup("auto")
	s.Root = filepath.Join(testenv.Tree(t, map[string]string{
		"tea/go.mod":   "module example.com/tea\ngo 1.22\nrequire example.com/leaf v1.0.0\nreplace example.com/leaf => ../leaf\n",
		"leaf/go.mod":  "module example.com/leaf\ngo 1.22\n",
		"leaf/leaf.go": leafSource,
	}), "tea")
	if result := s.Run(t, fence("println(leaf.Grams)"))[0].Results[0]; result.Status != outcome.Unverified || !strings.Contains(result.Reason, "sandbox.read") {
		t.Errorf("got %+v", result)
	}
}

func TestAPageThatUsesItsModulesPackageMeansItThroughout(t *testing.T) {
	s := setup("auto")
	s.Root = teaModule(t, map[string]string{
		"go.mod": "module example.com/tea\ngo 1.22\n", "token/token.go": "package token\ntype Token string\nconst Leaf Token = \"leaf\"\n",
	})
	pages := s.Run(t, fence("func show(t token.Token) { println(t) }")+fence("show(token.Leaf)\n_ = token.NewFileSet()"), fence("var _ token.Token = token.ADD"))
	for _, result := range append(pages[0].Results, pages[1].Results...) {
		if result.Status != outcome.Passed {
			t.Errorf("%s: %s", result.Block.Code.Value, result.Reason)
		}
	}
}
