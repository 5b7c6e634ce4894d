package cache

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/plainjson"
)

// An entry is a line of JSON for each document's run, a NUL, a header in JSON, and then the inputs:
// each is a use, a path and a state, all after a NUL. Thousands of them must be read in a
// millisecond, which JSON is too slow for. A checksum ends the file. The format needs no version,
// since nbcheck's own digest is part of every key.

type header struct {
	Root string            // where the project was
	Key  map[string]string // the digests of the key's parts
}

type entry struct {
	header
	runs, inputs string
}

func withChecksum(content []byte) []byte {
	return fmt.Appendf(content, "%08x", crc32.ChecksumIEEE(content))
}

// readChecked returns a file's content without its checksum.
func readChecked(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	end := max(len(data)-2*crc32.Size, 0)
	if fmt.Sprintf("%08x", crc32.ChecksumIEEE(data[:end])) != string(data[end:]) {
		return "", errors.New("the checksum is wrong")
	}
	return string(data[:end]), nil
}

func readEntry(path string) (*entry, error) {
	content, err := readChecked(path)
	if err != nil {
		return nil, err
	}
	e := &entry{}
	e.runs, content, _ = strings.Cut(content, "\x00")
	content, e.inputs, _ = strings.Cut(content, "\x00")
	return e, json.Unmarshal([]byte(content), &e.header)
}

// write turns the draft's file into the entry, in one step.
func (d *Draft) write() error {
	h, path := d.cache.header(d.unit)
	content, err := os.ReadFile(d.temp)
	if err != nil {
		return err
	}
	encoded, _ := json.Marshal(h) // strings only
	content = append(append(content, 0), encoded...)
	for _, in := range d.inputs {
		if in.unsteady != "" {
			return errors.New(in.unsteady)
		}
		content = append(append(append(append(content, 0), in.key...), 0), in.state...)
	}
	if err := errors.Join(os.WriteFile(d.temp, withChecksum(content), 0o600), os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return err
	}
	return os.Rename(d.temp, path)
}

// encodeRun refuses a run that did not pass cleanly.
func encodeRun(run *outcome.Run) ([]byte, error) {
	stored := *run
	stored.Document, stored.Results = nil, nil
	findings := len(run.Findings)
	for _, result := range run.Results {
		switch {
		case result.Status == outcome.Failed:
			return nil, errors.New("a block failed")
		case result.Status == outcome.Unverified:
			return nil, errors.New("a block is unverified")
		case len(result.Edits) > 0:
			return nil, errors.New("its expected output was rewritten")
		case slices.ContainsFunc(result.Outputs, func(output outcome.Output) bool { return !utf8.ValidString(output.Text) }):
			return nil, errors.New("it printed bytes that are not text")
		}
		own := *result
		own.Block = nil
		stored.Results, findings = append(stored.Results, &own), findings+len(result.Findings)
	}
	if findings > 0 {
		return nil, errors.New("it has findings")
	}
	return plainjson.Line(stored)
}

func (e *entry) decodeRuns(docs []*notebook.Document) ([]*outcome.Run, error) {
	var runs []*outcome.Run
	decoder := json.NewDecoder(strings.NewReader(e.runs))
	for _, doc := range docs {
		run := &outcome.Run{}
		if err := decoder.Decode(run); err != nil {
			return nil, err
		}
		if len(run.Results) != len(doc.Blocks) {
			return nil, errors.New("it has other blocks")
		}
		run.Document, run.Cached = doc, true
		for i, result := range run.Results {
			result.Block = doc.Blocks[i]
		}
		runs = append(runs, run)
	}
	return runs, nil
}
