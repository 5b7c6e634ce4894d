package notebook

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"nbcheck/internal/markdown"
	"nbcheck/internal/pyvalue"
	"nbcheck/internal/rst"
	"nbcheck/internal/testenv"
)

const (
	shown     = " SkipReason=reStructuredText only shows this code; mark it `run` NoRun"
	notPython = "unchecked block: " + notEvident
)

func TestRSTBlocks(t *testing.T) {
	runCases(t, "a.rst", []readCase{
		{"code directives", ".. code-block:: Python\n\n   w1\n\n.. code:: go\n\n   w2\n\n.. sourcecode:: py\n\n   >>> w3\n",
			[]string{`1: python "w1"` + shown, `5: go "w2"` + shown, `9: pycon ">>> w3"` + shown}},
		{"a bare transcript runs", "- a\n\n  >>> w1\n  2\n", []string{`3: pycon ">>> w1\n2"`}},
		{"a transcript within a paragraph", "Try\n>>> w1\n", []string{"unchecked block: a transcript needs a blank line…"}},
		{"a marker", ".. nbcheck: run\n\n.. code:: python\n\n   w1\n\n.. nbcheck: skip old\n\n>>> w2\n",
			[]string{`3: python "w1" Run`, `9: pycon ">>> w2" Skip SkipReason=old`}},
		{"a page marked run", ".. nbcheck: run\n\nTea\n===\n\n.. code:: python\n\n   w1\n\n.. code:: sh\n\n   w2\n", []string{`6: python "w1"`, `10: shell "w2"`}},
		{"settings", ".. nbcheck: {skip: old}\n\n>>> w1\n", []string{`3: pycon ">>> w1" Skip SkipReason=old`}},
		{"a marker without a block", "Tea\n===\n\n.. nbcheck: skip\n\nCup\n===\n", []string{"4:4 unknown-marker: this marker has no fence below it…"}},
		{"a marker with two colons", ".. nbcheck:: skip\n", []string{"1:4 unknown-marker: with two colons…"}},
		{"hidden code and an output", ".. nbcheck: hidden python\n   w1\n\n.. nbcheck: run\n\n::\n\n   w2\n\n.. nbcheck: output\n\n::\n\n   w3\n",
			[]string{`1: python "w1" Run Hidden`, `8: python "w2" Run prints "w3"`}},
		{"a comment holds no code", ".. old\n\n   >>> w1\n", nil},
		{"a merge conflict", "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n", []string{"1:1 unreadable…"}},
	})
}

func TestLiteralBlocksAreReadOnlyIfEvidentlyPython(t *testing.T) {
	for code, want := range map[string]Language{
		"import tea\nprint(": Python, "# a.py\n@cached\ndef f(a):\n    return": Python, "from tea import cup": Python, "cup = Cup(2)": Python,
		"for cup in cups:\n    drink(cup)": Python, ">>> 1": PyCon,
		"pip install tea": "", "CC = gcc": "", `{"a": (1)}`: "", "brew(2);": "", "import java.util.List;": "", "import tea from 'tea'": "",
		"class Cup: public Mug {": "", "def brew(x)\n  x\nend": "", "tea.py:\n    import cup": "", "import tea\n$ python a.py": "",
	} {
		doc := read("a.rst", "::\n\n "+strings.ReplaceAll(code, "\n", "\n "))
		if want == "" {
			expectLines(t, describe(doc), notPython)
		} else if len(doc.Blocks) != 1 || doc.Blocks[0].Language != want {
			t.Errorf("%q is not read as %s: %q", code, want, describe(doc))
		}
	}
	expectLines(t, describe(read("a.rst", ".. highlight:: js\n\n::\n\n cup = Cup(2)\n")), notPython)
}

func describeTests(doc *Document) (lines []string) {
	for _, block := range doc.Blocks {
		test := block.Test
		line := fmt.Sprint(block.Location().Line, ": ", []string{"doctest", "code", "setup", "cleanup"}[test.Kind], test.Groups, test.Flags, test.Modules, test.SkipIf)
		for _, output := range test.Outputs {
			line += fmt.Sprintf(" prints %q%v%s after %q", output.Text.Value, output.Flags, output.SkipIf, output.Prefix)
		}
		lines = append(lines, line+describeMarkers(block.Markers))
	}
	return lines
}

