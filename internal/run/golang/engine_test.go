package golang

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"nbcheck/internal/names/gocode"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/run/golang/interpreter"
	"nbcheck/internal/run/pagetest"
	"nbcheck/internal/sandbox"
)

func TestMain(m *testing.M) {
	sandbox.RunChildIfAsked()
	interpreter.RunChildIfAsked()
	// The command line's tests use this cache too, so the standard library is compiled only once.
	cache, err := os.UserCacheDir()
	if err = cmp.Or(err, os.Setenv("XDG_CACHE_HOME", filepath.Join(cache, "nbcheck-dev", "cache"))); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func setup(goEngine string) pagetest.Setup {
	return pagetest.Setup{
		Host: engine.Host{GoEngine: goEngine}, Uses: gocode.Uses,
		Engine: func(host *engine.Host) engine.Engine { return New(host) },
	}
}

func fence(code string) string { return "```go\n" + strings.TrimSpace(code) + "\n```\n\n" }

func TestCompiledPages(t *testing.T) { setup("auto").Fixtures(t, "testdata/pages") }

func TestInterpretedPages(t *testing.T) { setup("yaegi").Fixtures(t, "testdata/interpreted") }

// The programs in testdata/semantics are ordinary Go that yaegi gets wrong.
func TestSemantics(t *testing.T) {
	programs, _ := filepath.Glob("testdata/semantics/*.go")
	if len(programs) == 0 {
		t.Fatal("no programs")
	}
	var pages []string
	for _, program := range programs {
		code, err := os.ReadFile(program)
		if err != nil {
			t.Fatal(err)
		}
		want, err := os.ReadFile(strings.TrimSuffix(program, ".go") + ".want")
		if err != nil {
			t.Fatal(err)
		}
		pages = append(pages, fence(string(code))+"<!-- nbcheck: output -->\n```text\n"+string(want)+"```\n")
	}
	for i, run := range setup("auto").Run(t, pages...) {
		if result := run.Results[0]; result.Status != outcome.Passed || !result.Compared || result.Interpreted {
			t.Errorf("%s, compiled: %+v", programs[i], result)
		}
	}
	for i, run := range setup("yaegi").Run(t, pages...) {
		if result := run.Results[0]; result.Status == outcome.Failed || !result.Interpreted {
			t.Errorf("%s, interpreted: %+v", programs[i], result)
		}
	}
}

func TestWithoutToolchain(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	page := fence("fmt.Println(1) // Output: 1")
	if result := setup("auto").Run(t, page)[0].Results[0]; result.Status != outcome.Passed || !result.Interpreted {
		t.Errorf("by default: %+v", result)
	}
	if result := setup("toolchain").Run(t, page)[0].Results[0]; result.Status != outcome.Unverified || result.Missing != "go" {
		t.Errorf("with the toolchain chosen: %+v", result)
	}
}

func TestUnchangedBlocksAreNotBuiltAgain(t *testing.T) {
	page := fence("package main\nimport \"os\"\nfunc main() {\n\tinfo, _ := os.Stat(os.Args[0])\n\tprintln(info.Name())\n}")
	binary := func() os.FileInfo {
		name := strings.TrimSpace(outcome.Printed(setup("auto").Run(t, page)[0].Results[0].Outputs, outcome.Stderr))
		cache, _ := os.UserCacheDir()
		info, err := os.Stat(filepath.Join(cache, "nbcheck", "go", "bin", name))
		if err != nil {
			t.Fatal(err)
		}
		return info
	}
	if !os.SameFile(binary(), binary()) {
		t.Error("the program was built twice")
	}
}

func TestStackTraceShowsThePagesLines(t *testing.T) {
	result := setup("auto").Run(t, "# Tea\n\n"+fence("package main\nfunc boil() { panic(1) }\nfunc main() { boil() }"))[0].Results[0]
	printed := outcome.Printed(result.Outputs, outcome.Stderr)
	if result.Error.Detail != "line 5: in main.boil\nline 6: in main.main" || !strings.Contains(printed, "\tpage.md:5\n") {
		t.Errorf("detail %q, printed %q", result.Error.Detail, printed)
	}
}

func TestFixRewritesTheComment(t *testing.T) {
	const page = "> ```go\n> func Example() {\n> \tfmt.Println(\"a\\nb\")\n> \t// Output: old\n> }\n> ```\n"
	want := strings.Replace(page, "Output: old", "Output:\n> \t// a\n> \t// b", 1)
	for _, lineEnd := range []string{"\n", "\r\n"} {
		run := setup("auto").Run(t, strings.ReplaceAll(page, "\n", lineEnd))[0]
		if got := pagetest.Fixed(run); got != strings.ReplaceAll(want, "\n", lineEnd) {
			t.Errorf("got %q", got)
		}
	}
}

func TestFixKeepsWhatWentToStandardError(t *testing.T) {
	page := fence("println(1)\n// Output: 1")
	if run := setup("auto").Run(t, page)[0]; run.Results[0].Status != outcome.Failed || pagetest.Fixed(run) != page {
		t.Errorf("%s, and the page became %q", run.Results[0].Status, pagetest.Fixed(run))
	}
}
