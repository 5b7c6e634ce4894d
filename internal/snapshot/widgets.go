package snapshot

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"nbcheck/internal/object"
	"nbcheck/internal/outcome"
)

// withWidgetState replaces each view of a widget, which is only a random id, by the widget's final
// state with its children in place. What an Output widget captured follows as ordinary outputs.
func withWidgetState(outputs []outcome.Output, models map[string]gjson.Result, objects object.Set) []outcome.Output {
	w := widgetTree{models: models, objects: objects, numbers: map[string]int{}}
	var expanded []outcome.Output
	for waiting := outputs; len(waiting) > 0; {
		output := waiting[0]
		waiting = waiting[1:]
		if view, isWidget := output.Data[widgetViewType]; isWidget {
			if id := gjson.GetBytes(view, "model_id").Str; models[id].Exists() {
				state, _ := json.Marshal(w.model(id)) // it holds only what was valid JSON
				output.Data = map[string]json.RawMessage{widgetType: state}
			} else {
				output.Data = maps.Clone(output.Data)
				delete(output.Data, widgetViewType)
			}
		}
		expanded = append(expanded, output)
		if len(w.captured) > 0 {
			waiting, w.captured = append(w.captured, waiting...), nil
		}
	}
	return expanded
}

type widgetTree struct {
	models   map[string]gjson.Result
	objects  object.Set
	numbers  map[string]int // of the models that have been written, since they can refer to each other
	captured []outcome.Output
}

// reference comes before the id by which one model names another.
const reference = "IPY_MODEL_"

// browserState is the state that says how a widget is wired to a browser, and not what it shows.
var browserState = []string{"_model_module", "_model_module_version", "_view_module", "_view_module_version", "_view_count", "msg_id"}

func (w *widgetTree) model(id string) any {
	if number, written := w.numbers[id]; written {
		return map[string]int{"same_as_widget": number}
	}
	w.numbers[id] = len(w.numbers) + 1
	saved := w.models[id]
	state := map[string]any{"_model_name": saved.Get("model_name").Str}
	members := saved.Get("state").Map()
	if w.isClearedBar(members) {
		return state
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		switch value := members[name]; {
		case name == "outputs" && saved.Get("model_name").Str == "OutputModel":
			w.captured = append(w.captured, outcome.SavedOutputs(value)...)
		case value.Type != gjson.Null && !slices.Contains(browserState, name):
			state[name] = w.value(value)
		}
	}
	for _, buffer := range saved.Get("buffers").Array() {
		content, _ := base64.StdEncoding.DecodeString(buffer.Get("data").Str)
		if len(content) > 0 {
			extension, _ := object.Extension(http.DetectContentType(content))
			state["buffer "+buffer.Get("path|@ugly").Raw] = w.objects.Add(content, extension)
		}
	}
	return state
}

// isClearedBar knows tqdm's bar after leave=False has hidden it, at whichever step it last showed.
func (w *widgetTree) isClearedBar(members map[string]gjson.Result) bool {
	named := func(value gjson.Result) gjson.Result { return w.models[strings.TrimPrefix(value.Str, reference)] }
	return named(members["layout"]).Get("state.visibility").Str == "hidden" &&
		named(members["children"].Get("1")).Get("model_name").Str == "FloatProgressModel"
}

func (w *widgetTree) value(value gjson.Result) any {
	switch id := strings.TrimPrefix(value.Str, reference); {
	case !strings.Contains(value.Raw, reference):
	case w.models[id].Exists():
		return w.model(id)
	case value.IsArray():
		var items []any
		for _, item := range value.Array() {
			items = append(items, w.value(item))
		}
		return items
	case value.IsObject():
		given, members := value.Map(), map[string]any{}
		for _, name := range slices.Sorted(maps.Keys(given)) {
			members[name] = w.value(given[name])
		}
		return members
	}
	return json.RawMessage(value.Raw)
}
