package gocode

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"nbcheck/internal/excerpt"
	"nbcheck/internal/notebook"
	"nbcheck/internal/testenv"
)

func TestElisionOnAPageOfExcerpts(t *testing.T) {
	for code, isFault := range map[string]bool{
		"func f() {":                             false,
		"func f() {\n\tg()\n\t// and so on":      false,
		"db := // your own\nq := New(db)":        false,
		"var key []byte = /* yours */\n_ = key":  false,
		"key := <your key>":                      false,
		"f()\n\n# Try it\ncurl -X POST lamps":    false,
		"a := f()\na.Get(key any) any // or nil": false,
		"package main\nimport \"os\"":            false,
		"import (\n+\t\"os\"\n)":                 false,
		"package main\nlamp := 1":                false,
		"templ lamp(on bool) {\n\t<b>on</b>\n}":  false,
		"lamp := import(\"lamp\")":               false,
		"type Lamp\n  func New() *Lamp":          false,
		"type Lamp\n  // On.\n  func On()":       false,
		"type {Name}Lamp struct{}":               false,

		"func f() {\n\tg()":                       true,
		"g.f(a b)":                                true,
		"a := T{\n\tb: 1\n\tc: 2,\n}\n...":        true,
		"package main\nfunc main() {}\nlamp := 1": true,
	} {
		doc := page(filepath.Join(t.TempDir(), "page.md"), code)
		excerpts := excerpt.Of(doc, isProposal)
		patient, strict := Check(doc, excerpts, noExemption), Check(doc, nil, noExemption)
		patient.Merge(excerpts.Verdict(noExemption))
		if (len(patient.Findings) > 0) != isFault || len(patient.Findings)+len(patient.Unchecked) != 1 || len(strict.Findings) != 1 {
			t.Errorf("%q: got %+v, and strictly %+v", code, patient, strict)
		}
	}
}

func TestAnUnimportedPackageIsTheModulesOnlyOnItsOwnPage(t *testing.T) {
	root := testenv.Tree(t, map[string]string{
		"go.mod":         "module example.com/shop\n",
		"redis/redis.go": "package redis\nfunc Start() {}\n",
	})
	for name, findings := range map[string]int{"redis.md": 1, "quickstart.md": 0} {
		doc := page(filepath.Join(root, name), "redis.NewClient()")
		if verdict := Check(doc, excerpt.Of(doc, isProposal), func(*notebook.Block, int) string { return "" }); len(verdict.Findings) != findings || len(verdict.Unchecked) != 1-findings {
			t.Errorf("%s: %+v", name, verdict)
		}
	}
}

func TestWhatAPageLeavesUnjudged(t *testing.T) {
	root := testenv.Tree(t, map[string]string{
		"go.mod":         "module example.com/shop\n",
		"redis/redis.go": "package redis\ntype Option int\n",
		"till/till.go":   "package till\nimport (\n\"example.org/meter\"\n\"example.org/till\"\n)\ntype Till struct{}\nfunc Wrap() Till { return Till{} }\n",
	})
	const program = "package main\nimport \"example.com/shop/till\"\nfunc main() { till.New() }"
	for _, test := range []struct {
		path           string
		excused, fault []string
	}{
		{"proposal.md", []string{"func Sell(int, item string, *Till)"}, []string{"sell(\n\t1\n\t2,\n)"}},
		{"a.md", []string{"redis.Connect(redis.Options{})"}, []string{"_ = redis.Options{}"}},
		{"redis.md", []string{"_ = redis.SomeOption{}"}, []string{"_ = redis.Setting{}"}},
		{"a.md", []string{"import \"example.com/shop/till\"\ntill.New()"}, []string{program}},
		{"till/a.md", []string{"meter := till.Wrap()", "meter.Read()"}, []string{"drawer := till.Wrap()", "drawer.Read()"}},
		{"a.md", []string{"cart := carts.New()"}, []string{"cart := 1\nfmt.Println(carts.Size)"}},
		{"a.md", []string{"till \"example.com/shop/till\"\n\"os\""}, []string{"import (\n\"os\n)"}},
		{"a.md", []string{"templ hello() {\n<b/>\n}", "package main\nfunc main() { hello() }"}, []string{"package main\nfunc main() { hello() }"}},
	} {
		for want, blocks := range [][]string{test.excused, test.fault} {
			doc := page(filepath.Join(root, test.path), blocks...)
			excerpts := excerpt.Of(doc, isProposal)
			verdict := Check(doc, excerpts, noExemption)
			verdict.Merge(excerpts.Verdict(noExemption))
			if len(verdict.Findings) != want || want == 0 && len(verdict.Unchecked) == 0 {
				t.Errorf("%q: %+v", blocks, verdict)
			}
		}
	}
}

func isProposal(path string) bool { return filepath.Base(path) == "proposal.md" }

func TestAPackagesNameMayMeanSomethingElse(t *testing.T) {
	root := testenv.Tree(t, map[string]string{
		"go.mod":         "module example.com/shop\n",
		"store/store.go": "package store\ntype Store interface{ Put() }\ntype dir struct{}\nfunc (dir) Get() {}\n",
	})
	program := "package main\nimport (\n\"example.org/tea\"\n\"example.org/tea-pot/v2\"\n)\nfunc main() { tea.Brew(%s.New()) }"
	for _, c := range []struct {
		blocks   []string
		findings int
	}{
		{[]string{"store.Put()\nstore.Get()"}, 0},
		{[]string{"store.Remove()"}, 1},
		{[]string{"store.Remove()", "package store\nfunc Remove() {}"}, 0},
		{[]string{fmt.Sprintf(program, "pot")}, 0},
		{[]string{fmt.Sprintf(program, "cup")}, 1},
		{[]string{strings.Replace(fmt.Sprintf(program, "v2"), "-pot", "", 1)}, 0},
	} {
		doc := page(filepath.Join(root, "store.md"), c.blocks...)
		excerpts := excerpt.Of(doc, isProposal)
		verdict := Check(doc, excerpts, noExemption)
		verdict.Merge(excerpts.Verdict(noExemption))
		if len(verdict.Findings) != c.findings {
			t.Errorf("%q: %+v", c.blocks, verdict)
		}
	}
}
