package rst

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"nbcheck/internal/include"
	"nbcheck/internal/source"
	"nbcheck/internal/testenv"
)

func parse(text string) *Page { return Parse(source.File("/page.rst", text), Options{}) }

// describe lists what a page holds, with the line and the column of each thing on disk.
func describe(page *Page) []string {
	var all []string
	add := func(at source.Place, format string, args ...any) {
		found := at.Locate()
		file := strings.TrimPrefix(filepath.Base(found.Path)+":", "page.rst:")
		all = append(all, fmt.Sprintf("%s%d:%d ", file, found.Line, found.Column)+fmt.Sprintf(format, args...))
	}
	for _, n := range page.Nodes {
		text := [...]string{"section", "comment", "directive", "literal", "doctest", "prompts"}[n.Kind]
		switch n.Kind {
		case Section:
			text += fmt.Sprint(" ", n.Level, " ", n.Name)
		case Directive:
			text = n.Name + "(" + n.Argument.Value() + ")"
		}
		for _, option := range n.Options {
			text += " " + option.Name + "=" + option.Value
		}
		if n.Content == nil {
			add(n.At, "%s", text)
		} else {
			add(source.Place{In: n.Content}, "%s %q", text, n.Content.Value)
		}
	}
	for _, target := range page.Targets {
		if target.Kind != Implicit {
			all = append(all, map[bool]string{true: "untitled "}[target.Untitled]+[...]string{"label", "alias", "", "term"}[target.Kind]+" "+target.Name)
		}
	}
	for _, reference := range page.References {
		add(reference.At, "reference %s", reference.Name)
	}
	for _, role := range page.Roles {
		add(role.At, "%s", strings.TrimSpace(":"+role.Name+":"+role.Target+" "+role.Module))
	}
	for _, link := range page.Links {
		add(link.At, "link %s", link.Target)
	}
	for _, finding := range page.Problems.Findings {
		all = append(all, fmt.Sprintf("%d %s: %s", finding.Line, finding.Rule, finding.Message))
	}
	for _, unchecked := range page.Problems.Unchecked {
		all = append(all, "unchecked: "+unchecked.Reason)
	}
	return all
}

var pageCases = []struct{ text, want string }{
	{"A\n=\n\n---\n B\n---\n\n``C``\n=====\n", "1:1 section 1 A | 5:2 section 2 B | 8:1 section 1 C"},
	{"Too long\n==\n\n----\n", ""},
	{"a::\n\n    x\n\n      y\n\nb", `3:5 literal "x\n\n  y\n"`},
	{"a\\::\n\n  x_", "3:3 reference x"},
	{"term::\n  x_", "2:3 reference x"},
	{"- a::\n\n    x\n\n  b_", `3:5 literal "x\n" | 5:3 reference b`},
	{"a::\n\n\tif x:\n\t\ty", `3:2 literal "if x:\n        y\n"`},
	{"\uFEFF>>> 1\r\n1\r\n\r\nb_\r\n", `1:1 doctest ">>> 1\n1\n" | 4:1 reference b`},
	{"Try\n>>> 1\n1", `2:1 prompts ">>> 1\n1\n"`},
	{"A. Einstein was\nhere::\n\n x", `4:2 literal "x\n"`},
	{".. Code-Block:: python\n   :caption: a_\n     b\n   :linenos:\n\n   x", "6:4 code-block(python) caption=a_\nb linenos= \"x\\n\" | 2:14 reference a"},
	{".. note:: :ref:`a`\n   b_", "1:1 note() | 2:4 reference b | 1:17 :ref:a"},
	{".. toctree::\n   a\n   b", `2:4 toctree() "a\nb\n"`},
	{".. unknown:: a\n\n   .. _b:", `3:4 unknown(a) ".. _b:\n" | label b`},
	{".. nbcheck: skip\n\n..\n\n  a_", `1:4 comment "nbcheck: skip" | 5:3 reference a`},
	{".. a comment\n\n   >>> 1", `1:4 comment "a comment\n\n   >>> 1"`},
	{".. _a:\n.. _b:\n\nText\n\n.. _c:\n\nT\n=", "8:1 section 1 T | untitled label a | untitled label b | label c"},
	{".. _`a: b`: https://a.example/\n   b\\ c", "alias a: b | 1:13 link https://a.example/b c"},
	{".. glossary::\n\n   *a*\n   b : key\n      c_", "1:1 glossary() | term a | term b | 5:7 reference c"},
	{".. |a| image:: a.png\n   :target: b_", "1:1 image(a.png) target=b_ | 2:13 reference b | 1:16 link a.png"},
	{"é :doc:`a\nb <c>` ``:doc:`d``` `e`:ref:", "2:4 :doc:c | 2:22 :ref:e"},
	{".. module:: m\n.. default-role:: any\n\n`a` :py:func:`~b\\.c`", "1:1 module(m) | 2:1 default-role(any) | 4:2 :any:a m | 4:15 :py:func:~b.c m"},
	{"`a <b.rst>`_ `c <d_>`__ `e`__ __init__ [1]_", "alias a | 1:18 reference d | 1:5 link b.rst"},
	{"+---+-------+\n| 語| :a:`b |\n|   | c`    |\n+---+-------+", "2:10 :a:b c"},
	{"=== ===\na_  b::\n\n      x\n=== ===\n\nc_", `4:7 literal "x\n" | 2:1 reference a | 7:1 reference c`},
}

