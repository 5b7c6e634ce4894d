package notebook

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"nbcheck/internal/config"
)

// readCase is a file, and the lines that describe must give for it.
type readCase struct {
	name, content string
	want          []string
}

func read(name, content string) *Document {
	return Read(filepath.Join("/project", name), content, Options{Markers: map[string]config.Marker{"slow": {}}})
}

func runCases(t *testing.T, file string, cases []readCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			doc := read(file, c.content)
			expectLines(t, describe(doc), c.want...)
			checkPositions(t, doc)
		})
	}
}

// expectLines compares line by line. A wanted line that ends in … need only start the actual one.
func expectLines(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(got, want string) bool {
		start, open := strings.CutSuffix(want, "…")
		return got == want || open && strings.HasPrefix(got, start)
	}) {
		t.Errorf("got:\n\t%s\nwant:\n\t%s", strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
}

// describe gives a line for each block, piece of prose, finding and unchecked thing.
func describe(doc *Document) []string {
	var lines []string
	for _, b := range doc.Blocks {
		line := fmt.Sprintf("%d: %s %q%s", b.Location().Line, b.Language, strings.TrimRight(b.Code.Value, "\n"), describeMarkers(b.Markers))
		if b.Cell > 0 {
			line = fmt.Sprintf("cell %d, %s", b.Cell, line)
		}
		if b.Expected != nil {
			line += fmt.Sprintf(" prints %q", strings.TrimRight(b.Expected.Text.Value, "\n"))
		}
		lines = append(lines, line)
	}
	for _, prose := range doc.Prose {
		lines = append(lines, fmt.Sprintf("prose %q", strings.TrimRight(prose.Value, " \n")))
	}
	for _, f := range doc.Problems.Findings {
		lines = append(lines, fmt.Sprintf("%d:%d %s: %s", f.Line, f.Column, f.Rule, f.Message))
	}
	for _, u := range doc.Problems.Unchecked {
		lines = append(lines, fmt.Sprintf("unchecked %s: %s", u.What, u.Reason))
	}
	return lines
}

func describeMarkers(m Markers) string {
	var text string
	for field, value := range reflect.ValueOf(m).Fields() {
		switch {
		case value.IsZero():
		case value.Kind() == reflect.Bool:
			text += " " + field.Name
		default:
			text += fmt.Sprintf(" %s=%v", field.Name, reflect.Indirect(value))
		}
	}
	return text
}

// ipynb returns a notebook with a cell on each line from the second.
func ipynb(metadata string, cells ...string) string {
	return "{\"cells\": [\n" + strings.Join(cells, ",\n") + "\n], \"metadata\": " + metadata + `, "nbformat": 4, "nbformat_minor": 5}`
}

func codeCell(code, metadata string) string {
	source, _ := json.Marshal(slices.Collect(strings.Lines(code)))
	return fmt.Sprintf(`{"cell_type": "code", "metadata": %s, "outputs": [], "source": %s}`, metadata, strings.Replace(string(source), "null", "[]", 1))
}

// page writes ' for a backquote, which a raw string cannot hold.
func page(text string) string { return strings.ReplaceAll(text, "'''", "```") }
