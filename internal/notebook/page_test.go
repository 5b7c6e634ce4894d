package notebook

import (
	"fmt"
	"testing"
)

func TestInfoStringSpellings(t *testing.T) {
	for want, infos := range map[Language][]string{
		Python: {
			"python", " python", "Python", "PY", "python3", "py3", "ipython3", `python title="a b.py"`, "python{1,3}", "python {1,3-5}",
			"python:a.py", "python=", "python[a.py]", "python,linenos", "{.python}", "{ .annotate .python }", "{#id .py a=1}", ".python",
			"{python}", "{python label, echo=FALSE}", "{code-cell}", "{code-cell} ipython3", "{code-block} python", "{code} Python",
		},
		PyCon:   {"pycon", "python-repl", "{doctest}"},
		Go:      {"go", "golang", "Go {linenos=table}"},
		Shell:   {"sh", "bash", "shell"},
		Console: {"console", "shell-session"},
		"":      {"", "text", "python2", "cython", "pytb", "go.mod", "go-html-template", "{{python}}", "{=python}", `title="python"`, "text python", "{math}"},
	} {
		for _, info := range infos {
			doc := read("a.md", "```"+info+"\nw1\n```\n")
			var got Language
			if len(doc.Blocks) > 0 {
				got = doc.Blocks[0].Language
			}
			if got != want || len(doc.Problems.Findings) > 0 {
				t.Errorf("```%s is read as %q, want %q; findings: %v", info, got, want, doc.Problems.Findings)
			}
		}
	}
}

var fenceCases = []readCase{
	{"an empty page, and an empty fence", page("'''python\n\n'''\n"), nil},
	{"a transcript", page("'''python\n# a sum\n>>> w1\n2\n'''\n"), []string{`1: pycon "# a sum\n>>> w1\n2"`}},
	{"an IPython transcript", page("'''python\nIn [1]: w1\nOut[1]: 2\n'''\n"), []string{"1: python…"}},
	{"MyST options", page("'''{code-cell}\n---\ntags:\n  - raises-exception\nmystnb: {a: b}\n---\nw1\n'''\n\n'''{code-block} python\n:caption: a: b\n\nw2\n'''\n"),
		[]string{`1: python "w1" Raises`, `10: python "\nw2"`}},
	{"MyST tags that are no list", page("'''{code-cell}\n:tags: [a\nw1\n'''\n"), []string{`1: python "w1"`, "2:2 unknown-marker: the cell's tags cannot be read…"}},
	{"MyST with another kernel", page("---\nkernelspec: {name: ir, language: R}\n---\n'''{code-cell}\nx <- 1\n'''\n"), []string{`4: r "x <- 1"`}},
	{"what a MyST notebook only shows", page("---\nkernelspec: {name: python3}\n---\n'''{code-cell}\nw1\n'''\n'''{code-block} ipython\nipdb>\n'''\n"),
		[]string{`4: python "w1"`, "unchecked block: a notebook shows a plain fence as prose"}},
	{"Quarto options", page("---\nexecute: {eval: false}\n---\n'''{python}\n1\n'''\n'''{python}\n#| eval: true\n#| error: true\n2\n'''\n"),
		[]string{`4: python "1" SkipReason=` + "`execute.eval: false`" + ` in its front matter NoRun`, `7: python "#| eval: true\n#| error: true\n2" MayRaise`}},
	{"front matter", page("---\nnbcheck:\n  skip: true\n  markers: [slwo]\n---\n'''py\n1\n'''\n"),
		[]string{`6: python "1" Skip SkipReason=` + fileSkipped, "4:13 unknown-marker: unknown marker `slwo`; did you mean `slow`?"}},
	{"a conflict", page("<<<<<<< HEAD\n'''py\n1\n'''\n=======\nb\n>>>>>>> b\n"), []string{"1:1 unreadable: the file holds an unresolved merge conflict…"}},
	{"a conflict in code", page("'''py\n<<<<<<< HEAD\n1\n=======\n2\n>>>>>>> b\n'''\n"), []string{"2:1 unreadable: the file holds an unresolved merge conflict…"}},
	{"a lesson on two kinds of marker", page("'''text\n<<<<<<< 1\n+++++++ b\n>>>>>>> 1\n'''\n'''text\n<<<<<<< a\n=======\n>>>>>>> b\n'''\n"), nil},
	{"a lesson on conflicts", page("'''text\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> b\n'''\n'''py notest\n<<<<<<< HEAD\n=======\n>>>>>>> b\n'''\n"), []string{"8: python…"}},
	{"another encoding", "caf\xe9 au lait\n", []string{"1:4 unreadable: byte 0xE9…"}},
}

func TestFences(t *testing.T) { runCases(t, "a.md", fenceCases) }

func TestTemplateSyntax(t *testing.T) {
	for _, c := range []struct {
		language, code string
		want           bool
	}{
		{"python", "x = {{ value }}", true},
		{"python", "import {{cookiecutter.name}}", true},
		{"python", `x = {{ config("a") | tojson }}`, true},
		{"python", "{% include 'a.py' %}", true},
		{"python", "{!../src/a.py!}", true},
		{"python", "{* ../a.py hl[1] *}", true},
		{"python", "{{#include a.py}}", true},
		{"go", `{{< readfile "a.go" >}}`, true},
		{"go", "port := {{ .Port }}", true},
		{"pycon", ">>> x = {{ value }}", true},
		{"python", `f"{{a}}", "{% b %}"  # {{ c }}`, false},
		{"python", "s = {*a, *b}\nd = {1: {2: 3}}", false},
		{"python", "!echo {{a}}", false},
		{"pycon", ">>> print(template)\n{{ value }}", false},
		{"go", "p := []Point{{x, y}}\nq := [][]int{{-1}}\nr := []T{{ 1, 2 }}\nt := `\n{{ .Name }}`", false},
	} {
		doc := read("a.md", "```"+c.language+"\n"+c.code+"\n```\n")
		if got := doc.Blocks[0].Markers.Template; got != c.want || got != (len(CountUnchecked(doc).Unchecked) == 1) {
			t.Errorf("%q: template is %v, and unchecked is %v", c.code, got, CountUnchecked(doc).Unchecked)
		}
	}
}

