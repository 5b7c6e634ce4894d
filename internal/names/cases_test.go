package names

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"nbcheck/internal/diag"
	"nbcheck/internal/disk"
	"nbcheck/internal/library"
	"nbcheck/internal/notebook"
	"nbcheck/internal/testenv"
)

// example is one section of a file in testdata. Its text is a document, or cells between lines of
// `---`, and then a line for everything that the check must say, with the start of its message:
//
//	=> 2 unbound-name `x` is not bound
//	=> unchecked name after exec()
//
// The number is the cell, or on a page the line. A section whose name has no space is instead a
// file of the project in which the examples lie.
type example struct {
	title, text string
	want        []string
}

func (e example) cells() []string { return strings.Split(strings.TrimSuffix(e.text, "\n"), "\n---\n") }

func readExamples(t *testing.T, name string) (root string, examples []example) {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, section := range archive.Files {
		if !strings.Contains(section.Name, " ") {
			files[section.Name] = string(section.Data)
			continue
		}
		e := example{title: section.Name}
		for line := range strings.Lines(string(section.Data)) {
			if want, found := strings.CutPrefix(line, "=> "); found {
				e.want = append(e.want, strings.TrimSpace(want))
			} else {
				e.text += line
			}
		}
		examples = append(examples, e)
	}
	return testenv.Tree(t, files), examples
}

func ipynb(cells []string) string {
	var list []map[string]any
	for _, code := range cells {
		list = append(list, map[string]any{"cell_type": "code", "metadata": map[string]any{}, "source": code})
	}
	content, _ := json.Marshal(map[string]any{"nbformat": 4, "metadata": map[string]any{}, "cells": list})
	return string(content)
}

// marimoFile wraps each cell in a function, unless it brings its own wrapping or is marked `# module`.
func marimoFile(cells []string) string {
	file := "import marimo\n\napp = marimo.App()\n\n"
	for _, code := range cells {
		if !strings.Contains(code, "app.") && !strings.HasPrefix(code, "# module") {
			code = "@app.cell\ndef _():\n    " + strings.ReplaceAll(code, "\n", "\n    ") + "\n    return"
		}
		file += code + "\n\n"
	}
	return file + "if __name__ == \"__main__\":\n    app.run()\n"
}

func check(root, name, content string) diag.Verdict {
	doc := notebook.Read(filepath.Join(root, name), content, notebook.Options{})
	verdict := doc.Problems
	verdict.Merge(New(root, library.NewProject(root, new(disk.Folders)), "", noPages{}).Check(doc, nil, nil))
	return verdict
}

