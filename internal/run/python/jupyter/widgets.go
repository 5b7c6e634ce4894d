package jupyter

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
)

// widgetLimit bounds the state that is kept of one document's widgets.
const widgetLimit = engine.BlockOutputLimit

// widgets keeps the state that a browser would. It also does the browser's half of the Output
// widget, which takes over a request's outputs and sends them back to the kernel as its state.
type widgets struct {
	models    map[string]*model // by comm id
	capturing []*model          // innermost last
	changed   []*model          // Output widgets that the kernel has yet to hear about
	size, cut int
}

type model struct {
	id      string
	state   map[string]json.RawMessage
	buffers []buffer

	// Of an Output widget.
	request   string // whose outputs it takes
	outputs   []*capturedOutput
	clearNext bool
	current   bool // outputs is newer than state["outputs"]
}

type buffer struct {
	Data     string          `json:"data"`
	Encoding string          `json:"encoding"`
	Path     json.RawMessage `json:"path"`
}

// capturedOutput is either a stream, which can grow, or finished JSON.
type capturedOutput struct {
	stream string
	text   strings.Builder
	fixed  json.RawMessage
}

func (o *capturedOutput) MarshalJSON() ([]byte, error) {
	if o.fixed != nil {
		return o.fixed, nil
	}
	return json.Marshal(outcome.Output{Type: outcome.Stream, Name: o.stream, Text: o.text.String()})
}

// receive applies a comm message.
func (w *widgets) receive(m message) {
	state := m.content.Get("data.state")
	if !state.IsObject() {
		return // a custom message
	}
	target := w.model(m.content.Get("comm_id").Str)
	for name, value := range state.Map() {
		if w.fits(len(value.Raw) - len(target.state[name])) {
			target.state[strings.Clone(name)] = json.RawMessage(value.Raw)
		}
	}
	for i, path := range m.content.Get("data.buffer_paths").Array() {
		if i < len(m.buffers) {
			w.setBuffer(target, buffer{m.buffers[i].Str, "base64", json.RawMessage(path.Raw)})
		}
	}
	if string(target.state["_model_name"]) != `"OutputModel"` || string(target.state["_model_module"]) != `"@jupyter-widgets/output"` {
		return
	}
	if outputs := state.Get("outputs"); outputs.Exists() {
		target.current = false
		if m.kind == "comm_open" {
			for _, output := range outputs.Array() {
				target.outputs = append(target.outputs, &capturedOutput{fixed: json.RawMessage(output.Raw)})
			}
		}
	}
	if request := state.Get("msg_id"); request.Exists() {
		w.capturing = slices.DeleteFunc(w.capturing, func(other *model) bool { return other == target })
		target.request = request.Str
		if request.Str != "" {
			w.capturing = append(w.capturing, target)
		}
	}
}

func (w *widgets) model(id string) *model {
	if w.models == nil {
		w.models = map[string]*model{}
	}
	if w.models[id] == nil {
		id = strings.Clone(id)
		w.models[id] = &model{id: id, state: map[string]json.RawMessage{}}
	}
	return w.models[id]
}

func (w *widgets) setBuffer(target *model, b buffer) {
	at := slices.IndexFunc(target.buffers, func(old buffer) bool { return string(old.Path) == string(b.Path) })
	if at < 0 && w.fits(len(b.Data)) {
		target.buffers = append(target.buffers, b)
	} else if at >= 0 && w.fits(len(b.Data)-len(target.buffers[at].Data)) {
		target.buffers[at] = b
	}
}

func (w *widgets) fits(more int) bool {
	if w.size+more > widgetLimit {
		w.cut += more
		return false
	}
	w.size += more
	return true
}

// captor returns the Output widget that takes a request's outputs, or nil.
func (w *widgets) captor(request string) *model {
	for _, widget := range slices.Backward(w.capturing) {
		if widget.request == request {
			return widget
		}
	}
	return nil
}

// clear applies clear_output to an Output widget, and reports whether one took it.
func (w *widgets) clear(request string, wait bool) bool {
	widget := w.captor(request)
	if widget == nil {
		return false
	}
	widget.clearNext = wait
	if !wait {
		for _, output := range widget.outputs {
			w.size -= output.text.Len() + len(output.fixed)
		}
		widget.outputs = nil
		w.touch(widget)
	}
	return true
}

// capture adds an output to an Output widget, and reports whether one took it.
func (w *widgets) capture(m message) bool {
	widget := w.captor(m.parent)
	if widget == nil {
		return false
	}
	if widget.clearNext {
		w.clear(m.parent, false)
	}
	w.touch(widget)
	if m.kind != "stream" {
		if fixed := savedOutput(m); w.fits(len(fixed)) {
			widget.outputs = append(widget.outputs, &capturedOutput{fixed: fixed})
		}
	} else if output := m.output(); w.fits(len(output.Text)) {
		if n := len(widget.outputs); n == 0 || widget.outputs[n-1].stream != output.Name {
			widget.outputs = append(widget.outputs, &capturedOutput{stream: output.Name})
		}
		widget.outputs[len(widget.outputs)-1].text.WriteString(output.Text)
	}
	return true
}

// savedOutput is a message as nbformat holds it. A cell can print that, so the keys are in its order.
func savedOutput(m message) json.RawMessage {
	saved, _ := json.Marshal(m.kind)
	saved = append([]byte(`{"output_type":`), saved...)
	for _, key := range []string{"metadata", "data", "execution_count", "ename", "evalue", "traceback"} {
		if value := m.content.Get(key); gjson.Valid(value.Raw) {
			saved = fmt.Appendf(saved, ",%q:%s", key, value.Raw)
		}
	}
	return append(saved, '}')
}

func (w *widgets) touch(widget *model) {
	widget.current = true
	if !slices.Contains(w.changed, widget) {
		w.changed = append(w.changed, widget)
	}
}

// updates returns the messages that tell the kernel what Output widgets have captured since the
// last call. A kernel reads them only between cells.
func (w *widgets) updates() []request {
	var requests []request
	for _, widget := range w.changed {
		outputs, _ := json.Marshal(append([]*capturedOutput{}, widget.outputs...))
		requests = append(requests, newRequest("comm_msg", object{
			"comm_id": widget.id,
			"data":    object{"method": "update", "state": object{"outputs": json.RawMessage(outputs)}, "buffer_paths": []any{}},
		}))
	}
	w.changed = nil
	return requests
}

// state returns the widgets by model id, as a notebook's metadata holds them, or nil for none.
func (w *widgets) state() json.RawMessage {
	saved := object{}
	for id, widget := range w.models {
		if widget.state["_model_name"] == nil {
			continue
		}
		if widget.current {
			widget.state["outputs"], _ = json.Marshal(append([]*capturedOutput{}, widget.outputs...))
		}
		entry := object{"state": widget.state}
		for _, key := range []string{"model_name", "model_module", "model_module_version"} {
			entry[key] = widget.state["_"+key]
		}
		if len(widget.buffers) > 0 {
			entry["buffers"] = widget.buffers
		}
		saved[id] = entry
	}
	if len(saved) == 0 {
		return nil
	}
	encoded, _ := json.Marshal(saved)
	return encoded
}
