package notebook

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"nbcheck/internal/config"
	"nbcheck/internal/plainjson"
	"nbcheck/internal/source"
)

// This file reads the metadata of documents and cells. It comes as JSON, whatever it was on disk,
// with the text where it stands there, to locate findings.

// readNotebookMetadata notes a notebook's kernel and settings, and returns the markers that all
// its cells start with.
func (r *reader) readNotebookMetadata(data string, where *source.Text) Markers {
	var shared Markers
	var stated, recorded string
	var own gjson.Result
	var forBuild map[string]any
	for key, value := range gjson.Parse(data).ForEach {
		switch key.Str {
		case "kernelspec":
			r.Kernel, stated = value.Get("name").Str, value.Get("language").Str
		case "language_info":
			recorded = value.Get("name").Str
		case "language": // version 3
			recorded = cmp.Or(recorded, value.Str)
		case "jupytext":
			r.jupytext, r.PairedFormats = value, value.Get("formats").Str
		case databricksMetadata:
			recorded = cmp.Or(value.Get("language").Str, recorded)
			r.enterDatabricks()
		case "nbreg":
			readRegression(&shared, value)
		case "nbcheck":
			own = value
		}
		if slices.Contains(buildKeys(), key.Str) {
			if forBuild == nil {
				forBuild = map[string]any{}
			}
			forBuild[key.Str] = value.Value()
		}
	}
	r.planBuild(forBuild, &shared)
	if own.Exists() {
		r.readSettings(own, where) // last, so that they win
	}
	r.Language = kernelLanguage(r.Kernel, stated, recorded)
	return shared
}

// readFrontMatter is readNotebookMetadata for YAML that has been decoded.
func (r *reader) readFrontMatter(matter map[string]any, where *source.Text) Markers {
	wanted := map[string]any{}
	for _, key := range append([]string{"kernelspec", "language_info", "jupytext", "nbreg", "nbcheck"}, buildKeys()...) {
		if value, found := matter[key]; found {
			wanted[key] = value
		}
	}
	if len(wanted) == 0 {
		return r.readNotebookMetadata("", where)
	}
	data, err := json.Marshal(wanted)
	if _, found := wanted["nbcheck"]; err != nil && found {
		r.badMarker(where, "nbcheck", "the `nbcheck` settings cannot be read: keys must be strings, and numbers finite")
	}
	return r.readNotebookMetadata(string(data), where)
}

func (r *reader) readSettings(value gjson.Result, where *source.Text) {
	if reason, found := strings.CutPrefix(value.Str+" ", "skip "); found {
		r.skipFile(strings.TrimSpace(reason))
		return
	}
	if !value.IsObject() {
		r.badMarker(where, "nbcheck", "`nbcheck` must hold settings by name, as in `nbcheck: {skip: REASON}`")
		return
	}
	own, err := config.DecodeDocument([]byte(value.Raw))
	if err != nil {
		r.badMarker(where, "nbcheck", "the `nbcheck` settings cannot be read: %v", err)
		return
	}
	switch value.Get("skip").Type {
	case gjson.False:
		own.Skip = ""
	case gjson.True:
		own.Skip = fileSkipped
	}
	own.Markers = slices.DeleteFunc(own.Markers, func(name string) bool {
		return !r.isDeclared(name) && !r.unknownMarker(where, name)
	})
	r.Settings = r.Settings.With(own)
}

const fileSkipped = "the document is marked skip"

func (r *reader) skipFile(reason string) { r.Settings.Skip = cmp.Or(reason, fileSkipped) }

// applySettings marks every block of a skipped document, so that checks need look in one place.
func (r *reader) applySettings() {
	for _, block := range r.Blocks {
		if r.Settings.Skip != "" && !block.Markers.Skip {
			block.Markers.Skip, block.Markers.SkipReason = true, r.Settings.Skip
		}
	}
}

func (r *reader) readCellMetadata(block *Block, data string, where *source.Text) {
	block.metadata = data
	earlier := len(r.Problems.Findings)
	for key, value := range gjson.Parse(data).ForEach {
		switch key.Str {
		case "tags":
			for _, tag := range stringsOf(value) {
				r.readTag(&block.Markers, tag, where)
			}
		case "nbcheck":
			for _, marker := range stringsOf(value) {
				r.readBlockMarkers(&block.Markers, marker, where)
			}
		case "nbreg":
			readRegression(&block.Markers, value)
		case "nbdev":
			for name, option := range value.ForEach {
				r.readCellOption(&block.Markers, name.Str, option.Str, where)
			}
		case "nbmake":
			block.Epilogue = nbmakeEpilogue(value, where)
		}
	}
	for i := earlier; i < len(r.Problems.Findings); i++ {
		r.Problems.Findings[i].Cell = block.Cell
	}
}

// readRegression reads pytest-notebook's metadata.
func readRegression(m *Markers, nbreg gjson.Result) {
	if nbreg.Get("skip").Bool() {
		m.Skip, m.SkipReason = true, cmp.Or(nbreg.Get("skip_reason").Str, "marked nbreg.skip")
	}
	m.DiffIgnore = append(slices.Clip(m.DiffIgnore), stringsOf(nbreg.Get("diff_ignore"))...)
	for _, rule := range nbreg.Get("diff_replace").Array() {
		if parts := stringsOf(rule); len(parts) == 3 {
			m.DiffReplace = append(slices.Clip(m.DiffReplace), [3]string(parts))
		}
	}
}

// nbmakeEpilogue returns the code that nbmake runs after a cell, or nil.
func nbmakeEpilogue(nbmake gjson.Result, where *source.Text) *source.Text {
	var code strings.Builder
	if mock := nbmake.Get("mock"); mock.IsObject() {
		for name, value := range mock.ForEach {
			code.WriteString(name.Str + " = __import__('json').loads(" + plainjson.Quote(value.Raw) + ")\n")
		}
	}
	for _, line := range stringsOf(nbmake.Get("post_cell_execute")) {
		code.WriteString(line + "\n")
	}
	if code.Len() == 0 {
		return nil
	}
	return written(where.Slice(max(strings.Index(where.Value, "nbmake"), 0), len(where.Value)), code.String())
}
