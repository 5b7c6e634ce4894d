// Package store keeps baselines: in a folder of the project, in a bucket, and in slots.
package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"nbcheck/internal/diag"
	"nbcheck/internal/object"
	"nbcheck/internal/snapshot"
)

// Format is the version of the stored format that this release writes, and the newest that it reads.
const Format = 1

// Manifest describes one document's baseline. Writing it is what makes a new baseline take effect.
type Manifest struct {
	Format   int    `json:"format"`
	Document string `json:"document"` // from the project's root
	Version  int    `json:"version"`
	Revision int    `json:"revision,omitempty"` // only with a bucket: it rises with each change, bumped or not

	Code   string `json:"code"`
	Inputs string `json:"inputs,omitempty"`
	Rules  string `json:"rules"`
	Given  string `json:"given,omitempty"` // a digest of the parameters and of --set-env

	Environment map[string]string `json:"environment,omitempty"` // the versions of the interpreter and of the loaded packages

	Page    string   `json:"page"` // a digest
	Entries []string `json:"cells"`
	Raw     string   `json:"raw"` // an object's name
	Objects []string `json:"objects"`

	Unfit *Unfit `json:"unfit,omitempty"` // only in a slot
}

// Unfit says why a run must not become a baseline.
type Unfit struct {
	Rule   diag.Rule `json:"rule"`
	Reason string    `json:"reason"`
}

// DamagedError is a fault in stored files, as opposed to one in reaching them.
type DamagedError struct {
	Reason            string
	Version, Revision int // the highest that a manifest with a merge conflict has
}

func (e *DamagedError) Error() string { return e.Reason }

func damaged(format string, args ...any) error {
	return &DamagedError{Reason: fmt.Sprintf(format, args...)}
}

// IsDamaged reports whether recording the baseline again would mend an error.
func IsDamaged(err error) bool {
	_, found := errors.AsType[*DamagedError](err)
	return found
}

// UnlessDamaged drops an error that is reported where the baseline is compared.
func UnlessDamaged(err error) error {
	if IsDamaged(err) {
		return nil
	}
	return err
}

// ParseManifest reads and checks the manifest of a document.
func ParseManifest(data []byte, document string) (*Manifest, error) {
	if bytes.Contains(data, []byte("\n<<<<<<< ")) {
		conflict := &DamagedError{Reason: "its manifest has a merge conflict"}
		for line := range bytes.Lines(data) {
			var version, revision int
			_, _ = fmt.Sscanf(string(line), ` "version": %d`, &version) // any other line leaves it 0
			_, _ = fmt.Sscanf(string(line), ` "revision": %d`, &revision)
			conflict.Version, conflict.Revision = max(conflict.Version, version), max(conflict.Revision, revision)
		}
		return nil, conflict
	}
	var m Manifest
	err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &m)
	switch {
	case m.Format > Format:
		return nil, fmt.Errorf("the baseline of %s has format %d, and this nbcheck reads up to %d; upgrade nbcheck", document, m.Format, Format)
	case err != nil:
		return nil, damaged("its manifest is not valid: %v", err)
	case m.Format < 1 || m.Version < 1 || slices.ContainsFunc(m.stored(), func(name string) bool { return !object.IsName(name) }):
		return nil, damaged("its manifest lacks a version or a digest")
	}
	m.Document = document // it may have been moved together with its document
	return &m, nil
}

func (m *Manifest) encode() []byte {
	data, _ := json.MarshalIndent(m, "", "  ") // strings and numbers only
	return append(data, '\n')
}

func (m *Manifest) pageObject() string { return m.Page + ".html" }

// stored lists every object of the baseline, with its page.
func (m *Manifest) stored() []string { return append([]string{m.pageObject(), m.Raw}, m.Objects...) }

// Baseline is a manifest with its content.
type Baseline struct {
	*Manifest
	HTML    []byte
	Content object.Set // with the raw outputs
}

// NewBaseline completes a manifest with the digests of a page and of the raw outputs behind it.
func NewBaseline(m Manifest, page snapshot.Page, raw *snapshot.Raw) (*Baseline, error) {
	encoded, err := raw.Encode()
	if err != nil {
		return nil, err
	}
	content := maps.Clone(page.Objects)
	content.Take(raw.Objects, string(encoded))
	m.Format, m.Page, m.Entries = Format, object.Digest(page.HTML), page.Keys
	m.Objects = slices.AppendSeq([]string{}, maps.Keys(content))
	slices.Sort(m.Objects)
	m.Raw = content.Add(encoded, ".json")
	return &Baseline{&m, page.HTML, content}, nil
}

// Edited reports whether the page is not the one that was recorded.
func (b *Baseline) Edited() bool { return object.Digest(b.HTML) != b.Page }

// Snapshot reads the page.
func (b *Baseline) Snapshot() (*snapshot.Snapshot, error) {
	if bytes.Contains(b.HTML, []byte("\n<<<<<<< ")) && b.Edited() {
		return nil, damaged("its page has a merge conflict")
	}
	s, err := snapshot.Page{HTML: b.HTML, Keys: b.Entries, Objects: b.Content}.Snapshot()
	if err != nil {
		return nil, damaged("its page cannot be read: %v", err)
	}
	return s, nil
}

// Outputs reads the raw outputs.
func (b *Baseline) Outputs() (*snapshot.Raw, error) {
	raw, err := snapshot.DecodeRaw(b.Content[b.Raw], maps.Clone(b.Content))
	if err != nil {
		return nil, damaged("its raw outputs cannot be read: %v", err)
	}
	return raw, nil
}

// Largest returns the baseline's largest file, as a path in the store, and its size.
func (b *Baseline) Largest() (name string, size int) {
	name, size = PageFile(b.Document), len(b.HTML)
	for _, each := range slices.Sorted(maps.Keys(b.Content)) {
		if len(b.Content[each]) > size {
			name, size = ObjectFile(each), len(b.Content[each])
		}
	}
	return name, size
}

// ManifestFile returns the path of a document's manifest within a store.
func ManifestFile(document string) string { return document + ".json" }

// PageFile returns the path of a document's page within a store.
func PageFile(document string) string { return document + ".html" }

// ObjectFile returns the path of an object within a store.
func ObjectFile(name string) string { return objectFolder + "/" + name }

const objectFolder = "objects"
