package notebook

import (
	"fmt"
	"strings"
	"testing"
)

const (
	marimoHead = "import marimo\n\n__generated_with = \"0.24.0\"\napp = marimo.App()\n"
	marimoTail = "\nif __name__ == \"__main__\":\n    app.run()\n"
)

func marimo(cells string) string { return marimoHead + cells + marimoTail }

var marimoCases = []readCase{
	{"every kind of cell", marimo(`
with app.setup(hide_code=True):
    import w1

@app.cell
async def named(
    a,
    b: "dict[str, int]" = {1: 2},
):
    # first
    if a:
        w2 = """
w3"""
    return (
        w2,
    )

@app.cell
def _():
    return

@app.function
@cache
def f():
    return w4

@app.class_definition(hide_code=True)
class C: ...

app._unparsable_cell(
    r"""
    w5 = (
    """,
    name="_", disabled=True
)
`), []string{
		`cell 1, 6: python "import w1"`,
		`cell 2, 9: python "# first\nif a:\n    w2 = \"\"\"\nw3\"\"\""`,
		`cell 4, 26: python "@cache\ndef f():\n    return w4"`,
		`cell 5, 31: python "class C: ..."`,
		`cell 6, 34: python "w5 = (" SkipReason=disabled in marimo NoRun`,
	}},
	{"one line", marimo("@app.cell\ndef _(a): w1 = {1: ';'}; return w1,\n@app.cell\ndef _(): return\n"), []string{`cell 1, 5: python "w1 = {1: ';'};"`}},
	{"a nested return stays", marimo("@app.cell\ndef _():\n    def f():\n        return 1\n"), []string{`cell 1, 5: python "def f():\n    return 1"`}},
	{"a name that starts like return", marimo("@app.cell\ndef _():\n    returns = 1\n"), []string{`cell 1, 5: python "returns = 1"`}},
	{"a comment at the margin", marimo("@app.cell\ndef _():\n    a\n# c\n    b\n    return\n"), []string{`cell 1, 5: python "a\n# c\nb"`}},
	{"an alias", "import marimo as mo\napp=mo.App(\n  width='full')\n@app.cell()\ndef _():\n\t1\n", []string{`cell 1, 4: python "1"`}},
	{"disabled", marimo("@app.cell(disabled=True)\ndef _():\n    1\n@app.cell(disabled=False)\ndef _():\n    2\n"),
		[]string{`cell 1, 5: python "1" SkipReason=disabled in marimo NoRun`, `cell 2, 8: python "2"`}},
	{"markers", "# nbcheck: slow\n" + marimo("# nbcheck: no-run\n@app.cell\ndef _():\n    1\n@app.function\n# nbcheck: network\ndef f():\n    2\n"),
		[]string{`cell 1, 7: python "1" NoRun Labels=[slow]`, `cell 2, 10: python "# nbcheck: network\ndef f():\n    2" Labels=[slow network]`}},
	{"a cell in a string is text", marimo("@app.cell\ndef _():\n    f\"\"\"{f(\"\"\"it's (\"\"\"):#>{w}}\n@app.cell\n\"\"\"\n    return\n"), []string{`cell 1, 5: python "f\"\"\"{f(…`}},
	{"an open bracket stays in its cell", marimo("@app.cell\ndef _():\n    f(\n    return\n@app.cell\ndef _():\n    w1\n    return\n"),
		[]string{`cell 1, 5: python "f(\nreturn"`, `cell 2, 9: python "w1"`}},
	{"an open string stays in its cell", marimo("@app.cell\ndef _():\n    '''a\n@app.cell\ndef _():\n    '''b'''\n    return\n"),
		[]string{`cell 1, 5: python "'''a"`, `cell 2, 8: python "'''b'''"`}},
	{"a bad dedent", marimo("@app.cell\ndef _():\n    a\n  b\n"), []string{`cell 1, 5: python "a\nb"`, "8:1 syntax-error: unindent does not match…"}},
	{"prose", marimo(`@app.cell
def _(mo):
    mo.md(r"""
    # w1
      \n
    """), mo.md("w2\n\"w3\""), mo.md("a" + b), "c"  # mo.md("d")
`), []string{"cell 1…", `prose "# w1\n  \\n"`, `prose "w2\n\"w3\""`}},
	{"cells below the guard", marimo("@app.cell\ndef _():\n    1\n") + "@app.cell\ndef _():\n    2\n", []string{`cell 1, 5: python "1"`, "unchecked block: marimo does not load cells below `app.run()`"}},

	{"no cells", marimo(""), []string{"1:1 not-a-notebook: this marimo notebook has no cells…"}},
	{"no app", "import marimo\n@app.cell\ndef _():\n    1\n", []string{"1:1 not-a-notebook: marimo cannot open this file…"}},
	{"truncated", marimoHead + "@app.cell\ndef _():\n    total = 1", []string{"7:13 unreadable: the file is truncated…"}},
	{"no guard", marimoHead + "@app.cell\ndef _():\n    1\n    return", []string{`cell 1, 5: python "1"`, "unchecked notebook: it may be truncated…"}},
	{"conflict", marimo("@app.cell\ndef _():\n<<<<<<< HEAD\n    1\n=======\n    2\n>>>>>>> b\n"), []string{"7:1 unreadable: the file holds an unresolved merge conflict…"}},
	{"Latin-1", marimo("@app.cell\ndef _():\n    'caf\xe9'\n"), []string{"7:9 unreadable: byte 0xE9…"}},
	{"UTF-16", "\xff\xfe" + strings.Join(strings.Split(marimo(""), ""), "\x00") + "\x00", []string{"1:1 unreadable: the file is encoded as UTF-16…"}},
}

