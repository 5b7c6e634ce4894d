// Package executed writes what a run gave back into notebooks: as a new .ipynb file for a docs build
// or a CI artifact, or in place.
package executed

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"nbcheck/internal/lazy"
	"nbcheck/internal/normal"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/plainjson"
)

// object is encoded with its keys in order, as nbformat writes them.
type object = map[string]any

const widgetsKey = "application/vnd.jupyter.widget-state+json"

var validID = lazy.Regexp(`^[a-zA-Z0-9_-]{1,64}$`)

// Notebook returns a document as an .ipynb file with a run's outputs. source is its path from the
// project's root, and mask hides secrets.
func Notebook(run *outcome.Run, source string, mask func(string) string) ([]byte, error) {
	cells, stored := run.Document.Cells()
	ran := executions(run)
	for _, result := range run.Results {
		// As under nbclient, a cell that its author has marked to be skipped shows what was saved with it.
		if result.Status == outcome.Skipped && !result.Deselected {
			ran[result.Block] = saved(result.Block)
		}
	}
	written, ids := []object{}, map[string]bool{}
	for i, cell := range cells {
		id := cell.ID
		for n := i + 1; !validID().MatchString(id) || ids[id]; n += len(cells) {
			id = fmt.Sprint("cell-", n)
		}
		ids[id] = true
		entry := object{"cell_type": cell.Type, "id": id, "metadata": decode(cell.Metadata), "source": lines(mask(cell.Source))}
		if len(cell.Attachments) > 0 && cell.Type != "code" {
			entry["attachments"] = decode(cell.Attachments)
		}
		if cell.Type == "code" {
			entry["outputs"], entry["execution_count"] = []object{}, nil
		}
		if execution, found := ran[cell.Block]; found {
			entry["outputs"], entry["execution_count"] = execution.outputs(mask), execution.count
		}
		written = append(written, entry)
	}
	return plainjson.Indented(object{"cells": written, "metadata": metadataOf(run, stored, source, mask), "nbformat": 4, "nbformat_minor": 5}, "", " ")
}

// metadataOf adds what nbclient would learn from the kernel, which builds need for highlighting.
func metadataOf(run *outcome.Run, stored json.RawMessage, source string, mask func(string) string) object {
	doc, metadata := run.Document, decode(stored)
	language := cmp.Or(doc.Language, notebook.Python)
	metadata[notebook.SourceKey] = source
	fill := func(key string, defaults object) {
		given, _ := metadata[key].(object)
		for name, value := range given {
			defaults[name] = value
		}
		metadata[key] = defaults
	}
	kernel := cmp.Or(run.Kernel, doc.Kernel, string(language))
	if kernel == string(notebook.Python) {
		kernel = "python3"
	}
	fill("kernelspec", object{"name": kernel, "display_name": kernel, "language": language})
	if language == notebook.Python {
		fill("language_info", object{"name": language, "file_extension": ".py", "mimetype": "text/x-python", "pygments_lexer": "ipython3"})
	} else {
		fill("language_info", object{"name": language})
	}
	if version := run.Versions["Python"]; version != "" {
		metadata["language_info"].(object)["version"] = version
	}
	delete(metadata, "widgets")
	if run.Widgets != nil {
		metadata["widgets"] = widgetsOf(run, mask)
	}
	return metadata
}

func widgetsOf(run *outcome.Run, mask func(string) string) object {
	return object{widgetsKey: object{"state": maskJSON(run.Widgets, mask), "version_major": 2, "version_minor": 0}}
}

// execution is one cell that the kernel ran.
type execution struct {
	*outcome.Result
	count *int
}

// executions leaves out the cells that did not run, whose stored outputs would be stale.
func executions(run *outcome.Run) map[*notebook.Block]execution {
	ran := map[*notebook.Block]execution{}
	for _, result := range run.Results {
		started := result.Status == outcome.Passed || result.Status == outcome.Failed || len(result.Outputs) > 0
		if started && !result.Block.Inline && run.Document.EngineOf(result.Block) == notebook.JupyterEngine {
			ran[result.Block] = execution{result, new(len(ran) + 1)}
		}
	}
	return ran
}

func (e execution) outputs(mask func(string) string) []object {
	outputs, showsError := []object{}, false
	for _, output := range e.Outputs {
		entry := object{"output_type": output.Type}
		switch output.Type {
		case outcome.Stream:
			entry["name"], entry["text"] = output.Name, lines(mask(output.Text))
		case outcome.ErrorOutput:
			traceback := []string{}
			for _, frame := range output.Traceback {
				traceback = append(traceback, mask(frame))
			}
			entry["ename"], entry["evalue"], entry["traceback"] = output.ErrorName, mask(output.ErrorValue), traceback
			showsError = true
		case outcome.ExecuteResult:
			entry["execution_count"] = e.count
			fallthrough
		default:
			entry["data"], entry["metadata"] = bundle(output.Data, mask), decode(maskJSON(output.Metadata, mask))
		}
		outputs = append(outputs, entry)
	}
	// A kernel that died or was ended has said nothing, and the notebook must still show what happened.
	if e.Status == outcome.Failed && e.Error != nil && !showsError {
		outputs = append(outputs, object{
			"output_type": outcome.ErrorOutput, "ename": cmp.Or(e.Error.Type, "Error"), "evalue": mask(e.Error.Text), "traceback": []string{mask(e.Reason)},
		})
	}
	return outputs
}

// saved returns the run that a cell was saved with.
func saved(block *notebook.Block) execution {
	e := execution{Result: &outcome.Result{Outputs: outcome.SavedOutputs(gjson.ParseBytes(block.StoredOutputs()))}}
	if count, ran := block.ExecutionCount(); ran {
		e.count = &count
	}
	return e
}

func maskJSON(value json.RawMessage, mask func(string) string) json.RawMessage {
	return json.RawMessage(normal.MapStrings(string(value), mask))
}

// bundle splits text into lines where nbformat does, so that git shows changes by line.
func bundle(data map[string]json.RawMessage, mask func(string) string) object {
	split := object{}
	for mime, value := range data {
		var text string
		isText := strings.HasPrefix(mime, "text/") || mime == "image/svg+xml" || mime == "application/javascript"
		switch {
		case isText && json.Unmarshal(value, &text) == nil:
			split[mime] = lines(mask(text))
		case outcome.IsJSON(mime):
			split[mime] = maskJSON(value, mask)
		default: // base64, which a rule would only damage
			split[mime] = value
		}
	}
	return split
}

func lines(text string) []string { return slices.AppendSeq([]string{}, strings.Lines(text)) }

// decode returns an empty object for anything that is not one.
func decode(raw json.RawMessage) object {
	var decoded object
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if decoder.Decode(&decoded) != nil || decoded == nil {
		return object{}
	}
	return decoded
}