func TestPages(t *testing.T) {
	for _, c := range pageCases {
		if got := strings.Join(describe(parse(c.text)), " | "); got != c.want {
			t.Errorf("%q\n got %s\nwant %s", c.text, got, c.want)
		}
	}
}

func TestIncludes(t *testing.T) {
	root := testenv.Tree(t, map[string]string{
		"docs/parts/a.inc": "one_\n\nSTART\n\ntwo_\n\nEND\n\nthree_\n", "docs/parts/nested.inc": ".. include:: parts/a.inc\n   :start-line: -1\n",
		"docs/loop.inc": ".. include:: loop.inc\n", "a.py": "import a\n\nclass A:\n    @b\n    def f(self):\n        pass\n\n# end\n",
	})
	for text, want := range map[string]string{
		"include:: /parts/a.inc\n :start-after: START\n :end-before: END": "a.inc:5:1 reference two",
		"include:: parts/nested.inc":                                      "a.inc:9:1 reference three",
		"include:: parts/a.inc\n :end-line: 1\n :code: python":            `a.inc:1:1 include(parts/a.inc) end-line=1 code=python "one_\n"`,
		"include:: parts/a.inc\n :start-after: GONE":                      "1 missing-include: parts/a.inc does not hold `GONE`, which :start-after: names; correct either",
		"include:: loop.inc":                                              "1 missing-include: loop.inc includes itself; break the circle",
		"include:: gone.inc":                                              "1 missing-include: there is no file gone.inc to include; correct the path",
		"include:: ../../outside":                                         "unchecked: files outside the project are not read",
		"include:: <isonum.txt>":                                          "1:1 include(<isonum.txt>)",
		"literalinclude:: ../a.py\n :pyobject: A.f":                       `a.py:4:1 literalinclude(../a.py) pyobject=A.f "    @b\n    def f(self):\n        pass\n"`,
		"literalinclude:: ../a.py\n :start-at: class\n :lines: 1,6-":      `a.py:3:1 literalinclude(../a.py) start-at=class lines=1,6- "class A:\n# end\n"`,
		"literalinclude:: ../a.py\n :pyobject: f":                         "1 missing-include: ../a.py defines no `f`, which :pyobject: names; correct either",
		"literalinclude:: ../a.py\n :lines: 7-9":                          "1 missing-include: ../a.py has 8 lines to show, and :lines: asks for 7-9; correct either",
	} {
		docs := filepath.Join(root, "docs")
		got := describe(Parse(source.File(filepath.Join(docs, "page.rst"), ".. "+text), Options{Project: root, Root: docs, Sphinx: &Sphinx{}}))
		if got[len(got)-1] != want {
			t.Errorf("%q\n got %q\nwant %s", text, got, want)
		}
	}
}

