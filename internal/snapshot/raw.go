package snapshot

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"nbcheck/internal/normal"
	"nbcheck/internal/object"
	"nbcheck/internal/outcome"
	"nbcheck/internal/plainjson"
)

// Raw is a document's outputs before any rule but the secret ones. It is stored beside the page, so
// that the page can be built again under other rules.
type Raw struct {
	Entries []RawEntry `json:"cells"`
	Objects object.Set `json:"-"`
}

// RawEntry is the outputs of one Entry, in nbformat's shape. Binary data is an object's name.
type RawEntry struct {
	Key     string           `json:"key"`
	State   State            `json:"state,omitempty"`
	Outputs []outcome.Output `json:"outputs,omitempty"`
}

// Encode returns the stored form.
func (r *Raw) Encode() ([]byte, error) { return plainjson.Line(r) }

// DecodeRaw reads what Encode wrote.
func DecodeRaw(data []byte, objects object.Set) (*Raw, error) {
	raw := &Raw{Objects: objects}
	return raw, json.Unmarshal(data, raw)
}

// What stands for the folders that differ from run to run.
const (
	projectFolder = "$PROJECT"
	homeFolder    = "$HOME"
	envFolder     = "$ENV"
)

func (b *Builder) folderNames(folders outcome.Folders) map[string]string {
	names := map[string]string{strings.TrimSuffix(folders.Temp, "/"): "/tmp", folders.Home: homeFolder}
	if folders.Environment != "/usr" && folders.Environment != "/usr/local" { // those hold much else
		names[folders.Environment] = envFolder
	}
	for _, root := range []string{b.root, b.resolvedRoot, folders.Project} {
		names[root] = projectFolder
	}
	return names
}

// Record takes the outputs of a run. That of an .html document has no results.
func (b *Builder) Record(run *outcome.Run) (*Raw, error) {
	var failed error
	r := recorder{objects: object.Set{}, widgets: gjson.ParseBytes(run.Widgets).Map(), redact: b.rules.Redactor(b.folderNames(run.Folders), b.secrets.Mask, &failed)}
	raw := &Raw{Objects: r.objects}
	if doc := run.Document; doc.Format.Rendered {
		raw.Entries = append(raw.Entries, RawEntry{Key: pageKey, Outputs: r.file(doc.Path, []byte(doc.File.Value))})
	}
	// Where nothing went wrong, a block is blocked because the program chose to end before it.
	wentWrong := slices.ContainsFunc(run.Results, func(result *outcome.Result) bool {
		return result.Status == outcome.Failed || result.Status == outcome.Unverified
	})
	for _, result := range run.Results {
		entry := RawEntry{Key: keyOf(result.Block)}
		switch status := result.Status; {
		case result.Block.Markers.IgnoreOutput, result.Varies && !result.Block.Markers.CheckOutput:
			entry.State = Ignored
		case status == outcome.Passed:
			entry.Outputs = r.outputs(result.Outputs)
		case result.Deselected || wentWrong && status != outcome.Skipped:
			entry.State = NotRun
		}
		raw.Entries = append(raw.Entries, entry)
	}
	for _, path := range slices.Sorted(maps.Keys(run.Files)) {
		entry := RawEntry{Key: fileKey + r.redact(path), State: NotRun}
		if !wentWrong {
			entry.State, entry.Outputs = Ran, r.file(path, run.Files[path])
		}
		raw.Entries = append(raw.Entries, entry)
	}
	return raw, failed
}

// IsPartial reports whether some of the document did not run.
func (r *Raw) IsPartial() bool {
	return slices.ContainsFunc(r.Entries, func(entry RawEntry) bool { return entry.State == NotRun })
}

