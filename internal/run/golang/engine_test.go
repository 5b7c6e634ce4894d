package golang

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"nbcheck/internal/gocode"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/run/golang/interpreter"
	"nbcheck/internal/run/golang/program"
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
		Shared: engine.Shared{GoEngine: goEngine}, Uses: gocode.Uses,
		Engine: func(shared *engine.Shared) engine.Engine { return New(shared) },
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

// cachedProgram runs a page that must pass, and returns the file that was built for it.
func cachedProgram(t *testing.T, page string) string {
	s, e := setup("auto"), (*Engine)(nil)
	s.Engine = func(shared *engine.Shared) engine.Engine { e = New(shared); return e }
	if result := s.Run(t, page)[0].Results[0]; result.Status != outcome.Passed {
		t.Fatalf("got %+v", result)
	}
	for _, p := range e.pages {
		for _, built := range p.targets {
			if _, err := os.Stat(p.folder); err == nil {
				t.Errorf("%s was left behind", p.folder)
			}
			return built.binary
		}
	}
	return ""
}

func TestUnchangedBlocksAreNotBuiltAgain(t *testing.T) {
	built := func() os.FileInfo {
		info, err := os.Stat(cachedProgram(t, fence("println()")))
		if err != nil {
			t.Fatal(err)
		}
		return info
	}
	if !os.SameFile(built(), built()) {
		t.Error("the program was built twice")
	}
}

func TestABlockCannotReadTheCache(t *testing.T) {
	cachedProgram(t, fence(fmt.Sprintf("_, err := os.ReadFile(%q)\nfmt.Println(err != nil) // Output: true", cachedProgram(t, fence("println()")))))
}

// A chain's programs are planned with work in proportion to its length.
func TestALongChain(t *testing.T) {
	chain := func(length int) string {
		page := fence("type N int\nv0 := N(0)")
		for i := 1; i < length; i++ {
			page += fence(fmt.Sprintf("v%d := v%d + 1", i, i-1))
		}
		return page + fence(fmt.Sprintf("func (N) String() string { return \"n\" }\nfmt.Println(v%d, int(v%[1]d)) // Output: n %[1]d", length-1))
	}
	allocated := func(length int) uint64 {
		doc := notebook.Read("/page.md", chain(length), notebook.Options{})
		page := gocode.Read(doc)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		program.Plan(page, doc.Blocks, func(*notebook.Block) bool { return false })
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	if short, long := allocated(250), allocated(1000); long > 6*short {
		t.Errorf("four times the blocks took %d bytes in place of %d", long, short)
	}
	for _, result := range setup("auto").Run(t, chain(maxInlinedDepth+1))[0].Results {
		if result.Status != outcome.Passed {
			t.Fatalf("got %+v", result)
		}
	}
}

func TestStackTraceShowsThePagesLines(t *testing.T) {
	result := setup("auto").Run(t, "# Tea\n\n"+fence("package main\nfunc boil() { panic(1) }\nfunc main() { boil() }"))[0].Results[0]
	printed := outcome.Printed(result.Outputs, outcome.Stderr)
	if result.Error.Detail != "line 5: in main.boil\nline 6: in main.main" || !strings.Contains(printed, "\tpage.md:5\n") {
		t.Errorf("detail %q, printed %q", result.Error.Detail, printed)
	}
}

func TestStackTraceShowsWhereAGoroutineStarted(t *testing.T) {
	result := setup("auto").Run(t, fence("package main\nfunc boil() { panic(1) }\nfunc main() { go boil(); select {} }"))[0].Results[0]
	if result.Error.Detail != "line 3: in main.boil\nline 4: started in main.main" {
		t.Errorf("detail %q", result.Error.Detail)
	}
}

func TestFixRewritesTheComment(t *testing.T) {
	const page = "> ```go\n> func Example() {\n> \tfmt.Println(\"a\\nb\")\n> \t// Output: old\n> }\n> ```\n"
	want := strings.Replace(page, "Output: old", "Output:\n> \t// a\n> \t// b", 1)
	for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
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