func TestLimits(t *testing.T) {
	if got := describe(parse(strings.Repeat("- ", include.MaxNesting) + "a_")); !slices.Equal(got, []string{"1:129 reference a"}) {
		t.Errorf("at the limit of nesting: %q", got)
	}
	for text, limit := range map[string]string{
		strings.Repeat("- ", 100_000) + "a":         "nested more than 64 deep",
		strings.Repeat(".. note:: ", 100_000) + "a": "nested more than 64 deep",
		strings.Repeat("a", include.MaxSize+1):      "32 MiB",
		strings.Repeat("\t", include.MaxSize/4):     "32 MiB",
		strings.Repeat("\n", include.MaxLines+1):    "500000 lines",
	} {
		if found := parse(text).Problems.Findings; len(found) != 1 || !strings.Contains(found[0].Message, limit) {
			t.Errorf("%.20q: %v", text, found)
		}
	}
	files := map[string]string{"30": ""}
	for i := range 30 {
		files[fmt.Sprint(i)] = strings.Repeat(fmt.Sprintf(".. include:: %d\n", i+1), 2)
	}
	root := testenv.Tree(t, files)
	page := Parse(source.File(filepath.Join(root, "page.rst"), ".. include:: 0"), Options{Project: root})
	if found := page.Problems.Findings; len(found) != 1 || !strings.Contains(found[0].Message, "with its includes") {
		t.Errorf("includes that double at each level: %v", found)
	}
}

// A reader that searched the rest of the page from each of these would take minutes.
func TestReadingGoesOnPastManyOpeners(t *testing.T) {
	for _, opener := range []string{" *a", " ``a", " `a", " |a", " _`a", ":a", "a_", "a-`", "\\", "+-", "= ", "+---+\n", "a\n>>> \n", ".. _a:\n", "a::\n\n"} {
		page := parse(strings.Repeat(opener, (256<<10)/len(opener)) + "\n\nword\n\nlast_\n")
		if !slices.ContainsFunc(page.References, func(r Reference) bool { return r.Name == "last" }) {
			t.Errorf("%q hides the reference below it", opener)
		}
	}
}

// checkPlaces holds what is true of any text: all code stands on disk where its map says.
func checkPlaces(t *testing.T, text string) {
	page := parse(text)
	describe(page)
	for _, n := range page.Nodes {
		for _, entry := range n.Entries() {
			if file, at := entry.In.Origin(entry.Start); !strings.ContainsAny(text, "\t\f\v") && !strings.HasPrefix(file.Value[at:], entry.Value()) {
				t.Fatalf("in %q, the line %q stands at %q", text, entry.Value(), file.Value[at:])
			}
		}
	}
	if saved := strings.ReplaceAll(text, "\n", "\r\n"); !strings.Contains(text, "\r") && !slices.Equal(describe(page), describe(parse(saved))) {
		t.Fatalf("%q reads differently with CRLF", text)
	}
}

func TestSplicedPagesKeepTheirPositions(t *testing.T) {
	random := rand.New(rand.NewPCG(*seed, 0))
	for range 20 * *pages {
		var text strings.Builder
		for range 6 {
			part := pageCases[random.IntN(len(pageCases))].text
			start := random.IntN(len(part)) * random.IntN(2)
			text.WriteString(part[start:min(start+random.IntN(60), len(part))] + strings.Repeat("\n", random.IntN(3)))
		}
		checkPlaces(t, text.String())
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range pageCases {
		f.Add(c.text)
	}
	f.Fuzz(checkPlaces)
}