func (e example) verify(t *testing.T, verdict diag.Verdict) {
	t.Helper()
	slices.SortStableFunc(verdict.Findings, func(a, b diag.Finding) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	var got []string
	for _, f := range verdict.Findings {
		got = append(got, fmt.Sprintf("%d %s %s", cmp.Or(f.Cell, f.Line), f.Rule, f.Message))
		if marked := f.Excerpt[f.Caret.Start:f.Caret.End]; !strings.Contains(marked, f.Subject) {
			t.Errorf("%s: the caret is under %q, not %q", e.title, marked, f.Subject)
		}
	}
	for _, u := range verdict.Unchecked {
		got = append(got, "unchecked "+u.What+" "+u.Reason)
	}
	got = slices.Compact(got)
	if !slices.EqualFunc(got, e.want, strings.HasPrefix) {
		t.Errorf("%s:\ngot  %s\nwant %s", e.title, strings.Join(got, "\n     "), strings.Join(e.want, "\n     "))
	}
}

// ask gives a script in testdata a list of questions, and returns a list of words for each.
func ask[Question any](t *testing.T, script string, questions []Question, env ...string) [][]string {
	t.Helper()
	input, err := json.Marshal(questions)
	if err != nil {
		t.Fatal(err)
	}
	home := t.TempDir()
	cmd := exec.Command(testenv.Python(t), "-P", filepath.Join("testdata", script), filepath.Join(home, "answers"))
	cmd.Stdin, cmd.Env = bytes.NewReader(input), append(append(os.Environ(), env...), "HOME="+home, "IPYTHONDIR="+home)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	output, err := os.ReadFile(filepath.Join(home, "answers"))
	var answers [][]string
	err = cmp.Or(err, json.Unmarshal(output, &answers))
	if err != nil || len(answers) != len(questions) {
		t.Fatalf("%d answers to %d questions: %v", len(answers), len(questions), err)
	}
	return answers
}

// run is a notebook for testdata/ipython.py.
type run struct {
	Folder string
	Cells  []string
}

// predicted lists findings as testdata/ipython.py lists errors.
func predicted(verdict diag.Verdict) []string {
	var errors []string
	for _, f := range verdict.Findings {
		errors = append(errors, cmp.Or(map[diag.Rule]string{diag.SyntaxError: "syntax"}[f.Rule], f.Subject))
	}
	slices.Sort(errors)
	return slices.Compact(errors)
}

// TestExamplesThatRun also runs each example, and requires IPython to meet just the reported errors.
func TestExamplesThatRun(t *testing.T) {
	t.Parallel()
	var runs []run
	var titles []string
	var predictions [][]string
	for _, name := range []string{"scopes.txtar", "order.txtar", "magics.txtar", "imports.txtar"} {
		root, examples := readExamples(t, name)
		for _, e := range examples {
			verdict := check(root, "example.ipynb", ipynb(e.cells()))
			e.verify(t, verdict)
			runs, titles, predictions = append(runs, run{root, e.cells()}), append(titles, e.title), append(predictions, predicted(verdict))
		}
	}
	for i, errors := range ask(t, "ipython.py", runs) {
		if !slices.Equal(errors, predictions[i]) {
			t.Errorf("%s: IPython meets %q, and the check finds %q", titles[i], errors, predictions[i])
		}
	}
}

func TestExamples(t *testing.T) {
	for name, document := range map[string]func(example) (string, string){
		"static.txtar":   func(e example) (string, string) { return "example.ipynb", ipynb(e.cells()) },
		"marimo.txtar":   func(e example) (string, string) { return "example.py", marimoFile(e.cells()) },
		"quarto.txtar":   func(e example) (string, string) { return "example.qmd", e.text },
		"markdown.txtar": func(e example) (string, string) { return "example.md", e.text },
	} {
		root, examples := readExamples(t, name)
		for _, e := range examples {
			path, content := document(e)
			e.verify(t, check(root, path, content))
		}
	}
}

func TestANotebookOfPython2(t *testing.T) {
	content := ipynb([]string{"print 'lit'", "xrange(wicks)", "[1 2]"})
	faults := []string{"2 unbound-name `wicks`", "3 syntax-error"}
	for version, want := range map[string][]string{
		"2.7.18": append(faults, "unchecked block it is for Python 2", "unchecked name it is for Python 2"),
		"3.12.1": append([]string{"1 syntax-error", "2 unbound-name `xrange`"}, faults...),
	} {
		saved := strings.Replace(content, `"metadata":{},"nbformat"`, `"metadata":{"language_info":{"name":"python","version":"`+version+`"}},"nbformat"`, 1)
		example{title: version, want: want}.verify(t, check(t.TempDir(), "example.ipynb", saved))
	}
}

func TestCodeInAScriptsTextCell(t *testing.T) {
	script := "# %% [markdown]\n# wick = 1\n\nimport math\n\n# %%\nmath.sqrt(wick)\n"
	example{want: []string{"2 unbound-name `wick`", "unchecked name code in a text cell"}}.verify(t, check(t.TempDir(), "example.py", script))
}

func TestUses(t *testing.T) {
	for code, want := range map[string]string{
		"a = b + a; import c.d":                "[a c] [b a]",
		"a = 1; a":                             "[a] []",
		"if b: a = 1\na":                       "[a] [b a]",
		"def f(p): return p + g + a\na = 1":    "[f a] [g]",
		"a += 1":                               "[a] [a]",
		"try: pass\nexcept E as e: e":          "[] [E]",
		"%time a = b":                          "[a] [b]",
		"a = (b.c":                             "[a] []",
		"[x for x in b]; class_ = lambda y: y": "[class_] [b]",
	} {
		doc := notebook.Read("/example.ipynb", ipynb([]string{code}), notebook.Options{})
		binds, reads, _ := Uses(doc.Blocks[0])
		if got := fmt.Sprint(binds, reads); got != want {
			t.Errorf("%q binds and reads %s, want %s", code, got, want)
		}
	}
}

type noPages struct{}

func (noPages) ImportOf(string) Import     { return Import{} }
func (noPages) Assume(string, string) bool { return false }
