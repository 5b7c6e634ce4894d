package snapshot

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"nbcheck/internal/config"
	"nbcheck/internal/notebook"
	"nbcheck/internal/object"
	"nbcheck/internal/outcome"
	"nbcheck/internal/secret"
)

func newBuilder(t testing.TB, rules config.SnapshotRules) *Builder {
	t.Helper()
	b, err := NewBuilder(&config.Config{Root: t.TempDir(), Snapshot: config.Snapshot{Rules: rules}}, &secret.Set{})
	if err != nil {
		t.Fatal(err)
	}
	return b
}

// savedRun reads a notebook with these cells and this metadata, both as JSON.
func savedRun(metadata string, cells ...string) *outcome.Run {
	content := fmt.Sprintf(`{"nbformat": 4, "nbformat_minor": 5, "metadata": {%s}, "cells": [%s]}`, metadata, strings.Join(cells, ","))
	return StoredRun(notebook.Read("/a.ipynb", content, notebook.Options{}))
}

func cell(code string, outputs ...string) string {
	return fmt.Sprintf(`{"cell_type": "code", "execution_count": 1, "metadata": {}, "source": %q, "outputs": [%s]}`, code, strings.Join(outputs, ","))
}

func stream(name, text string) string {
	return fmt.Sprintf(`{"output_type": "stream", "name": %q, "text": %s}`, name, quote(text))
}

func display(mime, value string) string {
	return fmt.Sprintf(`{"output_type": "display_data", "metadata": {}, "data": {%q: %s}}`, mime, value)
}

