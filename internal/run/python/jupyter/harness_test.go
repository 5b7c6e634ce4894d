package jupyter

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"nbcheck/internal/config"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/run/python/host"
	"nbcheck/internal/sandbox"
	"nbcheck/internal/testenv"
)

func TestMain(m *testing.M) {
	sandbox.RunChildIfAsked()
	os.Exit(m.Run())
}

// ipynb makes a notebook of cells that are separated by "%%%" lines.
func ipynb(kernel, language, cells string) string {
	var list []object
	for i, source := range strings.Split(strings.TrimSuffix(cells, "\n"), "\n%%%\n") {
		list = append(list, object{
			"cell_type": "code", "id": fmt.Sprint("c", i), "source": source,
			"metadata": object{}, "outputs": []any{}, "execution_count": nil,
		})
	}
	text, _ := json.MarshalIndent(object{
		"nbformat": 4, "nbformat_minor": 5, "cells": list,
		"metadata": object{"kernelspec": object{"name": kernel, "display_name": kernel, "language": language}},
	}, "", " ")
	return string(text)
}

func pythonNotebook(cells string) string { return ipynb("python3", "python", cells) }

// bench runs the notebooks of one project.
type bench struct {
	*testing.T
	root   string
	engine *Engine
	host   *engine.Shared

	mu   sync.Mutex
	said []string
}

func newBench(t *testing.T, root string, adjust func(*engine.Shared, *sandbox.Policy)) *bench {
	t.Helper()
	b := &bench{T: t, root: root}
	b.host = &engine.Shared{Config: &config.Config{Root: root}, Python: testenv.Python(t), Say: func(format string, args ...any) {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.said = append(b.said, fmt.Sprintf(format, args...))
	}}
	policy := sandbox.Policy{Project: root, Env: []string{"PYTHONHASHSEED=0"}}
	if adjust != nil {
		adjust(b.host, &policy)
	}
	box, err := sandbox.Open(t.Context(), policy)
	if err != nil {
		t.Fatal(err)
	}
	b.host.Box = box
	python := host.New(b.host)
	t.Cleanup(func() {
		python.Close()
		box.Close()
	})
	b.engine = New(python)
	return b
}

func (b *bench) read(name string) *notebook.Document {
	b.Helper()
	path := filepath.Join(b.root, name)
	content, err := os.ReadFile(path)
	if err != nil {
		b.Fatal(err)
	}
	doc := notebook.Read(path, string(content), notebook.Options{})
	if len(doc.Blocks) == 0 {
		b.Fatalf("%s has no blocks: %v", name, doc.Problems)
	}
	return doc
}

func plan(doc *notebook.Document) (*engine.Ledger, *engine.Job) {
	ledger := engine.NewLedger(doc, engine.Rules{Timeout: time.Minute}, func(*notebook.Block) (binds, reads []string) { return nil, nil })
	return ledger, ledger.Job(doc.Blocks)
}

// prepare announces each document twice, so that all of its leading imports are preloaded.
func (b *bench) prepare(docs ...*notebook.Document) {
	var jobs []*engine.Job
	for _, doc := range docs {
		_, job := plan(doc)
		jobs = append(jobs, job, job)
	}
	b.engine.Prepare(b.Context(), jobs)
}

func (b *bench) run(doc *notebook.Document) *outcome.Run {
	b.Helper()
	b.prepare(doc)
	workspace, err := b.host.Box.Workspace(sandbox.WorkspaceOptions{Name: filepath.Base(doc.Path)})
	if err != nil {
		b.Fatal(err)
	}
	defer workspace.Close()
	return b.runIn(workspace, doc)
}

func (b *bench) runIn(workspace *sandbox.Workspace, doc *notebook.Document) *outcome.Run {
	b.Helper()
	ledger, job := plan(doc)
	job.Workspace = workspace
	if err := b.engine.Run(b.Context(), job); err != nil {
		b.Fatal(err)
	}
	ledger.Release(job, "no result")
	return ledger.Run()
}

// summary gives each cell's status, reason and findings on a line.
func summary(run *outcome.Run) string {
	var text strings.Builder
	for _, result := range run.Results {
		text.WriteString(string(result.Status))
		for _, finding := range result.Findings {
			fmt.Fprintf(&text, " [%s %d:%d %s]", finding.Rule, finding.Cell, finding.CellLine, finding.Message)
		}
		if len(result.Findings) == 0 && result.Reason != "" {
			text.WriteString(" " + result.Reason)
		}
		text.WriteString("\n")
	}
	return text.String()
}
