package notebook

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"nbcheck/internal/source"
)

// Words of this shape are never made up by a reader, nor escaped on disk.
var probe = regexp.MustCompile(`w\d+`)

// checkPositions holds that the characters on disk at a word's line and column are that word.
func checkPositions(t testing.TB, doc *Document) (probes int) {
	t.Helper()
	texts := slices.Clone(doc.Prose)
	for _, block := range doc.Blocks {
		block.Location()
		texts = append(texts, block.Code)
	}
	onDisk := strings.Split(strings.TrimPrefix(doc.File.Value, source.ByteOrderMark), "\n")
	for _, text := range texts {
		for _, end := range []int{0, len(text.Value)} {
			if at := text.Locate(end, end); at.Path != doc.Path {
				t.Errorf("%q has no place on disk at %d", text.Value, end)
			}
		}
		for _, span := range probe.FindAllStringIndex(text.Value, -1) {
			probes++
			word, at := text.Value[span[0]:span[1]], text.Locate(span[0], span[1])
			if found := string([]rune(onDisk[at.Line-1])[at.Column-1:]); !strings.HasPrefix(found, word) {
				t.Errorf("%s is located at %d:%d, where the file has %.20q", word, at.Line, at.Column, found)
			}
			if shown := at.Excerpt[at.Caret.Start:at.Caret.End]; shown != word {
				t.Errorf("the caret for %s is under %q", word, shown)
			}
		}
	}
	return probes
}

// randomCells makes cells of Python lines in which numbered words stand among awkward characters.
func randomCells(random *rand.Rand) (cells []string, words int) {
	noise := []string{`"é"`, `"😀"`, "'\t'", `"\\"`, `'"'`, `"</>"`, "1", `f"{x['#']}"`, `"日本"`}
	for range 1 + random.IntN(4) {
		var cell strings.Builder
		for range 1 + random.IntN(4) {
			words += 2
			fmt.Fprintf(&cell, "w%d = %s, w%d\n%s", words-1, noise[random.IntN(len(noise))], words, strings.Repeat("\n", random.IntN(2)))
		}
		cells = append(cells, cell.String())
	}
	return cells, words
}

func indented(text, prefix string) string {
	return prefix + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+prefix) + "\n"
}

func TestEveryFormatLocatesItsText(t *testing.T) {
	each := func(cells []string, write func(cell string) string) (parts []string) {
		for _, cell := range cells {
			parts = append(parts, write(cell))
		}
		return parts
	}
	joined := func(head string, write func(cell string) string) func([]string) string {
		return func(cells []string) string { return head + strings.Join(each(cells, write), "\n") }
	}
	writers := map[string]func(cells []string) string{
		"list.ipynb": func(cells []string) string {
			return ipynb("{}", each(cells, func(cell string) string { return codeCell(cell, "{}") })...)
		},
		"escaped.ipynb": func(cells []string) string {
			return ipynb("{}", each(cells, func(cell string) string {
				text, _ := json.Marshal(strings.ReplaceAll(cell, "\n", "\r\n"))
				escaped := strings.NewReplacer("é", `\u00e9`, "😀", `\ud83d\ude00`, "/", `\/`).Replace(string(text))
				return `{"cell_type": "code", "source": ` + escaped + "}"
			})...)
		},
		"marimo.py":  joined(marimoHead, func(cell string) string { return "@app.cell\ndef _():\n" + indented(cell+"return\n", "\t") }),
		"percent.py": joined("", func(cell string) string { return "# %%\n# %time x\n" + cell }),
		"prose.py":   joined("", func(cell string) string { return "# %% [md]\n" + indented(cell, "# ") }),
		"quoted.md":  joined("", func(cell string) string { return indented("```python\n"+cell+"```", "> ") }),
		"listed.md":  joined("", func(cell string) string { return "- é\n\n" + indented("```python\n"+cell+"```", "  ") }),
		"hidden.md":  joined("", func(cell string) string { return "<!-- nbcheck: hidden python\n" + indented(cell, "  ") + "-->\n" }),
		"myst.md":    joined("", func(cell string) string { return "```{code-cell}\n:tags: [a]\n" + cell + "```\n" }),
		"marimo.md":  joined("", func(cell string) string { return "```sql {.marimo}\n" + cell + "```\n" }),
	}
	for name, write := range writers {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			for range 60 {
				cells, words := randomCells(random)
				clean := write(cells)
				want := describe(read(name, clean))
				for _, content := range []string{clean, source.ByteOrderMark + clean, strings.ReplaceAll(clean, "\n", "\r\n")} {
					doc := read(strings.ToUpper(name), content)
					expectLines(t, describe(doc), want...)
					if found := checkPositions(t, doc); found != words {
						t.Fatalf("found %d of %d words in %q", found, words, content)
					}
				}
				expectLines(t, describe(read(name, strings.ReplaceAll(clean, "\n", "\r"))), want...)
			}
		})
	}
}

// staysSound holds that content gives no panic, and no text without a place on disk.
func staysSound(t *testing.T, content string) {
	for _, name := range []string{"a.ipynb", "a.py", "a.md"} {
		doc := read(name, content)
		texts := slices.Clone(doc.Prose)
		for _, block := range doc.Blocks {
			texts = append(texts, block.Code, block.Start)
			if !json.Valid(block.StoredOutputs()) {
				t.Errorf("%q: stored outputs are not JSON: %s", content, block.StoredOutputs())
			}
		}
		if slices.ContainsFunc(texts, func(text *source.Text) bool { return text.Locate(len(text.Value)/2, len(text.Value)).Path == "" }) {
			t.Errorf("%q as %s: a text has no place on disk", content, name)
		}
	}
}

func allCases() []readCase {
	return slices.Concat(jupyterCases, marimoCases, percentCases, fenceCases, pageMarkerCases, marimoPageCases)
}

func TestSplicedFilesAreSurvived(t *testing.T) {
	random, cases := rand.New(rand.NewPCG(7, 8)), allCases()
	for range 30000 {
		content, other := cases[random.IntN(len(cases))].content, cases[random.IntN(len(cases))].content
		at, from := random.IntN(len(content)+1), random.IntN(len(other)+1)
		inserted := other[from:min(from+random.IntN(8), len(other))]
		staysSound(t, content[:at]+inserted+content[min(at+random.IntN(2+random.IntN(80)), len(content)):])
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range allCases() {
		f.Add(c.content)
	}
	f.Fuzz(staysSound)
}
