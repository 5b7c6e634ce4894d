package notebook

import (
	"strings"
	"testing"
)

var jupyterCases = []readCase{
	{"every cell counts, and an empty one is no block", ipynb("{}",
		`{"cell_type": "markdown", "source": ["# T\n", "text"]}`, `{"cell_type": "raw", "source": "r"}`,
		codeCell(" \n", "{}"), `{"source": "w1 = 1\nw2", "cell_type": "code"}`),
		[]string{`cell 4, 5: python "w1 = 1\nw2"`, `prose "# T\ntext"`}},
	{"version 3", `{"nbformat": 3, "worksheets": [{"cells": [{"cell_type": "heading", "level": 2, "source": ["T"]}]},
		{"cells": [{"cell_type": "code", "input": ["w1", "w2"]}, {"cell_type": "code", "input": ["w3\n", "w4"]}]}]}`,
		[]string{`cell 2, 2: python "w1\nw2"`, `cell 3, 2: python "w3\nw4"`, `prose "# T"`}},
	{"a kernel's language", ipynb(`{"kernelspec": {"name": "x", "language": "R"}}`, codeCell("x <- 1 # nbcheck: no-run", "{}")),
		[]string{`cell 1, 2: r "x <- 1 # nbcheck: no-run" NoRun`}},
	{"language_info", ipynb(`{"language_info": {"name": "julia"}}`, codeCell("1", "{}")), []string{`cell 1, 2: julia "1"`}},
	{"R on a Spark platform", ipynb(`{"kernelspec": {"language": "Python"}, "language_info": {"name": "r"}}`, codeCell("1", "{}")), []string{`cell 1, 2: r "1"`}},
	{"PySpark", ipynb(`{"kernelspec": {"language": ""}, "language_info": {"name": "pyspark"}}`, codeCell("1", "{}")), []string{`cell 1, 2: python "1"`}},
	{"no kernel chosen yet", ipynb(`{"language_info": {"name": "plaintext"}}`, codeCell("1", "{}")), []string{`cell 1, 2: python "1"`}},
	{"a kernel's name alone", ipynb(`{"kernelspec": {"name": "ir"}}`, codeCell("1", "{}")), []string{`cell 1, 2: r "1"`}},
	{"python3 as a language", ipynb(`{"kernelspec": {"language": "python3"}}`, codeCell("1", "{}")), []string{`cell 1, 2: python "1"`}},
	{"NaN, as Python writes it", ipynb("{}", `{"cell_type": "code", "source": "1", "outputs": [NaN, -Infinity]}`), []string{`cell 1, 2: python "1"`}},
	{"allow_errors and nbreg", ipynb(`{"execution": {"allow_errors": true}, "nbreg": {"diff_ignore": ["/a"]}}`,
		codeCell("1", `{"nbreg": {"skip": true, "skip_reason": "old", "diff_ignore": ["/b"], "diff_replace": [["/c", "x", "y"]]}}`), codeCell("2", "{}")),
		[]string{`cell 1, 2: python "1" Skip SkipReason=old MayRaise DiffIgnore=[/a /b] DiffReplace=[[/c x y]]`, `cell 2, 3: python "2" MayRaise DiffIgnore=[/a]`}},
	{"settings", ipynb(`{"nbcheck": {"skip": "a draft"}}`, codeCell("1", "{}")), []string{`cell 1, 2: python "1" Skip SkipReason=a draft`}},
	{"skip: false", ipynb(`{"nbcheck": {"skip": false}}`, codeCell("1", "{}")), []string{`cell 1, 2: python "1"`}},
	{"a misspelt setting", ipynb(`{"nbcheck": {"global": []}}`), []string{"3:18 unknown-marker: the `nbcheck` settings cannot be read…", "unchecked notebook: it has no cells"}},

	{"empty", " \n", []string{"1:1 unreadable: the file is empty…"}},
	{"truncated", `{"cells": [{"outputs": ["abc`, []string{"1:29 unreadable: the file is truncated…"}},
	{"a fault within outputs", ipynb("{}", `{"cell_type": "code", "source": "", "outputs": [1,]}`), []string{"2:51 unreadable: the file is not valid JSON: expected a value…"}},
	{"a bad escape", ipynb("{}", `{"cell_type": "code", "source": "\d"}`), []string{"2:35 unreadable: the file is not valid JSON: expected an escape…"}},
	{"text after the end", ipynb("{}") + "}", []string{"3:55 unreadable: the file is not valid JSON: expected the end of the file…"}},
	{"conflict", "{\n<<<<<<< HEAD\n\"a\": 1\n=======\n\"a\": 2\n>>>>>>> b\n}", []string{"2:1 unreadable: the file holds an unresolved merge conflict…"}},
	{"LFS", "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n", []string{"1:1 unreadable: this is a Git LFS pointer…"}},
	{"UTF-16", "\xff\xfe{\x00}\x00", []string{"1:1 unreadable: the file is encoded as UTF-16…"}},
	{"Latin-1", ipynb("{}", "{\"source\": \"caf\xe9\"}"), []string{"2:16 unreadable: byte 0xE9 is not valid UTF-8…"}},
	{"zeros after a crash", "\x00\x00\x00\x00", []string{"1:1 unreadable: the file holds NUL bytes…"}},
	{"a web page saved in its place", "<!DOCTYPE html>\n<html>", []string{"1:1 unreadable: the file is HTML…"}},
	{"other JSON", `[1]`, []string{"1:1 unreadable: the file is JSON but no notebook…"}},
	{"another version", `{"nbformat": 5, "cells": []}`, []string{"1:1 unreadable: the notebook has nbformat 5…"}},
	{"no cell type", ipynb("{}", codeCell("1", "{}"), "null"), []string{"3:1 unreadable: cell 2 has no `cell_type`…"}},
	{"an unknown cell type", ipynb("{}", `{"cell_type": "Code", "source": "1"}`), []string{"2:1 unreadable: cell 1 has the `cell_type` \"Code\"…"}},
	{"a source that is no text", ipynb("{}", `{"cell_type": "code", "source": [1]}`), []string{"2:1 unreadable: cell 1 has no `source`…"}},
}

