package jupyter

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/tidwall/gjson"

	"nbcheck/internal/outcome"
)

type object = map[string]any

// request is a message to a kernel.
type request struct {
	Header   header `json:"header"`
	Metadata object `json:"metadata"`
	Content  object `json:"content"`
}

type header struct {
	ID       string `json:"msg_id"`
	Type     string `json:"msg_type"`
	Session  string `json:"session"`
	Username string `json:"username"`
	Date     string `json:"date"`
	Version  string `json:"version"`
}

func newRequest(kind string, content object) request {
	date := time.Now().UTC().Format("2006-01-02T15:04:05.000000Z")
	return request{header{rand.Text(), kind, "nbcheck", "nbcheck", date, "5.3"}, object{}, content}
}

// message is a message from a kernel. Both transports deliver it as one JSON object, with the
// keys header, parent_header, content and buffers (in base64).
type message struct {
	kind    string
	parent  string // the id of the request that caused it
	content gjson.Result
	buffers []gjson.Result
}

// parseMessage keeps data, which can be large, and which must not change afterwards.
func parseMessage(data []byte) message {
	var m message
	for key, value := range gjson.Parse(unsafe.String(unsafe.SliceData(data), len(data))).ForEach {
		switch key.Str {
		case "header":
			m.kind = strings.Clone(value.Get("msg_type").Str)
		case "parent_header":
			m.parent = value.Get("msg_id").Str
		case "content":
			m.content = value
		case "buffers":
			m.buffers = value.Array()
		}
	}
	return m
}

func (m message) idle() bool {
	return m.kind == "status" && m.content.Get("execution_state").Str == "idle"
}

// displayID names the outputs that a message updates, if any.
func (m message) displayID() string {
	if m.kind == "stream" {
		return ""
	}
	return m.content.Get("transient.display_id").Str
}

// output returns a message's content in nbformat's shape.
func (m message) output() outcome.Output {
	output := outcome.Output{Type: outcome.OutputType(m.kind)}
	switch output.Type {
	case outcome.Stream:
		output.Name, output.Text = strings.Clone(m.content.Get("name").Str), m.content.Get("text").Str
	case outcome.ErrorOutput:
		output.ErrorName, output.ErrorValue = strings.Clone(m.content.Get("ename").Str), strings.Clone(m.content.Get("evalue").Str)
		for _, frame := range m.content.Get("traceback").Array() {
			output.Traceback = append(output.Traceback, strings.Clone(frame.Str))
		}
	default:
		output.Data = map[string]json.RawMessage{}
		for key, value := range m.content.Get("data").ForEach {
			output.Data[strings.Clone(key.Str)] = json.RawMessage(value.Raw)
		}
		if metadata := m.content.Get("metadata"); len(metadata.Map()) > 0 {
			output.Metadata = json.RawMessage(metadata.Raw)
		}
	}
	return output
}

// unsavable returns a MIME type whose value nbformat's schema refuses, or "".
func unsavable(outputs []outcome.Output) string {
	for _, output := range outputs {
		for _, mime := range slices.Sorted(maps.Keys(output.Data)) {
			value := output.Data[mime]
			isJSON := mime == "application/json" || strings.HasPrefix(mime, "application/") && strings.HasSuffix(mime, "+json")
			isText := bytes.HasPrefix(value, []byte(`"`)) || bytes.HasPrefix(value, []byte("[")) && json.Unmarshal(value, new([]string)) == nil
			if !isJSON && !isText {
				return mime
			}
		}
	}
	return ""
}