func TestMarimo(t *testing.T) { runCases(t, "a.py", marimoCases) }

func TestNoTruncationOfAMarimoFilePassesInSilence(t *testing.T) {
	content := marimoCases[0].content
	for end := len(marimoHead); end < len(content)-len(marimoTail); end++ {
		if problems := read("a.py", content[:end]).Problems; problems.Findings == nil && problems.Unchecked == nil {
			t.Errorf("%q passes", content[:end])
		}
	}
}

func TestMarimoCellFacts(t *testing.T) {
	var got []string
	for _, b := range read("a.py", marimoCases[0].content).Blocks {
		got = append(got, fmt.Sprint(b.ID, " ", b.Params, b.Setup, b.Disabled))
	}
	expectLines(t, got, "setup [] true false", "named [a b] false false", "f [] false false", "C [] false false", "_ [] false true")
}

func TestModuleCodeHoldsWhatNoCellDoes(t *testing.T) {
	doc := read("a.py", marimo("import math\n@app.cell\ndef _(a, b):\n    1\n    return (c, d)\n@other\ndef g(): ...\n"+
		"@app.cell\ndef _(a b):\n    2\n@app.cell\ndef _():\n    3\n    return a b\n"))
	expectLines(t, []string{doc.ModuleCode.Value}, marimoHead+"import math\n@other\ndef g(): ...\ndef _(a b):\n    pass\ndef _():\n    return a b\n"+marimoTail[1:])
}

const jupytextHeader = "# ---\n# jupyter:\n#   jupytext:\n#     formats: ipynb,py:percent\n#   kernelspec:\n#     name: python3\n"

