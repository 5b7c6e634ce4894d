package notebook

import "testing"

const lightHeader = "# ---\n# jupyter:\n#   jupytext:\n#     text_representation: {format_name: light}\n# ---\n\n"

// The cells are those that jupytext reads.
func TestLightScripts(t *testing.T) {
	runCases(t, "a.py", []readCase{
		{"paragraphs", lightHeader + "# Prose\n# more\n\n# a remark\nx = 1\n\n# %time f()\n\ndef f():\n    a = 1\n\n    return a\n", []string{
			`cell 2, 10: python "# a remark\nx = 1"`, `cell 3, 13: python "%time f()"`, `cell 4, 15: python "def f():\n    a = 1\n\n    return a"`, `prose "Prose\nmore"`,
		}},
		{"a string holds no cell", lightHeader + "x = '''\n\n# +\n'''\n\ny = 1", []string{`cell 1, 7: python "x = '''\n\n# +\n'''"`, `cell 2, 12: python "y = 1"`}},
		{"marks", lightHeader + "# + tags=[\"raises-exception\"]\na\n\nb\n# -\n\nc\n\n# + [markdown]\n# Prose\n\n# + endofcell=\"--\"\nd\n# -\n# --\n", []string{
			`cell 1, 7: python "a\n\nb" Raises`, `cell 2, 13: python "c"`, `cell 4, 18: python "d\n# -"`, `prose "Prose"`,
		}},
		{"marks of its own", "# ---\n# jupyter:\n#   jupytext: {cell_markers: 'region,endregion'}\n# ---\n\n# region\na\n\nb\n# endregion\nc\n", []string{
			`cell 1, 6: python "a\n\nb"`, `cell 2, 11: python "c"`,
		}},
	})
}

func TestJupytextMarkdown(t *testing.T) {
	const header = "---\njupyter:\n  kernelspec: {name: python3}\n---\n"
	const prose = "unchecked block: a notebook shows a plain fence as prose"
	runCases(t, "a.md", []readCase{
		{"cells", page(header + "'''python tags=[\"raises-exception\"]\n%time a\n'''\n\n'''bash magic_args=\"-s 1\"\nls\n'''\n"), []string{
			`5: python "%time a" Raises`, `9: python "%%bash -s 1\nls"`,
		}},
		{"prose", page(header + "<!-- #region -->\n'''python\na\n'''\n<!-- #endregion -->\n\n'''python .noeval\nb\n'''\n\n~~~python\nc\n~~~\n\n- x\n  '''python\n  d\n  '''\n\n'''python active=\"md\"\ne\n'''\n"),
			[]string{prose, prose, prose, prose, prose}},
	})
}

func TestRMarkdown(t *testing.T) {
	runCases(t, "a.Rmd", []readCase{
		{"jupytext's", page("---\njupyter:\n  kernelspec: {name: python3}\n---\n'''{python tags=c(\"raises-exception\")}\n# %time a\n'''\n\nThe `r flag` is prose.\n"), []string{
			`5: python "%time a" Raises`,
		}},
		{"options", page("'''{r a, fig.cap = \"eval=FALSE, or not\"}\n1\n'''\n\n'''{r, eval = has_key()}\n2\n'''\n\n'''{r}\n#| echo = TRUE, error = TRUE\n'''\n\n'''{r child = 'b.Rmd'}\n'''\n"), []string{
			`1: r "1"`, `5: r "2" SkipReason=its ` + "`eval`" + ` is an expression…`, `9: r "#| echo = TRUE, error = TRUE" MayRaise`, "unchecked block: nbcheck does not follow a cell's `child`",
		}},
	})
}

func TestQuartoKernels(t *testing.T) {
	const cells = "'''{julia}\n1\n'''\n\n'''{python}\n2\n'''\n"
	doc := read("a.qmd", page("---\njupyter: julia-1.12\n---\n"+cells))
	expectLines(t, describe(doc), `4: julia "1"`, "8: python \"2\" SkipReason=`jupyter` in its front matter…")
	if doc.Kernel != "julia-1.12" || doc.EngineOf(doc.Blocks[0]) != JupyterEngine {
		t.Errorf("the kernel is %q, and the engine %q", doc.Kernel, doc.EngineOf(doc.Blocks[0]))
	}

	doc = read("a.qmd", page("'''{python}\nx = 1\n'''\n\n'''{r}\npy$x\n'''\n"))
	if doc.Blocks[0].Unverifiable != "" || doc.Blocks[1].Unverifiable == "" {
		t.Errorf("only the cell that needs reticulate is unverifiable: %q, %q", doc.Blocks[0].Unverifiable, doc.Blocks[1].Unverifiable)
	}
}

func TestRCellsLabelsAndValues(t *testing.T) {
	doc := read("a.Rmd", page("'''{python}\nx\n'''\n\n'''{r, ignored}\npy$y <- 1\n'''\n\n'''{python}\ny\n'''\n"))
	if len(doc.Problems.Findings) > 0 {
		t.Errorf("a label is no marker: %+v", doc.Problems.Findings)
	}
	if doc.Blocks[0].UncheckedNames != "" || doc.Blocks[2].UncheckedNames == "" {
		t.Errorf("only names below the R cell may be its own: %q, %q", doc.Blocks[0].UncheckedNames, doc.Blocks[2].UncheckedNames)
	}
}

func TestDatabricks(t *testing.T) {
	const next = "\n\n# COMMAND ----------\n\n"
	script := "# Databricks notebook source\n# MAGIC %md\n# MAGIC # Tea" + next + "# DBTITLE 1,Cups\ncups = 1" + next + "# MAGIC %sql SELECT a\n# MAGIC FROM t" + next + "# MAGIC %pip list\n"
	runCases(t, "a.py", []readCase{{"a script", script, []string{
		`cell 2, 8: python "cups = 1"`, `cell 3, 12: sql "%sql SELECT a\nFROM t"`, `cell 4, 17: python "%pip list"`, `prose "# Tea"`,
	}}})
	if doc := read("a.py", script); doc.Blocks[0].Unverifiable != "" || doc.Blocks[2].Unverifiable == "" {
		t.Error("a cell is unverifiable only from the first that needs a cluster")
	}
}

func TestMySTCells(t *testing.T) {
	notebook := func(kernel, body string) string {
		return page("---\nfile_format: mystnb\nkernelspec: {name: " + kernel + "}\n---\n" + body)
	}
	const cell, nested = "\n'''{code-cell}\n1\n'''\n", " SkipReason=MyST-NB runs only…"
	runCases(t, "a.md", []readCase{
		{"Python's kernel takes every cell", notebook("python3", "'''{code-cell} bash\n!ls\n'''\n"), []string{`5: python "!ls"`}},
		{"an unknown kernel has its cells' language", notebook("tea", "'''{code-cell} coconut\n1\n'''\n"), []string{`5: coconut "1"`}},
		{"which may be Python", notebook("tea", "'''{code-cell} ipython3\n1\n'''\n"), []string{`5: python "1"`}},
		{"colons", notebook("python3", "::::{note}\n:::{tip}\n:::"+cell+"::::"+cell), []string{`8: python "1"` + nested, `12: python "1"`}},
		{"colons that a list ends", notebook("python3", "- :::{note}\n"+cell), []string{`7: python "1"`}},
		{"colons too far in to close", notebook("python3", ":::{note}\n- - a\n    :::\n"+cell), []string{`9: python "1"` + nested}},
	})
}