func take(t testing.TB, b *Builder, run *outcome.Run) *Snapshot {
	t.Helper()
	raw, err := b.Record(run)
	if err != nil {
		t.Fatal(err)
	}
	s, err := b.Build(raw, run.Document)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// changes names the cells that differ from a baseline that has been through its page.
func changes(t *testing.T, b *Builder, before, after *outcome.Run) string {
	t.Helper()
	old, err := take(t, b, before).Page("a.ipynb").Snapshot()
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, pair := range b.Compare(old, take(t, b, after)).Changes() {
		names = append(names, pair.Name())
	}
	return strings.Join(names, ", ")
}

// printing makes a run of cells that are written as code=output.
func printing(cells string) *outcome.Run {
	var written []string
	for each := range strings.FieldsSeq(cells) {
		code, printed, _ := strings.Cut(each, "=")
		written = append(written, cell(strings.Replace(code, "!", "  \n# nbcheck: ignore-output", 1), stream("stdout", printed)))
	}
	return savedRun("", written...)
}

func TestOnlyTheCellThatChangedDiffers(t *testing.T) {
	b := newBuilder(t, config.SnapshotRules{})
	for _, c := range [][3]string{
		{"a=1 b=2 c=3", "a=1 b=9 c=3", "cell 2"},
		{"a=1 b=2 c=3", "n=0 a=1 b=2 c=3", "cell 1"},
		{"a=1 b=2 c=3", "n= a=1 b=2 c=3", ""},
		{"a=1 b=2 c=3", "c=3 a=1 b=2", ""},
		{"a=1 b=2 c=3", "a=1 c=3", "a cell after cell 1"},
		{"a=1 b=2 c=3", "a=1 edited=2 c=3", ""},
		{"a=1 b=2 c=3", "a=1 edited=9 c=3", "cell 2"},
		{"a=1 b=2 c=3", "a=1 n=0 edited=2 c=3", "cell 2"},
		{"a=1 b=0.3", "a=1 edited=0.30000000000000004", ""},
		{"a=1 b=2", "a=2 b=1", "cell 1, cell 2"},
		{"a=1 b=", "a= b=1", "cell 1, cell 2"},
		{"a=1 a=2", "a=2 a=1", "cell 1, cell 2"},
		{"a=1 a=2", "a=0 a=1 a=2", "cell 1"},
		{"a= a=2", "a= a=2", ""},
		{"a=1 b=2", "a!=9 b=2", ""},
		{"a!=1 b=2", "a=1 b=2", "cell 1"},
		{"a!=1 b=2", "a!=1", "a cell after cell 1"},
	} {
		if got := changes(t, b, printing(c[0]), printing(c[1])); got != c[2] {
			t.Errorf("from %q to %q: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestInsertingACellAddsOnlyItsSection(t *testing.T) {
	b := newBuilder(t, config.SnapshotRules{})
	styled := func(code, id string) string {
		return cell(code, display("text/html", `"<p id=\"T_`+id+`\">`+code+`</p>"`))
	}
	before := string(take(t, b, savedRun("", styled("a", "aaaaa"))).Page("a.ipynb").HTML)
	after := string(take(t, b, savedRun("", styled("new", "bbbbb"), styled("a", "ccccc"))).Page("a.ipynb").HTML)
	added := "<section>\n<div data-type=\"text/html\">\n<p id=\"T_id_1\">new</p>\n</div><!--end-->\n</section>\n"
	if strings.Replace(after, added, "", 1) != before {
		t.Errorf("from\n%s\nto\n%s", before, after)
	}
}

func TestStreams(t *testing.T) {
	whole := savedRun("", cell("a", stream("stdout", "ash\nelm\n")))
	chunked := savedRun("", cell("a", stream("stdout", "ash\ne"), stream("stderr", "careful\n"), stream("stdout", "lm\n")))
	if got := changes(t, newBuilder(t, config.SnapshotRules{}), whole, chunked); got != "" {
		t.Errorf("chunks and stderr changed %s", got)
	}
	if changes(t, newBuilder(t, config.SnapshotRules{Stderr: true}), whole, chunked) == "" {
		t.Error("stderr was not compared on request")
	}
}

func TestWidgetsCompareByState(t *testing.T) {
	box := func(id string, value int, captured string) *outcome.Run {
		state := strings.ReplaceAll(fmt.Sprintf(`"widgets": {%q: {"state": {
			"@1": {"model_name": "VBoxModel", "state": {"children": ["IPY_MODEL_@2", "IPY_MODEL_@3"]}},
			"@2": {"model_name": "IntSliderModel", "state": {"value": %d, "parent": {"is": "IPY_MODEL_@1"}}},
			"@3": {"model_name": "OutputModel", "state": {"_model_name": "OutputModel", "msg_id": "@", "outputs": [%s]}}}}}`,
			widgetType, value, stream("stdout", captured)), "@", id)
		return savedRun(state, cell("a", display(widgetViewType, `{"model_id": "`+id+`1"}`)))
	}
	b := newBuilder(t, config.SnapshotRules{})
	if got := changes(t, b, box("x", 1, "a"), box("y", 1, "\x1b[1ma")); got != "" {
		t.Errorf("other ids changed %s", got)
	}
	if changes(t, b, box("x", 1, "a"), box("x", 2, "a")) == "" || changes(t, b, box("x", 1, "a"), box("x", 1, "b")) == "" {
		t.Error("a change of state was missed")
	}
}

func TestAClearedProgressBarHasNoState(t *testing.T) {
	bar := func(visibility string, step int) *outcome.Run {
		return savedRun(fmt.Sprintf(`"widgets": {%q: {"state": {
			"box": {"model_name": "HBoxModel", "state": {"children": ["IPY_MODEL_label", "IPY_MODEL_bar"], "layout": "IPY_MODEL_layout"}},
			"bar": {"model_name": "FloatProgressModel", "state": {"value": %d}},
			"layout": {"model_name": "LayoutModel", "state": {"visibility": %q}}}}}`, widgetType, step, visibility),
			cell("a", display(widgetViewType, `{"model_id": "box"}`)))
	}
	b := newBuilder(t, config.SnapshotRules{})
	for visibility, want := range map[string]string{"hidden": "", "visible": "cell 1"} {
		if got := changes(t, b, bar(visibility, 2), bar(visibility, 3)); got != want {
			t.Errorf("%s: got %q, want %q", visibility, got, want)
		}
	}
}

func TestPytestNotebookRules(t *testing.T) {
	b := newBuilder(t, config.SnapshotRules{})
	for nbreg, want := range map[string]string{
		``: "cell 1, cell 2",
		`"diff_ignore": ["/cells/*/outputs/*/data/text/latex"]`:    "cell 1",
		`"diff_ignore": ["/cells/0/outputs"]`:                      "cell 2",
		`"diff_replace": [["/cells/*/outputs/0/text", "\\d", ""]]`: "cell 2",
	} {
		run := func(n string) *outcome.Run {
			return savedRun(`"nbreg": {`+nbreg+`}`, cell("a", stream("stdout", "n"+n)), cell("b", display("text/latex", `"`+n+`"`)))
		}
		if got := changes(t, b, run("1"), run("2")); got != want {
			t.Errorf("%s: got %q, want %q", nbreg, got, want)
		}
	}
}

func TestARunsOwnFoldersAreNotRecorded(t *testing.T) {
	b := newBuilder(t, config.SnapshotRules{})
	run := savedRun("", cell("a", stream("stdout", "/s/7/copy/p/a /s/7/tmp/tmpabcd1234 /s/7/home "+b.root+"/b "+b.root+"2")))
	run.Folders = outcome.Folders{Project: "/s/7/copy/p", Home: "/s/7/home", Temp: "/s/7/tmp"}
	got := take(t, b, run).Entries[0].Outputs[0].Text
	if want := "$PROJECT/a $TMP/tmp[random] $HOME $PROJECT/b "; !strings.HasPrefix(got, want) || strings.HasSuffix(got, "$PROJECT2") {
		t.Errorf("got %q, want %q and another folder", got, want)
	}
}

func TestAFoldersLengthDoesNotShowInTheLayout(t *testing.T) {
	b := newBuilder(t, config.SnapshotRules{})
	run := func(folder, text string) *outcome.Run {
		run := savedRun("", cell("a", stream("stdout", text)))
		run.Folders.Project = folder
		return run
	}
	for _, c := range []struct{ before, after, want string }{
		{"      p  n\n0  /a/x  1", "        p  n\n0  /bcd/x  1", ""},
		{"┌──────┐\n│ p    │\n│ /a/x │", "┌────────┐\n│ p      │\n│ /bcd/x │", ""},
		{"      p  n\n0  /a/x  1", "        p  n\n0  /bcd/y  1", "cell 1"},
		{"['/a/x', '/a/y']", "['/bcd/x',\n '/bcd/y']", ""},
		{"['/a/x',\n '/a/y']", "['/bcd/x', '/bcd/z']", "cell 1"},
		{"0  /a/x  1.250", "0  /bcd/x  1.25", "cell 1"},
		{"/a\n  x\n  y", "/bcd\n  x\n    y", "cell 1"},
	} {
		if got := changes(t, b, run("/a", c.before), run("/bcd", c.after)); got != c.want {
			t.Errorf("%q: got %q, want %q", c.after, got, c.want)
		}
	}
}

func TestAPageReadsBackExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	objects := object.Set{}
	parts := []string{
		"a", " ", "\n", "\t", "<", "~", "&lt;", "&", `"`, "</pre>", "</div>", endMark, partMark, partEnd, spaceMark, bodyMark, beginMark, "</section>\n",
		"<meta ", "<script>", "</script>", "<style>", "</style>", ` xmlns="`, strings.Repeat("x", heavyCode), strings.Repeat("y", heavyOutput),
		objects.Add([]byte("pixels"), ".png"),
	}
	for range 500 {
		s := &Snapshot{Objects: objects, Entries: []*Entry{{Key: "ignored", State: Ignored}}}
		for _, key := range []string{"code", fileKey + "a\n<b>", pageKey} {
			c := &Entry{Key: key}
			for range 1 + random.IntN(2) {
				output := Output{Type: []string{"stdout", svgType, "\"odd\n>"}[random.IntN(3)], Markup: random.IntN(2) == 0, Alternative: random.IntN(2) == 0}
				for range random.IntN(12) {
					output.Text += parts[random.IntN(len(parts))]
				}
				c.Outputs = append(c.Outputs, output)
			}
			s.Entries = append(s.Entries, c)
		}
		page := s.Page("docs/a.ipynb")
		if text := string(page.HTML); strings.Contains(text, " \n") || strings.Count(text, "<meta ") != 2 {
			t.Fatalf("the page has trailing white space, or an output's meta element:\n%.2000s", text)
		}
		if read, err := page.Snapshot(); err != nil || !reflect.DeepEqual(read.Entries, s.Entries) {
			cells, _ := json.Marshal(s.Entries)
			t.Fatalf("%v: %.2000s", err, cells)
		}
	}
}

func TestHeavyOutputsLeaveThePage(t *testing.T) {
	run := savedRun("", cell("a", stream("stdout", strings.Repeat("line\n", 10_000)), display("image/png", `"AAAA"`),
		display("text/html", `"<p>small</p><script>`+strings.Repeat("f();", 2000)+`</script>"`)))
	page := take(t, newBuilder(t, config.SnapshotRules{}), run).Page("a.ipynb")
	if len(page.HTML) > 1500 || len(page.Objects) != 3 || !strings.Contains(string(page.HTML), "<p>small</p>") {
		t.Errorf("%d objects, and\n%.2000s", len(page.Objects), page.HTML)
	}
}

func TestJoinedCellsKeepTheirStderr(t *testing.T) {
	printing := func(out, err string) *Entry {
		return &Entry{Outputs: []Output{{Type: outcome.Stdout, Text: out}, {Type: outcome.Stderr, Text: err}}}
	}
	joined := Joined(&Snapshot{Entries: []*Entry{printing("1\n", "a\n"), printing("2\n", "b\n")}})
	if want := printing("1\n2\n", "a\nb\n"); len(joined.Entries) != 1 || !slices.Equal(joined.Entries[0].Outputs, want.Outputs) {
		t.Errorf("got %+v", joined.Entries[0])
	}
}