func TestJupyter(t *testing.T) { runCases(t, "a.ipynb", jupyterCases) }

func TestJupyterLimits(t *testing.T) {
	nested := func(depth int) string {
		return ipynb(`{"a": `+strings.Repeat("[", depth)+strings.Repeat("]", depth)+"}", codeCell("1", "{}"))
	}
	runCases(t, "a.ipynb", []readCase{
		{"deep", nested(maxJSONDepth - 2), []string{`cell 1, 2: python "1"`}},
		{"too deep", nested(1 << 20), []string{"3:1020 unreadable: the JSON is nested more than 1000 levels deep…"}},
		{"too many cells", ipynb("{}", strings.Repeat("{},", maxCells)+"{}"), []string{"1:1 unreadable: the file has more than 200000 cells…"}},
	})
}

func TestEveryTruncationOfANotebookIsNamed(t *testing.T) {
	content := ipynb(`{"a": [true, null, -1.5e3]}`, codeCell("s = 'é<'\n", "{}"))
	for end := 1; end < len(content); end++ {
		findings := read("a.ipynb", content[:end]).Problems.Findings
		if len(findings) != 1 || !strings.Contains(findings[0].Message, "truncated") {
			t.Errorf("%q gives %v", content[:end], findings)
		}
	}
}

func TestStoredRun(t *testing.T) {
	doc := read("a.ipynb", ipynb(`{"a": 1}`, codeCell("1", "{}"), `{"cell_type": "code", "source": "2", "execution_count": 7, "outputs": [{"x": [NaN, "NaN"]}]}`))
	_, counted := doc.Blocks[0].ExecutionCount()
	if count, _ := doc.Blocks[1].ExecutionCount(); counted || count != 7 {
		t.Errorf("the counts are %v and %d", counted, count)
	}
	expectLines(t, []string{string(doc.Metadata()), string(doc.Blocks[1].StoredOutputs())}, `{"a": 1}`, `[{"x":["NaN","NaN"]}]`)
	if findings := CheckStoredOutputs(doc).Findings; len(findings) != 1 || findings[0].Cell != 2 {
		t.Errorf("stored-outputs gives %v", findings)
	}
	if findings := CheckStoredOutputs(read("a.ipynb", ipynb("{}", codeCell("1", "{}")))).Findings; len(findings) > 0 {
		t.Errorf("a cleared notebook gives %v", findings)
	}
}

func TestVersion3OutputsAreUpgraded(t *testing.T) {
	doc := read("a.ipynb", `{"nbformat": 3, "worksheets": [{"cells": [{"cell_type": "code", "input": "1", "outputs": [
		{"output_type": "stream", "stream": "stderr", "text": ["a\n", "b"]},
		{"output_type": "pyout", "prompt_number": 2, "text": ["1"], "json": ["{}"], "png": "AA==", "metadata": {"png": {"width": 1}}},
		{"output_type": "pyerr", "ename": "E", "evalue": "v", "traceback": ["t"]}]}]}]}`)
	expectLines(t, []string{string(doc.Blocks[0].StoredOutputs())}, `[{"name":"stderr","output_type":"stream","text":"a\nb"},`+
		`{"data":{"application/json":{},"image/png":"AA==","text/plain":"1"},"execution_count":2,"metadata":{"image/png":{"width":1}},"output_type":"execute_result"},`+
		`{"ename":"E","evalue":"v","output_type":"error","traceback":["t"]}]`)
}

func TestNbmakeMetadata(t *testing.T) {
	doc := read("a.ipynb", ipynb(`{"execution": {"timeout": 90}}`,
		codeCell("1", `{"nbmake": {"mock": {"a": "it's", "b": [true, null, {"k": 1.5}]}, "post_cell_execute": ["c = 3"]}}`)))
	expectLines(t, []string{doc.Blocks[0].Epilogue.Value, doc.Settings.Timeout.String()}, `a = __import__('json').loads("\"it's\"")
b = __import__('json').loads("[true, null, {\"k\": 1.5}]")
c = 3
`, "1m30s")
}

func TestPastedImagesAreNotCopiedFromProse(t *testing.T) {
	image := "data:image/png;base64," + strings.Repeat("Ab+/", minPastedImage)
	doc := read("a.ipynb", ipynb("{}", `{"cell_type": "markdown", "source": "![a](`+image+`) w1 ![b](`+image+`==) w2"}`, codeCell("'"+image+"'", "{}")))
	expectLines(t, []string{doc.Prose[0].Value, doc.Blocks[0].Code.Value}, "![a](data:image/png;base64,) w1 ![b](data:image/png;base64,) w2", "'"+image+"'")
	if found := checkPositions(t, doc); found != 2 {
		t.Errorf("%d words were located", found)
	}
}