var percentCases = []readCase{
	{"cells", "#!/usr/bin/env python\nimport w1\n\n# %% A title\nw2\n\n#%%\n\n# %% [markdown]\n# # w3\n#\n# text\n# %% [raw]\n# r\n# %%% Part\nw4\n# %% [md]\n\"\"\"\nw5\n\"\"\"\n",
		[]string{`cell 1, 2: python "import w1"`, `cell 2, 4: python "w2"`, `cell 6, 15: python "w4"`, `prose "# w3\n\ntext"`, `prose "\nw5"`}},
	{"a mark in a string is text", "# %%\ns = '''\n# %%\n# %time\n'''\n", []string{`cell 1, 1: python "s = '''\n# %%\n# %time\n'''"`}},
	{"magics", "# %%\n# %%time\n# %load_ext w1\nif a:\n    # !echo \\\n# w2\n# w3 = !ls\n# # %escaped\n# %kept # noescape\n# %%late\n# ! a remark\n# cd to it\n",
		[]string{`cell 1, 1: python "%%time\n%load_ext w1\nif a:\n    !echo \\\nw2\nw3 = !ls\n# # %escaped\n# %kept # noescape\n# %%late\n# ! a remark\n# cd to it"`}},
	{"commands, where jupytext wrote the file", jupytextHeader + "# ---\n\n# %%\n# ! ls\n# cd ..\n", []string{`cell 1, 9: python "! ls\ncd .."`}},
	{"another language", "# %% language=\"bash\" magic_args=\"--out o\"\n# echo w1\n", []string{`cell 1, 1: python "%%bash --out o\necho w1"`}},
	{"active cells", "# %% active=\"py\"\na\n# %% tags=[\"active-ipynb\"]\n# w1\n", []string{`cell 2, 3: python "w1"`}},
	{"options", "# %% When x = 1 tags=['no-run'] lines_to_next_cell=2\n1\n# %% {\"tags\": [\"slow\"]}\n2\n", []string{`cell 1, 1: python "1" NoRun`, `cell 2, 3: python "2" Labels=[slow]`}},
	{"broken tags", "# %% tags=[\"skip\"\n1\n", []string{`cell 1, 1: python "1"`, "1:3 unknown-marker: the options on this cell line cannot be read…"}},
	{"settings", jupytextHeader + "#   nbcheck: {skip: a draft}\n# ---\n# %%\n1\n", []string{`cell 1, 9: python "1" Skip SkipReason=a draft`}},
	{"front matter is a raw cell", "# ---\n# title: [a\n# ---\n# %%\n1\n", []string{`cell 2, 4: python "1"`}},
	{"a broken header", jupytextHeader + "#   a: [\n# ---\n# %%\n1\n", []string{"2:3 unreadable: the `jupyter` section…"}},
}

func TestPercent(t *testing.T) { runCases(t, "a.py", percentCases) }

func TestTooManyCells(t *testing.T) {
	for name, content := range map[string]string{
		"percent.py": strings.Repeat("# %%\n", maxCells+1),
		"marimo.py":  marimo(strings.Repeat("@app.cell\ndef _(): return\n", maxCells+1)),
	} {
		expectLines(t, describe(read(name, content)), "1:1 unreadable: the file has more than 200000 cells…")
	}
}

func TestOrdinaryScriptsArePassedOver(t *testing.T) {
	for _, content := range []string{
		"",
		"caf\xe9 = 1\n",
		"import marimo\n\ndef make():\n    return marimo.App()\n",
		"import marimo\nSAMPLE = '''\n" + marimo("@app.cell\ndef _():\n    1\n") + "'''\n",
		"SAMPLE = '''\n# %%\n'''\n",
		"# %%%%%%%%%%\n# %%time\nprint('%%')\n",
		"#   jupytext: is a tool\n",
		"# AUTOGENERATED! DO NOT EDIT! File to edit: ../nbs/tea.ipynb.\n\n# %% ../nbs/tea.ipynb 1\nfrom .pot import *\n",
	} {
		if doc := read("a.py", content); doc.Format != PlainText || describe(doc) != nil {
			t.Errorf("%q is read as %s: %q", content, doc.Format.Name, describe(doc))
		}
	}
}

func TestScriptsThatMustBeNotebooks(t *testing.T) {
	must := func(name, content string) []string {
		return describe(Read("/project/"+name, content, Options{MustBeNotebook: true}))
	}
	expectLines(t, must("a.py", "x = 1\n"), "1:1 not-a-notebook: the file is neither a marimo notebook nor a percent script…")
	expectLines(t, must("a.py", ""), "1:1 not-a-notebook: the file is empty…")
	expectLines(t, must("__init__.py", "\n"))
	expectLines(t, must("a.py", "# %%\n1\n"), `cell 1, 1: python "1"`)
}

func TestAStringThatIsIndentedLessThanItsCellStaysWhole(t *testing.T) {
	doc := read("a.py", marimoHead+"@app.cell\ndef _():\n    a = '''\nw1\n  w2\n    '''\n    b = '''\n      w3\n    '''\n    return\n")
	expectLines(t, []string{doc.Blocks[0].Code.Value}, "a = '''\nw1\n  w2\n    '''\nb = '''\n  w3\n'''")
	checkPositions(t, doc)
}
