package coverage

import (
	"encoding/xml"
	"maps"
	"slices"
	"strings"
	"testing"

	"nbcheck/internal/config"
	"nbcheck/internal/notebook"
	"nbcheck/internal/project"
	"nbcheck/internal/source"
	"nbcheck/internal/testenv"
)

func TestOnlyNothingAndEverythingAreRoundFigures(t *testing.T) {
	for count, want := range map[Count]string{
		{}: "", {Statements: 9}: "0%", {Statements: 1000, Covered: 1}: "1%", {Statements: 1000, Covered: 999}: "99%",
		{Statements: 9, Covered: 9}: "100%", {2, 2, 2, 1}: "75%",
	} {
		if got := new(Summary).Shown(count); got != want {
			t.Errorf("%+v shows %q, want %q", count, got, want)
		}
	}
}

func TestPrecisionDecidesTheFigureAndTheThreshold(t *testing.T) {
	for _, c := range []struct {
		covered, precision int
		threshold          float64
		shown              string
		under              bool
	}{
		{79_600, 0, 80, "80%", false}, {79_600, 1, 80, "79.6%", true}, {80_400, 0, 80.2, "80%", true},
		{99_999, 2, 100, "99.99%", true}, {100_000, 2, 100, "100.00%", false}, {1, 2, 0, "0.01%", false},
	} {
		s, _ := Summarize([]*Document{{Account: Account{Cells: Count{Statements: 100_000, Covered: c.covered}}, Precision: c.precision}}, nil)
		if shown, under := s.Shown(s.Total()), s.IsUnder(c.threshold); shown != c.shown || under != c.under {
			t.Errorf("%+v: got %s and %v", c, shown, under)
		}
	}
}

var branching = File{
	Path: `a/<b>&".py`, Count: Count{8, 4, 6, 2},
	Executed: []int{1, 2, 9, 10}, Missing: []int{3, 5, 7, 12},
	ExecutedBranches: [][2]int{{2, 9}, {9, 10}}, MissingBranches: [][2]int{{2, 3}, {3, 5}, {3, 7}, {9, -1}},
}

func TestGaps(t *testing.T) {
	if got := branching.Gaps(); got != "3-7, 12, 9->exit" {
		t.Errorf("got %q", got)
	}
}

func TestExportsKeepBranchesAndNames(t *testing.T) {
	s := &Summary{Files: []File{branching}}
	want := "BRDA:2,0,0,1\nBRDA:2,0,1,0\nBRDA:3,0,0,-\nBRDA:3,0,1,-\nBRDA:9,0,0,1\nBRDA:9,0,1,0\nBRF:6\nBRH:2\nend_of_record\n"
	if got := string(s.LCOV()); !strings.HasSuffix(got, "LF:8\nLH:4\n"+want) {
		t.Errorf("LCOV is\n%s", got)
	}

	text, err := s.Cobertura("/project", "1", 0)
	var read coberturaReport
	if err != nil || xml.Unmarshal(text, &read) != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	if class := read.Packages[0].Classes[0]; class.File != branching.Path || class.Each[1].Condition != "50% (1/2)" || read.Lines != "0.5" {
		t.Errorf("Cobertura is\n%s", text)
	}
}

func TestPagesAddUpTheirGoProfiles(t *testing.T) {
	page := func(path, first, second string) *Document {
		text := "mode: set\nshop/a.go:1.1,2.2 2 " + first + "\nshop/a.go:4.1,4.9 1 " + second + "\nshop/b/b.go:1.1,1.9 1 0\n"
		return &Document{Account: Account{Path: path}, Go: &GoProfile{Dir: "go", Module: "shop", Text: text}}
	}
	s, err := Summarize([]*Document{page("one.md", "1", "0"), page("none.md", "0", "0"), page("two.md", "0", "1")}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if *s.Percent != 75 || !slices.Equal(s.Files[0].ReachedBy, []string{"one.md", "two.md"}) || !slices.Equal(s.Unreached, []string{"go/b/b.go"}) {
		t.Errorf("got %+v", s)
	}
}

func TestStatementsOfABlockThatNeverRan(t *testing.T) {
	for _, c := range []struct {
		language notebook.Language
		code     string
		want     []int
	}{
		{notebook.Python, "@a\ndef f(b,\n  c):\n 'doc'\n global d\n if b:\n  [1,\n 2]\n elif c:\n  pass\n else:\n  # note\n  %time e\n", []int{1, 2, 6, 7, 9, 10, 13}},
		{notebook.Python, "try:\n a\nexcept B:\n c\nfinally:\n d", []int{1, 2, 3, 4, 6}},
		{notebook.Python, "\nnot Python at\nall", []int{2}},
		{notebook.PyCon, ">>> if a:\n...     b\noutput\n>>> c\n", []int{1, 2, 4}},
	} {
		lines := statementLines(&notebook.Block{Language: c.language, Code: source.File("", c.code)})
		if got := slices.Sorted(maps.Keys(lines)); !slices.Equal(got, c.want) {
			t.Errorf("%q has statements on %v, want %v", c.code, got, c.want)
		}
	}
}

func TestFindSource(t *testing.T) {
	for _, c := range []struct{ all, want string }{
		{"kettle.py setup.py test_kettle.py lib/pot.py tests/helper.py docs/conf.py", "kettle.py lib/pot.py"},
		{"tool.py shop/__init__.py shop/data/load.py shop/tests/test_a.py tests/__init__.py", "shop/__init__.py shop/data/load.py"},
		{"tool.py src/cli.py src/shop/__init__.py", "src/cli.py src/shop/__init__.py"},
		{"packages/a/src/a/__init__.py packages/a/src/a/testing/fake.py examples/b/__init__.py", "packages/a/src/a/__init__.py packages/a/src/a/testing/fake.py"},
	} {
		files := map[string]string{"book.py": "# %%\n1\n"}
		for _, name := range strings.Fields(c.all) {
			files[name] = "x = 1\n"
		}
		p, err := project.Open(&config.Config{Root: testenv.Tree(t, files)})
		if err != nil {
			t.Fatal(err)
		}
		found, err := FindSource(p)
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(found.files, " "); got != c.want {
			t.Errorf("of %s\ngot  %s\nwant %s", c.all, got, c.want)
		}
	}
}
