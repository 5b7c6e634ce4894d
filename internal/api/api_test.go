package api

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"nbcheck/internal/config"
	"nbcheck/internal/excerpt"
	"nbcheck/internal/notebook"
	"nbcheck/internal/project"
	"nbcheck/internal/testenv"
)

// example is a section of a file in testdata whose name has a space. Its text is cells between lines
// of `---`, or a document if its name starts with a path and a colon; and then a line for everything
// that the check must say, with the start of its message:
//
//	=> 2 bad-call `bake` takes no keyword
//	=> unchecked member the class has __getattr__
//
// The number is the cell, or else the line. The other sections are the project's files.
type example struct {
	title, text string
	want        []string
}

func (e example) cells() []string { return strings.Split(strings.TrimSuffix(e.text, "\n"), "\n---\n") }

func readExamples(t *testing.T, name string) (p *project.Project, examples []example) {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, section := range archive.Files {
		e := example{title: section.Name}
		for line := range strings.Lines(string(section.Data)) {
			if want, found := strings.CutPrefix(line, "=> "); found {
				e.want = append(e.want, strings.TrimSpace(want))
			} else {
				e.text += line
			}
		}
		path, _, isDocument := strings.Cut(section.Name, ": ")
		if isDocument || !strings.Contains(section.Name, " ") {
			files[path] = e.text
		}
		if strings.Contains(section.Name, " ") {
			examples = append(examples, e)
		}
	}
	settings, err := config.Find(testenv.Tree(t, files))
	if err == nil {
		p, err = project.Open(settings)
	}
	if err != nil {
		t.Fatal(err)
	}
	return p, examples
}

// verify checks a document, and returns the cells that have findings.
func (e example) verify(t *testing.T, c *Checker, doc *notebook.Document) (cells []int) {
	t.Helper()
	verdict := c.Check(doc, excerpt.Of(doc, func(string) bool { return false }))
	verdict.Merge(c.CheckDocstrings(doc))
	var got []string
	for _, f := range verdict.Findings {
		got, cells = append(got, fmt.Sprintf("%d %s %s", cmp.Or(f.Cell, f.Line), f.Rule, f.Message)), append(cells, f.Cell)
		if marked := f.Excerpt[f.Caret.Start:f.Caret.End]; !strings.Contains(marked, f.Subject) || f.Subject == "" {
			t.Errorf("%s: the caret is under %q, not %q", e.title, marked, f.Subject)
		}
	}
	for _, u := range verdict.Unchecked {
		if got = append(got, "unchecked "+u.What+" "+u.Reason); u.Line == 0 {
			t.Errorf("%s: %q has no place", e.title, u.Reason)
		}
	}
	if !slices.EqualFunc(got, e.want, strings.HasPrefix) {
		t.Errorf("%s:\ngot  %s\nwant %s", e.title, strings.Join(got, "\n     "), strings.Join(e.want, "\n     "))
	}
	return slices.Compact(cells)
}

func (e example) notebook(p *project.Project) *notebook.Document {
	var cells []map[string]any
	for _, code := range e.cells() {
		cells = append(cells, map[string]any{"cell_type": "code", "metadata": map[string]any{}, "source": code})
	}
	content, _ := json.Marshal(map[string]any{"nbformat": 4, "metadata": map[string]any{}, "cells": cells})
	return notebook.Read(p.Abs("example.ipynb"), string(content), notebook.Options{})
}

// TestNotebooks also runs each example, and requires CPython to fail in just the reported cells.
func TestNotebooks(t *testing.T) {
	for _, name := range []string{"imports.txtar", "calls.txtar", "classes.txtar", "variables.txtar"} {
		p, examples := readExamples(t, name)
		var notebooks [][]string
		for _, e := range examples {
			notebooks = append(notebooks, e.cells())
		}
		input, _ := json.Marshal(notebooks)
		script, _ := filepath.Abs("testdata/execute.py")
		cmd := exec.Command(testenv.Python(t), script)
		cmd.Dir, cmd.Stdin = p.Root, bytes.NewReader(input)
		output, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		answers, checker := json.NewDecoder(bytes.NewReader(output)), New(p, nil)
		for _, e := range examples {
			var failed []int
			if err := answers.Decode(&failed); err != nil {
				t.Fatalf("%s: %v\n%s", e.title, err, output)
			}
			if reported := e.verify(t, checker, e.notebook(p)); !slices.Equal(reported, failed) {
				t.Errorf("%s: CPython fails in cells %v, and the check reports %v", e.title, failed, reported)
			}
		}
	}
}

func TestDocuments(t *testing.T) {
	for _, name := range []string{"pages.txtar", "sphinx.txtar"} {
		p, examples := readExamples(t, name)
		checker := New(p, nil)
		for _, e := range examples {
			if path, _, isDocument := strings.Cut(e.title, ": "); isDocument {
				e.verify(t, checker, p.Load(project.File{Path: p.Abs(path)}))
			} else {
				e.verify(t, checker, e.notebook(p))
			}
		}
	}
}
