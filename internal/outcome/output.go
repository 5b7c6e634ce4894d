package outcome

import (
	"encoding/json"
	"strings"
)

// OutputType is one of nbformat's kinds of output.
type OutputType string

// The kinds of output.
const (
	Stream        OutputType = "stream"
	DisplayData   OutputType = "display_data"
	ExecuteResult OutputType = "execute_result"
	ErrorOutput   OutputType = "error"
)

// The names of streams.
const (
	Stdout = "stdout"
	Stderr = "stderr"
)

// Output is one output in nbformat's shape, whichever engine made it.
type Output struct {
	Type OutputType `json:"output_type"`

	Name string `json:"name,omitempty"`
	Text string `json:"text,omitempty"`

	// Data is by MIME type. Each value is one JSON string (base64 for binary types), or any JSON
	// value for the JSON types.
	Data     map[string]json.RawMessage `json:"data,omitempty"`
	Metadata json.RawMessage            `json:"metadata,omitempty"`

	ErrorName  string `json:"ename,omitempty"`
	ErrorValue string `json:"evalue,omitempty"`
	// Traceback is the kernel's own, for executed notebooks. It is no part of a baseline.
	Traceback []string `json:"-"`
}

// Printed returns all that outputs wrote to one stream.
func Printed(outputs []Output, stream string) string {
	var text strings.Builder
	for _, output := range outputs {
		if output.Type == Stream && output.Name == stream {
			text.WriteString(output.Text)
		}
	}
	return text.String()
}