func TestDoctestDirectives(t *testing.T) {
	expectLines(t, describeTests(read("a.rst", `.. testsetup:: *

   w1

.. testcode:: a, b
   :skipif: old

   w2

.. doctest::
   :options: +ELLIPSIS, -NUMBER

   >>> w3

.. testoutput:: b
   :options: +SKIP

   2

.. testoutput::

   for no testcode

.. doctest-requires:: scipy

   >>> w4

.. doctest-skip::

   >>> w5

.. testsetup::

   >>> w6
`)), "1: setup[*] [] [] Hidden", `5: code[a b] [] []old prints "2\n"[+SKIP] after "   "`, "10: doctest[default] [+ELLIPSIS -NUMBER] []",
		"24: doctest[default] [] [scipy]", "28: doctest[default] [] [] Skip SkipReason=marked doctest-skip", "32: doctest[default] [] [] Hidden")

	expectLines(t, describeTests(read("a.md", page("'''{testcode} a\n---\nskipif: 'old'\n---\nw1\n'''\n\n> :::{testoutput} a\n> :hide:\n>\n> 2\n> :::\n\n"+
		"- '''{eval-rst}\n  .. testcode::\n\n     w2\n\n  .. testoutput::\n\n     3\n  '''\n"))),
		`1: code[a] [] []old prints "2\n"[] after "> "`, `15: code[default] [] [] prints "3\n"[] after "     "`)
}

func TestEveryPromptRuns(t *testing.T) {
	doc := Read("/project/a.rst", "::\n\n  >>> w1\n\n.. hidden\n   >>> w2\n\nTry\n>>> w3\n\n.. code:: python\n\n   w4\n", Options{EveryPrompt: true})
	expectLines(t, describe(doc), `3: pycon ">>> w1"`, `5: pycon "hidden\n   >>> w2" Hidden`, `9: pycon ">>> w3"`, `11: python "w4"`+shown)
}

func sphinxOptions(t *testing.T, root, conf string) Options {
	t.Helper()
	settings, err := pyvalue.Read(conf)
	if err != nil {
		t.Fatal(err)
	}
	docs := filepath.Join(root, "docs")
	return Options{Dialect: &markdown.Dialect{Flavor: markdown.MyST, Root: docs, Project: root, Sphinx: &rst.Sphinx{Root: docs, Settings: settings}}}
}

func TestGalleryScripts(t *testing.T) {
	root := testenv.Tree(t, map[string]string{"demos/README.txt": "", "demos/more/README.txt": "", "demos/data/a.py": ""})
	options := sphinxOptions(t, root, `sphinx_gallery_conf = {"examples_dirs": "../demos"}`)
	for file, want := range map[string]bool{"demos/a.py": true, "demos/more/a.py": true, "demos/__init__.py": false, "demos/data/a.py": false, "a.py": false} {
		if InGallery(options.Dialect.Sphinx, filepath.Join(root, file)) != want {
			t.Errorf("%s is in the gallery: %v", file, !want)
		}
	}
	script := "# a licence\nr\"\"\"\nTea\n===\n\n:ref:`a`\n\"\"\"\nw1\n" + strings.Repeat("#", 20) + "\n# :ref:`b`\n\n# :ref:`c`\nw2\n# %%\nw3\n"
	doc := Read(filepath.Join(root, "demos/plot_a.py"), script, options)
	expectLines(t, describe(doc), "cell 1, 1: python…", "cell 2, 9: python…", `cell 3, 14: python "w3"`)
	if roles := doc.RST.Roles; doc.Format != Gallery || len(roles) != 2 || roles[1].At.Locate().Line != 10 {
		t.Errorf("%s, with the roles %v", doc.Format.Name, roles)
	}
	if doc := Read(filepath.Join(root, "demos/a.py"), script, options); !doc.Blocks[0].Markers.NoRun {
		t.Error("a script that the gallery does not run would be run")
	}
}

func TestPythonObjects(t *testing.T) {
	doc := read("a.rst", ".. module:: tea\n\n.. class:: Pot(size)\n\n   .. method:: pour(cup)\n               fill()\n\n      :meth:`~empty()` :func:`!gone` :c:func:`brew` :exc:`~Lid`\n\n"+
		".. autoclass:: Cup\n\n.. autosummary::\n\n   ~cups.Mug\n")
	var got []string
	for _, r := range doc.APIReferences() {
		got = append(got, fmt.Sprint(r.At.Locate().Line, " ", r.Imported, " ", r.Module, "|", r.Class, "|", r.Target))
	}
	expectLines(t, got, "10 true tea||Cup", "14 true tea||cups.Mug", "8 false tea|Pot|empty", "8 false tea|Pot|Lid")
	expectLines(t, doc.DeclaredObjects(), "tea", "tea.Pot", "tea.Pot.pour", "tea.Pot.fill")
	for name, want := range map[string]bool{"tea": true, "Cup": true, "Lid": true, "empty": false, "size": false} {
		if doc.Describes(name) != want {
			t.Errorf("the page describes %s: %v", name, !want)
		}
	}
}
