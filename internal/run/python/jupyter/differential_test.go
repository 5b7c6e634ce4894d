package jupyter

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"golang.org/x/tools/txtar"

	"nbcheck/internal/compare"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/sandbox"
	"nbcheck/internal/testenv"
)

func TestSameOutputsAsNbclient(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/differential.txtar")
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	var all, core []string
	for _, file := range archive.Files {
		if files[file.Name] = string(file.Data); strings.HasSuffix(file.Name, ".ipynb") {
			files[file.Name] = pythonNotebook(string(file.Data))
			if all = append(all, file.Name); strings.HasPrefix(file.Name, "core/") {
				core = append(core, file.Name)
			}
		}
	}
	t.Run("ipykernel 7", func(t *testing.T) { differential(t, environment(t, files), files, all) })
	t.Run("ipykernel 6", func(t *testing.T) { differential(t, testenv.NewestPython(t), files, core) })
}

// The hazards in the differential test mean something only if imports really are preloaded.
func TestPreloadedKernelsDrawTheirOwnNumbers(t *testing.T) {
	const cells = "import numpy.random, sys\nprint('numpy' in sys.modules['nbcheck_preload']._sought, numpy.random.random())"
	b := newBench(t, testenv.Tree(t, map[string]string{"nb.ipynb": pythonNotebook(cells)}), nil)
	draw := func() string { return outcome.Printed(b.run(b.read("nb.ipynb")).Results[0].Outputs, outcome.Stdout) }
	if first, second := draw(), draw(); first == second || !strings.HasPrefix(first, "True 0.") {
		t.Errorf("got %q and %q", first, second)
	}
}

// environment returns a Python that has the test environment's packages and those under env/.
func environment(t *testing.T, files map[string]string) string {
	packages, err := exec.Command(testenv.Python(t), "-c", "import site; print(site.getsitepackages()[0])").Output()
	if err != nil {
		t.Fatal(err)
	}
	added := map[string]string{"base.pth": string(packages)}
	for name, content := range files {
		if name, ok := strings.CutPrefix(name, "env/site-packages/"); ok {
			added[name] = content
		}
	}
	return filepath.Join(testenv.Environment(t, added), "bin", "python")
}

func differential(t *testing.T, python string, files map[string]string, names []string) {
	t.Parallel()
	want := underNbclient(t, python, testenv.Tree(t, files), names)
	for _, mode := range []string{"forked", "cold"} {
		b := newBench(t, testenv.Tree(t, files), func(shared *engine.Shared, _ *sandbox.Policy) {
			shared.Python, shared.Cold = python, mode == "cold"
		})
		var docs []*notebook.Document
		for _, name := range names {
			docs = append(docs, b.read(name))
		}
		b.prepare(docs...)
		for i, doc := range docs {
			for _, block := range doc.Blocks {
				block.Markers.MayRaise = true
			}
			run := b.run(doc)
			var cells [][]outcome.Output
			for _, result := range run.Results {
				cells = append(cells, result.Outputs)
			}
			if got := transcript(cells, run.Widgets); got != want[i] {
				t.Errorf("%s, %s, differs from nbclient:\n%s\n%s", names[i], mode, compare.Diff(want[i], got), summary(run))
			}
		}
		if said := strings.Join(b.said, "\n"); strings.Contains(said, "afresh") {
			t.Errorf("the kernel was not forked: %s", said)
		}
	}
}

func underNbclient(t *testing.T, python, root string, names []string) []string {
	oracle, _ := filepath.Abs("testdata/nbclient_oracle.py")
	command := exec.Command(testenv.Python(t), append([]string{oracle, python}, names...)...)
	command.Dir = root
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + testenv.Tree(t, nil), "PYTHONHASHSEED=0"}
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	var transcripts []string
	for _, name := range names {
		saved, err := os.ReadFile(filepath.Join(root, name))
		if err != nil {
			t.Fatal(err)
		}
		var cells [][]outcome.Output
		for _, cell := range gjson.GetBytes(saved, "cells").Array() {
			var outputs []outcome.Output
			if err := json.Unmarshal([]byte(cell.Get("outputs").Raw), &outputs); err != nil {
				t.Fatal(err)
			}
			cells = append(cells, outputs)
		}
		widgets := gjson.GetBytes(saved, `metadata.widgets.*.state`).Raw
		transcripts = append(transcripts, transcript(cells, json.RawMessage(widgets)))
	}
	return transcripts
}

// noise is what differs between two runs of Jupyter itself: ids and addresses.
var noise = regexp.MustCompile(`[0-9a-f]{32}|0x[0-9a-f]+`)

// transcript writes outputs in one canonical form, with the chunks of a stream joined.
func transcript(cells [][]outcome.Output, widgets json.RawMessage) string {
	var text strings.Builder
	for i, outputs := range cells {
		fmt.Fprintf(&text, "\n== cell %d", i+1)
		stream := ""
		for _, output := range outputs {
			if output.Name != stream || output.Name == "" {
				fmt.Fprintf(&text, "\n-- %s %s%s %s %s\n", output.Type, output.Name, output.ErrorName, output.ErrorValue, canonical(output.Metadata))
			}
			stream = output.Name
			text.WriteString(output.Text)
			for _, mime := range slices.Sorted(maps.Keys(output.Data)) {
				fmt.Fprintf(&text, "%s: %s\n", mime, canonical(output.Data[mime]))
			}
		}
	}
	var models []string
	for _, model := range gjson.ParseBytes(widgets).Map() {
		models = append(models, noise.ReplaceAllString(canonical([]byte(model.Raw)), "ID"))
	}
	slices.Sort(models)
	return noise.ReplaceAllString(text.String(), "ID") + "\n== widgets\n" + strings.Join(models, "\n")
}

func canonical(raw json.RawMessage) string {
	var value any = object{}
	_ = json.Unmarshal(raw, &value) // absent metadata is empty metadata
	text, _ := json.Marshal(value)
	return string(text)
}
