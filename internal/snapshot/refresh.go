package snapshot

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"nbcheck/internal/normal"
	"nbcheck/internal/notebook"
	"nbcheck/internal/object"
	"nbcheck/internal/outcome"
)

// This file keeps a stored baseline comparable when nbcheck, or what it is told to mask, has
// changed: neither may turn equal outputs into a change.

// HasSameRules reports whether a digest is that of the project's present rules, in any release.
func (b *Builder) HasSameRules(digest string) bool { return b.rules.HasDigest(digest) }

// HadReleasedCode reports whether a digest of the first release fits a document, as far as that can tell.
func HadReleasedCode(doc *notebook.Document, digest string) bool {
	return codeDigest(doc, releasedKeyOf) == digest
}

// Refresh makes stored raw outputs what a run in the given Python environment would record of them today.
// It reports whether that has masked anything. The digest is of the rules that they were stored under.
func (b *Builder) Refresh(raw *Raw, doc *notebook.Document, digest, environment string) (masked bool, err error) {
	if digest != b.RulesDigest() {
		rekey(raw, doc)
	}
	rules := b.rules
	if b.HasSameRules(digest) {
		rules = &normal.Rules{} // a secret rule may match what it wrote
	}
	var failed error
	r := recorder{objects: raw.Objects, redact: rules.Redactor(b.folderNames(outcome.Folders{Environment: environment}), b.secrets.Mask, &failed)}
	for i, entry := range raw.Entries {
		if path, isFile := strings.CutPrefix(entry.Key, fileKey); isFile {
			raw.Entries[i].Key = fileKey + r.redact(path)
			masked = masked || raw.Entries[i].Key != entry.Key
		}
		for j, before := range entry.Outputs {
			before.Data = maps.Clone(before.Data)
			b.secrets.MaskOutput(&entry.Outputs[j])
			r.refresh(&entry.Outputs[j])
			masked = masked || !reflect.DeepEqual(before, entry.Outputs[j])
		}
	}
	return masked, failed
}

// Mask takes today's secrets out of a stored snapshot.
func (b *Builder) Mask(s *Snapshot) {
	for _, entry := range s.Entries {
		for i := range entry.Outputs {
			entry.Outputs[i].Text = b.secrets.Mask(entry.Outputs[i].Text)
		}
	}
}

func (r *recorder) refresh(output *outcome.Output) {
	output.Text, output.ErrorValue = r.redact(output.Text), r.redact(output.ErrorValue)
	for mime, value := range output.Data {
		if name := gjson.ParseBytes(value).Str; mime == opaqueType && object.IsName(name) {
			output.Data[mime] = quote(r.opaque(r.objects[name]))
		} else {
			output.Data[mime] = json.RawMessage(normal.MapStrings(string(value), r.redact))
		}
	}
}

// rekey gives the entries of the first release's baselines the keys that their blocks have today.
func rekey(raw *Raw, doc *notebook.Document) {
	waiting := map[string][]string{}
	for _, block := range doc.Blocks {
		released := releasedKeyOf(block)
		waiting[released] = append(waiting[released], keyOf(block))
	}
	for i, entry := range raw.Entries {
		if keys := waiting[entry.Key]; len(keys) > 0 {
			raw.Entries[i].Key, waiting[entry.Key] = keys[0], keys[1:]
		}
	}
}

// Joined returns a snapshot as if all of its blocks were one.
func Joined(s *Snapshot) *Snapshot {
	blocks := slices.DeleteFunc(slices.Clone(s.Entries), func(entry *Entry) bool { return entry.File() != "" })
	if len(blocks) == 0 {
		return s
	}
	whole := *blocks[0]
	whole.Outputs = nil
	stderr := ""
	for _, entry := range blocks {
		whole.State, stderr = cmp.Or(whole.State, entry.State), stderr+entry.stderr()
		for _, output := range entry.withoutStderr() {
			if last := len(whole.Outputs) - 1; last >= 0 && output.Type == outcome.Stdout && whole.Outputs[last].Type == outcome.Stdout {
				whole.Outputs[last].Text += output.Text
			} else {
				whole.Outputs = append(whole.Outputs, output)
			}
		}
	}
	whole.add(Output{Type: outcome.Stderr, Text: stderr})
	return &Snapshot{Entries: append([]*Entry{&whole}, s.Entries[len(blocks):]...), Objects: s.Objects}
}
