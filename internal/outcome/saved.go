package outcome

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"nbcheck/internal/plainjson"
)

// SavedOutputs reads outputs as a notebook file holds them, where text may be a list of lines.
func SavedOutputs(list gjson.Result) []Output {
	var outputs []Output
	for _, saved := range list.Array() {
		output := Output{
			Type: OutputType(saved.Get("output_type").Str), Name: saved.Get("name").Str, Text: joinLines(saved.Get("text")),
			ErrorName: saved.Get("ename").Str, ErrorValue: saved.Get("evalue").Str, Data: map[string]json.RawMessage{},
		}
		if metadata := saved.Get("metadata"); len(metadata.Map()) > 0 {
			output.Metadata = json.RawMessage(metadata.Raw)
		}
		for _, frame := range saved.Get("traceback").Array() {
			output.Traceback = append(output.Traceback, frame.Str)
		}
		for mime, value := range saved.Get("data").Map() {
			output.Data[mime] = json.RawMessage(value.Raw)
			if value.IsArray() && !IsJSON(mime) {
				output.Data[mime] = json.RawMessage(plainjson.Quote(joinLines(value)))
			}
		}
		outputs = append(outputs, output)
	}
	return outputs
}

// IsJSON reports whether the data of a MIME type is any JSON value, and not a string.
func IsJSON(mime string) bool { return mime == "application/json" || strings.HasSuffix(mime, "+json") }

func joinLines(value gjson.Result) string {
	var text strings.Builder
	for _, line := range value.Array() {
		text.WriteString(line.Str)
	}
	return text.String()
}
