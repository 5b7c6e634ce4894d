package data

import (
	"strings"
	"testing"

	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
)

func check(language, text string) diag.Verdict {
	return Check(notebook.Read("/page.md", "```"+language+"\n"+text+"\n```\n", notebook.Options{}))
}

func TestPatientlyValid(t *testing.T) {
	for language, texts := range map[string][]string{
		"json": {
			`{"a": [1, 2.5, null], "b": "// no comment, ..."}`, "{\n  // why\n  \"a\": 1, /* and */ # more\n}", `[1, 2, ...]`, `{"a": ..., …}`,
			"{\n\"a\": 1\n...\n\"b\": 2\n}", "\"a\": {},\n\"b\": 2,", "{\"a\": 1}\n{\"a\": 2}", "{\"a\": 1},\n{\"a\": 2}", `[NaN, -Infinity]`, "// only this",
		},
		"yaml": {"a: 1\na: 2", "a:\n  ...\n  b: 1", "a: !custom 1\n---\nb: *elsewhere", "a: ${{ secrets.KEY }}"},
		"toml": {"[a]\nb = 1\n[a]\nb = 2", "[a]\n...\nb = 1", "a = {\n  b = 1,\n}"},
	} {
		for _, text := range texts {
			if verdict := check(language, text); len(verdict.Findings)+len(verdict.Unchecked) > 0 || verdict.Checked.Blocks != 1 {
				t.Errorf("%s %q: %+v", language, text, verdict)
			}
		}
	}
}

func TestUnchecked(t *testing.T) {
	for _, c := range []struct{ language, text, reason string }{
		{"json", `{"a": {{ value }}}`, "template"},
		{"json", `{"a": <your key>}`, "placeholder"},
		{"json", "{\n  \"a\": [", "unfinished"},
		{"json", "POST /lamps\n{}", "request"},
		{"yaml", "{% if a %}\nb: 1\n{% endif %}", "template"},
		{"yaml", "a: 1\n+ b: 2\n- c", "diff"},
		{"toml", "a = [...]", "leaves data out"},
		{"json", strings.Repeat("[", maxSize+1), "256 KiB"},
	} {
		if verdict := check(c.language, c.text); len(verdict.Findings) > 0 || len(verdict.Unchecked) != 1 || !strings.Contains(verdict.Unchecked[0].Reason, c.reason) {
			t.Errorf("%s %.40q: %+v", c.language, c.text, verdict)
		}
	}
}

func TestInvalid(t *testing.T) {
	for _, c := range []struct {
		language, text string
		line           int // within the fence
	}{
		{"json", "{\n\"a\": 1\n\"b\": 2\n}", 3},
		{"json", "{\n...\n\"a\": \"<b> {{ c }}\" // why...\n\"d\": 2\n}", 4},
		{"json", "{\"a\": 1,\n'b': 2}", 2},
		{"json", "{\"a\": {\n\"b\": 2\n}", 3},
		{"json", "\"a\": 1\n\"b\": 2", 2},
		{"json", "[1,\n,2]", 2},
		{"JSON", "{}\n{a}", 2},
		{"yaml", "a: 1\nb: c: d", 2},
		{"yml", "a:\n\t- b", 2},
		{"toml", "a = 1\nb = c", 2},
		{"toml", "...\n[a\nb = 1", 2},
	} {
		found := check(c.language, c.text).Findings
		if len(found) != 1 || found[0].Rule != diag.InvalidData || found[0].Line != c.line+1 {
			t.Errorf("%s %q: %+v", c.language, c.text, found)
		}
	}
}

func TestMarkersApply(t *testing.T) {
	for _, marker := range []string{"skip", "fragment", "ignore[invalid-data]"} {
		doc := notebook.Read("/page.md", "<!-- nbcheck: "+marker+" -->\n```json\n{a}\n```\n\n```json\n{b}\n```\n", notebook.Options{})
		if found := Check(doc).Findings; len(found) != 1 || found[0].Line != 7 {
			t.Errorf("%s: %+v", marker, found)
		}
	}
}
