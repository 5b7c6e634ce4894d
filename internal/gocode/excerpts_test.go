package gocode

import (
	"path/filepath"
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
		"key := <your key>":                      false,
		"f()\n\n# Try it\ncurl -X POST lamps":    false,
		"a := f()\na.Get(key any) any // or nil": false,
		"package main\nimport \"os\"":            false,
		"import (\n+\t\"os\"\n)":                 false,
		"package main\nlamp := 1":                false,

		"func f() {\n\tg()":                       true,
		"g.f(a b)":                                true,
		"a := T{\n\tb: 1\n\tc: 2,\n}\n...":        true,
		"package main\nfunc main() {}\nlamp := 1": true,
	} {
		doc := page(filepath.Join(t.TempDir(), "page.md"), code)
		excerpts := excerpt.Of(doc)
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
		if verdict := Check(doc, excerpt.Of(doc), func(*notebook.Block, int) string { return "" }); len(verdict.Findings) != findings || len(verdict.Unchecked) != 1-findings {
			t.Errorf("%s: %+v", name, verdict)
		}
	}
}