var pageMarkerCases = []readCase{
	{"a marker is for one fence", page("<!-- nbcheck: no-run -->\n'''json\n1\n'''\n'''py\n2\n'''\n> <!-- nbcheck: no-run -->\n> '''py\n> 3\n> '''\n'''py\n4\n'''\n"),
		[]string{`5: python "2"`, `9: python "3" NoRun`, `12: python "4"`}},
	{"a marker shown in a fence is text", page("'''md\n<!-- nbcheck: skip -->\n'''\n'''py\n1\n'''\n"), []string{`4: python "1"`}},
	{"a marker without a fence", page("<!-- nbcheck: skip -->\n\n# Title\n\n'''py\n1\n'''\n"), []string{`5: python "1"`, "1:6 unknown-marker: this marker has no fence below it…"}},
	{"run above another language", page("<!-- nbcheck: run -->\n'''fish\nls\n'''\n"), []string{"1:15 unknown-marker: `run` stands above a fence…"}},
	{"an expected output is no block", page("'''py\n1\n'''\n\n<!-- nbcheck: output -->\n'''python\n2\n'''\n'''py\n3\n'''\n<!--pytest-codeblocks:expected-output-->\n'''\n4\n'''\n"),
		[]string{`1: python "1" prints "2"`, `9: python "3" prints "4"`}},
	{"a table", page("'''py\n1\n'''\n\n| a |\n|---|\n\n<!-- nbcheck: output rtol=0.1 -->\n\n| b |\n|---|\n| 1 |\n"), []string{`1: python "1" Rtol=0.1 prints "| b |\n|---|\n| 1 |"`}},
	{"an output without a block", page("<!-- nbcheck: output -->\n'''\n1\n'''\n"), []string{"1:15 unknown-marker: `output` has no code block above it…"}},
	{"two outputs", page("'''py\n1\n'''\n<!-- nbcheck: output -->\n'''\n2\n'''\n<!-- nbcheck: output -->\n'''\n3\n'''\n"),
		[]string{`1: python "1" prints "2"`, "8:15 unknown-marker: the code block above already has…"}},
	{"hidden code", "<!-- nbcheck: hidden\nw1 = 1\n-->\n\n<!-- invisible-code-block: python\n\n    if w2:\n        pass\n-->\n\n<!-- nbcheck: hidden -->\n",
		[]string{`1: python "w1 = 1" Run Hidden`, `5: python "\nif w2:\n    pass" Run Hidden`, "11:15 unknown-marker: `hidden` takes a language…"}},
	{"a skipped stretch", page("<!-- skip: start -->\n'''py\n1\n'''\n# T\n'''py\n2\n'''\n<!-- skip: end -->\n'''py\n3\n'''\n"),
		[]string{`2: python "1" Skip…`, `6: python "2" Skip…`, `10: python "3"`}},
	{"names are cleared after the block", page("<!--phmdoctest-clear-names-->\n'''py\n1\n'''\n'''py\n2\n'''\n'''py\n3\n'''\n"),
		[]string{`2: python "1"`, `5: python "2" Fresh`, `8: python "3"`}},
}

func TestPageMarkers(t *testing.T) { runCases(t, "a.md", pageMarkerCases) }

var marimoPageCases = []readCase{
	{"cells", page(`---
marimo-version: 0.24.0
---
# Title
<!---->
More, on <!----> and cells

'''python {.marimo disabled="true"}
w1
'''

'''{.python.marimo}
w2
'''

'''python
shown
'''

'''sql {.marimo query="df" engine="db"}
SELECT {w3}
'''
`), []string{
		`cell 3, 8: python "w1" SkipReason=disabled in marimo NoRun`,
		`cell 4, 12: python "w2"`,
		`cell 6, 20: python "df = mo.sql(f\"\"\"SELECT {w3}\n\"\"\", engine=db)"`,
		"unchecked block: marimo shows a plain fence as prose",
	}},
	{"no cells", "---\nmarimo-version: 0.24.0\n---\n", []string{"1:1 not-a-notebook: this marimo notebook has no cells…"}},
}

func TestMarimoPages(t *testing.T) { runCases(t, "a.md", marimoPageCases) }

func TestLanguagesAreASetting(t *testing.T) {
	content := page("'''py\n1\n'''\n'''Starlark\n2\n'''\n'''go\n3\n'''\n'''sh\n4\n'''\n")
	doc := Read("/a.md", content, Options{Languages: map[string][]string{"python": {"python", "starlark"}, "go": {}}})
	expectLines(t, describe(doc), `4: python "2"`, `10: shell "4"`)
}

func TestOnlyKernelCellsAllowMagics(t *testing.T) {
	var got []string
	for _, block := range read("a.md", page("'''python\n1\n'''\n'''{python}\n2\n'''\n'''{code-cell}\n3\n'''\n'''{code-block} python\n4\n'''\n")).Blocks {
		got = append(got, fmt.Sprint(block.IPython))
	}
	expectLines(t, got, "false", "true", "true", "false")
}