// Inherit takes from an earlier run the outputs of the blocks that were not selected this time, and
// the files that they may have written. It returns the files that it has put back as a whole run
// left them, since those blocks may add to them.
func (r *Raw) Inherit(earlier *Raw) (restored []string) {
	wasWhole := !earlier.IsPartial()
	waiting := map[string][]RawEntry{}
	for _, entry := range earlier.Entries {
		waiting[entry.Key] = append(waiting[entry.Key], entry)
	}
	for i, entry := range r.Entries {
		if same := waiting[entry.Key]; len(same) > 0 {
			waiting[entry.Key] = same[1:]
			if entry.State == NotRun {
				r.Entries[i] = same[0]
			} else if file, isFile := strings.CutPrefix(entry.Key, fileKey); isFile && wasWhole && !reflect.DeepEqual(entry, same[0]) {
				r.Entries[i], restored = same[0], append(restored, file)
			}
		}
	}
	for _, entry := range earlier.Entries {
		if strings.HasPrefix(entry.Key, fileKey) && len(waiting[entry.Key]) > 0 {
			r.Entries = append(r.Entries, entry)
		}
	}
	maps.Copy(r.Objects, earlier.Objects)
	return restored
}

// recorder makes outputs fit to store: whole streams, images by digest, and nothing secret.
type recorder struct {
	objects object.Set
	widgets map[string]gjson.Result
	redact  func(string) string
}

// outputs puts all of stderr last, since where it falls between other outputs depends on timing.
func (r *recorder) outputs(given []outcome.Output) []outcome.Output {
	given = withWidgetState(given, r.widgets, r.objects)
	var outputs []outcome.Output
	var printed strings.Builder
	flush := func(stream, text string) {
		if text != "" {
			outputs = append(outputs, outcome.Output{Type: outcome.Stream, Name: stream, Text: r.redact(text)})
		}
		printed.Reset()
	}
	for _, output := range given {
		if output.Type == outcome.Stream {
			if output.Name != outcome.Stderr {
				printed.WriteString(output.Text)
			}
			continue
		}
		flush(outcome.Stdout, printed.String())
		outputs = append(outputs, outcome.Output{
			Type: output.Type, Data: r.bundle(output.Data), ErrorName: output.ErrorName, ErrorValue: r.redact(output.ErrorValue),
		})
	}
	flush(outcome.Stdout, printed.String())
	flush(outcome.Stderr, outcome.Printed(given, outcome.Stderr))
	return outputs
}

func (r *recorder) bundle(data map[string]json.RawMessage) map[string]json.RawMessage {
	bundle := make(map[string]json.RawMessage, len(data))
	for mime, value := range data {
		if extension, binary := object.Extension(mime); binary {
			encoded := strings.Join(strings.Fields(gjson.ParseBytes(value).Str), "")
			if content, err := base64.StdEncoding.DecodeString(encoded); err == nil && len(content) > 0 {
				bundle[mime] = quote(r.binary(content, extension))
				continue
			}
		}
		bundle[mime] = json.RawMessage(normal.MapStrings(string(value), r.text))
	}
	return bundle
}

func (r *recorder) binary(content []byte, extension string) string {
	if extension == ".pdf" {
		content = normal.PDF(content)
	}
	return r.objects.Add(content, extension)
}

// opaque stores a file that is compared by its digest alone, so it may be rewritten to hide a secret.
func (r *recorder) opaque(content []byte) string {
	spelt := normal.SpellInvalid(string(content))
	if redacted := r.redact(spelt); redacted != spelt {
		content = []byte(redacted)
	}
	return r.objects.Add(content, object.Opaque)
}

func (r *recorder) text(text string) string { return r.redact(normal.ExtractImages(text, r.objects)) }

// file records a file as one output, typed by its name and content.
func (r *recorder) file(path string, content []byte) []outcome.Output {
	mime, value := fileType(path), ""
	switch extension, binary := object.Extension(mime); {
	case binary && len(content) > 0:
		value = r.binary(content, extension)
	case bytes.IndexByte(content, 0) >= 0:
		mime, value = opaqueType, r.opaque(content)
	case mime == jsonType:
		value = r.redact(normal.MapStrings(normal.SpellInvalid(string(content)), r.text))
	default:
		value = r.text(normal.SpellInvalid(string(content)))
	}
	return []outcome.Output{{Type: outcome.DisplayData, Data: map[string]json.RawMessage{mime: quote(value)}}}
}

func quote(text string) json.RawMessage { return json.RawMessage(plainjson.Quote(text)) }
