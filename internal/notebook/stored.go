package notebook

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"nbcheck/internal/diag"
)

// storedRun is what an .ipynb file has saved of a cell's last run, as undecoded JSON.
type storedRun struct {
	outputs, count string
	version3       bool
}

// Metadata returns the metadata of an .ipynb file: a JSON object, empty for other formats.
func (d *Document) Metadata() json.RawMessage { return json.RawMessage(cmp.Or(d.metadata, "{}")) }

// IsOfVersion3 reports whether the cell is from a notebook in that format, which names no version of Python.
func (b *Block) IsOfVersion3() bool { return b.stored.version3 }

// ExecutionCount returns the count that an .ipynb file has saved for the cell, if it has one.
func (b *Block) ExecutionCount() (int, bool) {
	count, err := strconv.Atoi(b.stored.count)
	return count, err == nil
}

// StoredOutputs returns the list of outputs that an .ipynb file has saved for the cell, in the
// shape of nbformat 4.
func (b *Block) StoredOutputs() json.RawMessage {
	if !b.stored.version3 {
		return json.RawMessage(withoutNonFinite(cmp.Or(b.stored.outputs, "[]")))
	}
	outputs := []map[string]any{}
	for _, output := range gjson.Parse(b.stored.outputs).Array() {
		outputs = append(outputs, upgradeOutput(output))
	}
	upgraded, _ := json.Marshal(outputs) // strings and what was valid JSON already
	return upgraded
}

// StoresError reports whether the cell was saved with one of some exceptions as its output.
func (b *Block) StoresError(names ...string) bool {
	return slices.ContainsFunc(gjson.Get(b.stored.outputs, "#.ename").Array(), func(name gjson.Result) bool {
		return slices.Contains(names, name.Str)
	})
}

// withoutNonFinite quotes the NaN and Infinity that Python writes, which Go's decoder refuses.
func withoutNonFinite(text string) string {
	if !strings.Contains(text, "NaN") && !strings.Contains(text, "Infinity") {
		return text
	}
	var quoted strings.Builder
	for s := (jsonScanner{text: text}); s.peek() != 0; {
		if strings.IndexByte("{}[]:,", text[s.at]) >= 0 {
			quoted.WriteByte(text[s.at])
			s.at++
		} else if value := s.raw(); value == "NaN" || strings.HasSuffix(value, "Infinity") {
			quoted.WriteString(strconv.Quote(value))
		} else {
			quoted.WriteString(value)
		}
	}
	return quoted.String()
}

// upgradeOutput turns an output of version 3 into one of version 4, as nbformat does.
func upgradeOutput(old gjson.Result) map[string]any {
	switch kind := old.Get("output_type").Str; kind {
	case "stream":
		return map[string]any{"output_type": kind, "name": cmp.Or(old.Get("stream").Str, "stdout"), "text": joinedLines(old.Get("text"))}
	case "pyerr":
		return map[string]any{"output_type": "error", "ename": old.Get("ename").Str, "evalue": old.Get("evalue").Str, "traceback": stringsOf(old.Get("traceback"))}
	case "pyout":
		output := upgradeDisplay(old, "execute_result")
		output["execution_count"] = old.Get("prompt_number").Value()
		return output
	default:
		return upgradeDisplay(old, kind)
	}
}

func upgradeDisplay(old gjson.Result, kind string) map[string]any {
	data, metadata := map[string]any{}, map[string]any{}
	for key, value := range old.Map() {
		if key == "output_type" || key == "prompt_number" || key == "metadata" {
			continue
		}
		text := joinedLines(value)
		data[mimeType(key)] = text
		if mimeType(key) == "application/json" && json.Valid([]byte(text)) {
			data[mimeType(key)] = json.RawMessage(text)
		}
	}
	for key, value := range old.Get("metadata").Map() {
		metadata[mimeType(key)] = json.RawMessage(withoutNonFinite(value.Raw))
	}
	return map[string]any{"output_type": kind, "data": data, "metadata": metadata}
}

var version3Types = map[string]string{
	"text": "text/plain", "html": "text/html", "latex": "text/latex", "png": "image/png", "jpeg": "image/jpeg",
	"svg": "image/svg+xml", "json": "application/json", "javascript": "application/javascript",
}

func mimeType(short string) string { return cmp.Or(version3Types[short], short) }

func joinedLines(value gjson.Result) string {
	items := stringsOf(value)
	return strings.Join(items, version3Separator(items))
}

// version3Separator returns what joins a list of lines: the first writers of version 3 split text
// without keeping its line ends.
func version3Separator(items []string) string {
	if len(items) == 0 || strings.HasSuffix(items[0], "\n") || strings.HasSuffix(items[0], "\r") {
		return ""
	}
	return "\n"
}

// stringsOf returns a list's items, or a single value as a list of one.
func stringsOf(value gjson.Result) []string {
	items := []string{}
	for _, item := range value.Array() {
		items = append(items, item.String())
	}
	return items
}

// CheckStoredOutputs reports an .ipynb file that was saved with outputs, at the first cell with any.
func CheckStoredOutputs(doc *Document) diag.Verdict {
	var saved []*Block
	for _, block := range doc.Blocks {
		if strings.Trim(block.stored.outputs, "[] \t\r\n") != "" && block.stored.outputs != "null" {
			saved = append(saved, block)
		}
	}
	if len(saved) == 0 {
		return diag.Verdict{}
	}
	return diag.Verdict{Findings: []diag.Finding{diag.Findingf(diag.StoredOutputs, saved[0].Location(), "",
		"the notebook was saved with the outputs of %d of its cells; clear them, as `jupyter nbconvert --clear-output` does", len(saved))}}
}
