// Package accepted keeps the findings that a project has chosen to live with, so that only new
// ones fail. An entry holds no line number, and so survives edits around it.
package accepted

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/disk"
	"nbcheck/internal/plainjson"
	"nbcheck/internal/source"
)

// FileName is the list's name in the project's root.
const FileName = "nbcheck-accepted.json"

const formatVersion = 1

// Key is what an entry matches.
type Key struct {
	Path    string    `json:"path"` // from the project's root
	Rule    diag.Rule `json:"rule"`
	Subject string    `json:"subject,omitempty"`
	Code    string    `json:"code,omitempty"` // the offending line, for a finding with no subject
}

type entry struct {
	Key
	Count int `json:"count,omitempty"` // 1 if left out
}

// KeyOf returns the key of a finding whose file is at path from the project's root.
func KeyOf(finding diag.Finding, path string) Key {
	key := Key{Path: path, Rule: finding.Rule, Subject: strings.ToValidUTF8(finding.Subject, "?")}
	if key.Subject == "" {
		key.Code = strings.ToValidUTF8(strings.TrimSpace(finding.Excerpt), "?")
	}
	return key
}

// List is the entries that no finding has matched yet.
type List struct {
	file    *source.Text
	left    map[Key]int
	offsets map[Key]int
}

// Load reads the list at path. A missing file is an empty list.
func Load(path string) (*List, error) {
	data, err := disk.ReadSettings(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &List{}, nil
	} else if err != nil {
		return nil, err
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	var stored struct {
		Version  int               `json:"version"`
		Accepted []json.RawMessage `json:"accepted"`
	}
	if err := json.Unmarshal(data, &stored); err != nil {
		return nil, fmt.Errorf("%s is not valid JSON (%w); restore it, or write it again with `nbcheck init`", path, err)
	}
	if stored.Version != formatVersion {
		return nil, fmt.Errorf("%s has format version %d, and this nbcheck reads version %d", path, stored.Version, formatVersion)
	}

	list := &List{file: source.File(path, string(data)), left: map[Key]int{}, offsets: map[Key]int{}}
	offset := 0
	for _, raw := range stored.Accepted {
		offset += bytes.Index(data[offset:], raw)
		var e entry
		if err := json.Unmarshal(raw, &e); err != nil {
			line, _ := list.file.LineAt(offset)
			return nil, fmt.Errorf("%s: line %d: %w", path, line, err)
		}
		list.left[e.Key] += max(e.Count, 1)
		list.offsets[e.Key] = offset
		offset += len(raw)
	}
	return list, nil
}

// Exists reports whether the list came from a file.
func (l *List) Exists() bool { return l.file != nil }

// Has reports whether a finding with this key may yet be accepted.
func (l *List) Has(key Key) bool { return l.left[key] > 0 }

// Take reports whether a finding with this key is accepted, and uses up one of the entry's count.
func (l *List) Take(key Key) bool {
	if !l.Has(key) {
		return false
	}
	l.left[key]--
	return true
}

// Stale reports the entries that were not used up, among those that this run could have matched.
func (l *List) Stale(covered func(Key) bool) []diag.Finding {
	var findings []diag.Finding
	for key, count := range l.left {
		if count > 0 && covered(key) {
			offset := l.offsets[key]
			findings = append(findings, diag.Findingf(diag.StaleAccepted, l.file.Locate(offset, offset), key.Subject,
				"%s no longer has this %s finding; remove the entry, or run `nbcheck init --prune`", key.Path, key.Rule))
		}
	}
	return findings
}

// Encode returns the file that accepts the keys: sorted, an entry a line, so that git merges it well.
func Encode(keys []Key) ([]byte, error) {
	counts := map[Key]int{}
	for _, key := range keys {
		counts[key]++
	}
	var lines []string
	for _, key := range slices.SortedFunc(maps.Keys(counts), compareKeys) {
		e := entry{Key: key}
		if counts[key] > 1 {
			e.Count = counts[key]
		}
		line, err := plainjson.Line(e)
		if err != nil {
			return nil, err
		}
		lines = append(lines, "\n    "+strings.TrimSpace(string(line)))
	}
	return fmt.Appendf(nil, "{\n  \"version\": %d,\n  \"accepted\": [%s\n  ]\n}\n", formatVersion, strings.Join(lines, ",")), nil
}

func compareKeys(a, b Key) int {
	return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Code, b.Code))
}
