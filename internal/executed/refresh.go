package executed

import (
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/plainjson"
)

// An .ipynb file is refreshed by replacing spans of its text, and not by writing it anew, so that git
// shows only the outputs that differ, whichever tool laid the file out.

// Refresh returns the edits that give an .ipynb file the outputs of the cells that passed, and how
// many cells they change. The error says why the file must stay as it is.
func Refresh(run *outcome.Run, mask func(string) string) (edits []outcome.Edit, changed int, err error) {
	doc := run.Document
	start := strings.IndexByte(doc.File.Value, '{')
	file := layout{run, start, gjson.Parse(doc.File.Value[start:])}
	cells := file.root.Get("cells").Array()
	switch {
	case len(cells) == 0:
		return nil, 0, errors.New("it is in nbformat 3; save it again with Jupyter")
	case slices.ContainsFunc(doc.Blocks, func(block *notebook.Block) bool { return block.Injected }):
		return nil, 0, errors.New("it ran with parameters that it does not show")
	}
	for block, execution := range executions(run) {
		cell, outputs := cells[block.Cell-1], execution.outputs(mask)
		if execution.Status != outcome.Passed || block.Markers.IgnoreOutput || sameOutputs(block.StoredOutputs(), outputs) {
			continue
		}
		changed++
		edits = append(edits, file.set(cell, "execution_count", execution.count), file.set(cell, "outputs", outputs))
	}
	if metadata := file.root.Get("metadata"); changed > 0 && run.Widgets != nil && metadata.IsObject() {
		edits = append(edits, file.set(metadata, "widgets", widgetsOf(run, mask)))
	}
	return edits, changed, nil
}

// layout is the text of a notebook, from its opening brace.
type layout struct {
	run   *outcome.Run
	start int
	root  gjson.Result
}

// set returns the edit that gives an object a value under a key, indented like the object's others.
func (l layout) set(parent gjson.Result, key string, value any) outcome.Edit {
	indent, unit := leadingSpace(parent.Raw), leadingSpace(l.root.Raw)
	lineEnd := "\n"
	if strings.HasPrefix(l.root.Raw, "{\r\n") {
		lineEnd = "\r\n"
	}
	if indent == "" { // the object is on one line
		unit, lineEnd = "", ""
	}
	encoded, _ := plainjson.Indented(value, indent, unit) // it holds only what was JSON already
	text := strings.ReplaceAll(strings.TrimSuffix(string(encoded), "\n"), "\n", lineEnd)

	edit := outcome.Edit{File: l.run.Document.File, Text: text}
	if old := parent.Get(key); old.Exists() {
		edit.Span = diag.Span{Start: l.start + old.Index, End: l.start + old.Index + len(old.Raw)}
		return edit
	}
	edit.Span = diag.Span{Start: l.start + parent.Index + 1, End: l.start + parent.Index + 1}
	edit.Text = lineEnd + indent + `"` + key + `": ` + text
	if len(parent.Map()) > 0 {
		edit.Text += ","
	}
	return edit
}

// leadingSpace returns the indentation of an object's first key, if that starts a line.
func leadingSpace(object string) string {
	before, _, _ := strings.Cut(object, `"`)
	if !strings.Contains(before, "\n") || strings.Contains(before, "}") {
		return ""
	}
	return before[strings.LastIndexByte(before, '\n')+1:]
}

// sameOutputs leaves aside how text is split, execution counts, and tracebacks, which hold both.
func sameOutputs(stored json.RawMessage, outputs []object) bool {
	encoded, _ := json.Marshal(outputs)
	return reflect.DeepEqual(canonical(stored), canonical(encoded))
}

func canonical(encoded json.RawMessage) (outputs []object) {
	var decoded []object
	_ = json.Unmarshal(encoded, &decoded) // what is no list of outputs is as good as none
	for _, output := range decoded {
		delete(output, "execution_count")
		delete(output, "traceback")
		data, _ := output["data"].(object)
		for mime, value := range data {
			if !outcome.IsJSON(mime) {
				data[mime] = strings.TrimRight(joined(value), "\n") // base64 may end in one
			}
		}
		last := len(outputs) - 1
		switch text := joined(output["text"]); {
		case output["output_type"] != string(outcome.Stream):
			outputs = append(outputs, output)
		case last >= 0 && outputs[last]["name"] == output["name"]:
			outputs[last]["text"] = joined(outputs[last]["text"]) + text
		default:
			outputs = append(outputs, object{"name": output["name"], "text": text})
		}
	}
	return outputs
}

func joined(value any) string {
	if text, isText := value.(string); isText {
		return text
	}
	var whole strings.Builder
	parts, _ := value.([]any)
	for _, part := range parts {
		whole.WriteString(joined(part))
	}
	return whole.String()
}
