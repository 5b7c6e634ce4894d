package python

import (
	"bytes"
	"encoding/json"
	"flag"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"nbcheck/internal/testenv"
)

var (
	seed     = flag.Uint64("seed", 1, "of the generated programs")
	programs = flag.Int("programs", 3000, "how many programs each property test generates")
	every    = flag.Int("every", 25, "compare every n-th file of a standard library")
	folder   = flag.String("folder", "", "compare this folder's .py files instead of a standard library")
)

// answer is what testdata/compiler.py says of a source.
type answer struct {
	Error  string
	Scopes []string
}

func askCPython(t *testing.T, interpreter string, sources []string, options ...string) []answer {
	t.Helper()
	input, err := json.Marshal(sources)
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(interpreter, append([]string{"-I", "testdata/compiler.py"}, options...)...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), os.Stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	var answers []answer
	if err := json.Unmarshal(output, &answers); err != nil || len(answers) != len(sources) {
		t.Fatalf("%d answers for %d sources: %v", len(answers), len(sources), err)
	}
	return answers
}

// difference is a source on which the parser and CPython disagree.
type difference struct{ source, what string }

// reportShortest fails the test with the differences that are easiest to read.
func reportShortest(t *testing.T, all []difference) {
	t.Helper()
	slices.SortFunc(all, func(a, b difference) int { return len(a.source) - len(b.source) })
	for _, d := range all[:min(len(all), 20)] {
		t.Errorf("%.400q\n\t%s", d.source, d.what)
	}
	if len(all) > 0 {
		t.Errorf("%d differences", len(all))
	}
}

// compareSyntax holds the parser to Python 3.15, and returns how many sources both accept.
func compareSyntax(t *testing.T, sources []string) (accepted int) {
	t.Helper()
	var differences []difference
	for i, want := range askCPython(t, testenv.GrammarPython(t), sources) {
		switch module, err := Parse(sources[i], TopLevelAwait); {
		case err == nil && want.Error != "":
			differences = append(differences, difference{sources[i], "accepted, but CPython says: " + want.Error})
		case err != nil && want.Error == "":
			differences = append(differences, difference{sources[i], "CPython accepts it, but: " + err.Message})
		case err == nil:
			accepted++
			module.Release()
		}
	}
	reportShortest(t, differences)
	t.Logf("%d sources, %d accepted", len(sources), accepted)
	return accepted
}

// compareScopes holds the binder to symtable in Python 3.13, the last that gives annotations no
// scope of their own. It returns how many scopes it compared.
func compareScopes(t *testing.T, sources []string) (scopes int) {
	t.Helper()
	var differences []difference
	for i, want := range askCPython(t, testenv.Python(t), sources, "--scopes") {
		module, err := Parse(sources[i], TopLevelAwait)
		if err != nil || want.Scopes == nil {
			continue
		}
		if got := describeScopes(module); !slices.Equal(got, want.Scopes) {
			differences = append(differences, difference{sources[i], "got " + without(got, want.Scopes) + "\n\twant " + without(want.Scopes, got)})
		}
		scopes += len(want.Scopes)
		module.Release()
	}
	reportShortest(t, differences)
	t.Logf("%d sources, %d scopes", len(sources), scopes)
	return scopes
}

func without(lines, others []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) }), " | ")
}

func describeScopes(m *Module) []string {
	kinds := [...]string{ClassScope: "class", FunctionScope: "function", ComprehensionScope: "function", TypeParamScope: "type", LazyTypeScope: "type"}
	used := map[*Symbol]bool{}
	for _, use := range m.Uses {
		used[use.Symbol] = true
	}
	var lines []string
	for scope := m.Scope.next; scope != nil; scope = scope.next {
		var names []string
		for symbol := scope.symbols; symbol != nil; symbol = symbol.next {
			switch {
			case !used[symbol] && symbol.roles&local == 0 || symbol.Name == classCell || symbol.Name == "__type_params__":
			// A type in a class tries the class's names and then the globals, which symtable calls global.
			case symbol.Variable == nil, symbol.Variable != symbol && symbol.Variable.Scope.Kind == ClassScope:
				names = append(names, symbol.Name+":global")
			case symbol.Variable == symbol:
				names = append(names, symbol.Name+":local")
			default:
				names = append(names, symbol.Name+":free")
			}
		}
		slices.Sort(names)
		if len(names) > 0 {
			lines = append(lines, kinds[scope.Kind]+" "+strings.Join(names, " "))
		}
	}
	slices.Sort(lines)
	return lines
}

// standardLibrary reads a share of an interpreter's own modules.
func standardLibrary(t *testing.T, interpreter string) []string {
	t.Helper()
	root := *folder
	if root == "" {
		output, err := exec.Command(interpreter, "-Ic", "import sysconfig; print(sysconfig.get_path('stdlib'), end='')").Output()
		if err != nil {
			t.Fatal(err)
		}
		root = string(output)
	}
	var sources []string
	seen := 0
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && (entry.Name() == "site-packages" || entry.Name() == "test") {
			return filepath.SkipDir
		}
		if err != nil || !entry.Type().IsRegular() || filepath.Ext(path) != ".py" {
			return err
		}
		seen++
		if seen%*every != 0 {
			return nil
		}
		content, err := os.ReadFile(path)
		if utf8.Valid(content) {
			sources = append(sources, strings.TrimPrefix(string(content), "\uFEFF"))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return sources
}

func TestSyntaxOfStandardLibrary(t *testing.T) {
	t.Parallel()
	if compareSyntax(t, standardLibrary(t, testenv.GrammarPython(t))) == 0 {
		t.Error("compared nothing")
	}
}

func TestScopesOfStandardLibrary(t *testing.T) {
	t.Parallel()
	if compareScopes(t, standardLibrary(t, testenv.Python(t))) == 0 {
		t.Error("compared nothing")
	}
}

func generated(make func(*rand.Rand) string) []string {
	random := rand.New(rand.NewPCG(*seed, 0))
	sources := []string{}
	for range *programs {
		sources = append(sources, make(random))
	}
	return sources
}

func TestSyntaxOfGeneratedPrograms(t *testing.T) {
	t.Parallel()
	for name, make := range map[string]func(*rand.Rand) string{
		"whole":   func(r *rand.Rand) string { return derive(r, "program") },
		"mutated": func(r *rand.Rand) string { return mutate(r, derive(r, "program")) },
		"scoped":  func(r *rand.Rand) string { return derive(r, "scoped") },
		"lexical": scramble,
	} {
		t.Run(name, func(t *testing.T) {
			if accepted := compareSyntax(t, generated(make)); accepted < *programs/50 || accepted > *programs-*programs/50 {
				t.Errorf("%d of %d are valid, so one side is hardly tested", accepted, *programs)
			}
		})
	}
}

func TestScopesOfGeneratedPrograms(t *testing.T) {
	t.Parallel()
	if scopes := compareScopes(t, generated(func(r *rand.Rand) string { return derive(r, "scoped") })); scopes < *programs/2 {
		t.Errorf("compared only %d scopes", scopes)
	}
}
