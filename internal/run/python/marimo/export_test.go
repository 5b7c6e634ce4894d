package marimo_test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"nbcheck/internal/compare"
	"nbcheck/internal/config"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/sandbox"
	"nbcheck/internal/testenv"
)

func TestMain(m *testing.M) {
	sandbox.RunChildIfAsked()
	os.Exit(m.Run())
}

func TestOutputsAreThoseOfAnExport(t *testing.T) {
	folder := os.Getenv("NBCHECK_TEST_MARIMO")
	if folder == "" {
		t.Skip("NBCHECK_TEST_MARIMO is not set")
	}
	t.Setenv("PYTHONPATH", folder)
	content, err := os.ReadFile("testdata/outputs.py")
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(testenv.Tree(t, map[string]string{"outputs.py": string(content)}), "outputs.py")
	doc := notebook.Read(path, string(content), notebook.Options{})

	want := exported(t, doc)
	for _, sign := range []string{"<h1", "<marimo-table", "image/png", "after", "Move it", "error"} {
		if !strings.Contains(want, sign) {
			t.Fatalf("the export has no %s:\n%s", sign, want)
		}
	}
	// Given twice, its imports are preloaded.
	for _, got := range ran(t, doc, doc) {
		if got != want {
			t.Error(compare.Diff(want, got))
		}
	}
}

// describe writes down what a cell showed, but for the ids that each run makes up.
func describe(cell int, stdout string, failed bool, displays []string) string {
	ids := regexp.MustCompile(`(object|random)-id=\S+?(['"\s>]|&#x27;)|id=\\*"_cell\w+`)
	text := fmt.Sprintf("cell %d printed %q\n", cell, stdout)
	for _, display := range displays {
		text += ids.ReplaceAllString(display, "") + "\n"
	}
	if failed {
		text += "error\n"
	}
	return text
}

func exported(t *testing.T, doc *notebook.Document) (text string) {
	t.Helper()
	folder, name := filepath.Split(doc.Path)
	command := exec.CommandContext(t.Context(), testenv.Python(t), "-m", "marimo", "export", "session", name)
	command.Dir, command.Env = folder, append(os.Environ(), "XDG_CONFIG_HOME="+t.TempDir(), "PYTHONHASHSEED=0")
	log, _ := command.CombinedOutput() // it fails if a cell does
	session, err := os.ReadFile(filepath.Join(folder, "__marimo__", "session", name+".json"))
	if err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	cells := gjson.GetBytes(session, "cells").Array()
	for _, block := range doc.Blocks {
		cell := cells[block.Cell-1]
		var stdout string
		var displays []string
		for _, printed := range cell.Get("console").Array() {
			if printed.Get("name").Str == "stdout" {
				stdout += printed.Get("text").Str
			} else if printed.Get("name").Str == "media" {
				displays = append(displays, exportedData(printed.Get("mimetype").Str, printed.Get("data"))...)
			}
		}
		for kind, data := range cell.Get("outputs.0.data").ForEach {
			displays = append(displays, exportedData(kind.Str, data)...)
		}
		errorName := cell.Get("outputs.0.ename").Str
		blocked := strings.HasPrefix(errorName, "ancestor") || strings.HasPrefix(cell.Get("outputs.0.evalue").Str, "An ancestor")
		text += describe(block.Cell, stdout, errorName != "" && !blocked, displays)
	}
	return text
}

func exportedData(kind string, data gjson.Result) (displays []string) {
	switch {
	case kind == "application/vnd.marimo+mimebundle":
		for kind, part := range gjson.Parse(data.String()).ForEach {
			if kind.Str != "__metadata__" {
				displays = append(displays, exportedData(kind.Str, part)...)
			}
		}
		slices.Sort(displays)
	case strings.HasSuffix(kind, "json"):
		displays = append(displays, fmt.Sprint(kind, " ", gjson.Parse(data.String()).Value()))
	case data.Str != "":
		displays = append(displays, strings.Replace(kind, "markdown", "html", 1)+" "+strings.TrimPrefix(data.Str, "data:"+kind+";base64,"))
	}
	return displays
}

func ran(t *testing.T, docs ...*notebook.Document) (texts []string) {
	t.Helper()
	cfg := &config.Config{Root: filepath.Dir(docs[0].Path)}
	selection, err := run.NewSelection(cfg, "", nil)
	if err != nil {
		t.Fatal(err)
	}
	runner, err := run.Open(t.Context(), run.Options{
		Shared: engine.Shared{Config: cfg, Workers: 1, Python: testenv.Python(t)}, Policy: sandbox.Policy{Project: cfg.Root},
		Selection: selection, Durations: &run.Durations{}, Rules: engine.Rules{Timeout: time.Minute}, Threads: 1, Started: func(*notebook.Document) {},
	})
	if err != nil {
		t.Fatal(err)
	}
	defer runner.Close()
	err = runner.Run(t.Context(), docs, func(finished *outcome.Run) error {
		text := ""
		for _, result := range finished.Results {
			text += describe(result.Block.Cell, outcome.Printed(result.Outputs, outcome.Stdout), result.Status == outcome.Failed, displaysOf(result))
		}
		texts = append(texts, text)
		return nil
	})
	if err != nil || len(texts) != len(docs) {
		t.Fatalf("%d of %d notebooks ran: %v", len(texts), len(docs), err)
	}
	return texts
}

func displaysOf(result *outcome.Result) (displays []string) {
	for _, output := range result.Outputs {
		for _, kind := range slices.Sorted(maps.Keys(output.Data)) {
			displays = append(displays, fmt.Sprint(kind, " ", gjson.ParseBytes(output.Data[kind]).Value()))
		}
	}
	return displays
}
