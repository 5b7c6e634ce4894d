package run

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"

	"github.com/moby/sys/atomicwriter"

	"nbcheck/internal/disk"
	"nbcheck/internal/notebook"
	"nbcheck/internal/source"
)

// DurationsFile is the committed record by which shards are balanced.
const DurationsFile = "nbcheck-durations.json"

// What a document that was never timed is taken to cost.
const (
	secondsPerDocument = 0.1
	secondsPerByte     = 1e-4
)

// Durations is how long each document took when it last ran.
type Durations struct {
	root    string
	seconds map[string]float64 // by slash-separated path from root
}

// LoadDurations reads a record of the project at root. A missing file is an empty record.
func LoadDurations(root, path string) (*Durations, error) {
	d := &Durations{root: root, seconds: map[string]float64{}}
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(bytes.TrimPrefix(data, []byte(source.ByteOrderMark)), &d.seconds)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return d, fmt.Errorf("%s: %w; write it again with --record-durations", path, err)
	}
	return d, nil
}

// LocalDurationsPath is where this machine's own timings of a project are kept, outside the
// checkout. They only order the work: shards on other machines could not agree on them.
func LocalDurationsPath(root string) (string, error) {
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "nbcheck", "durations", fmt.Sprintf("%.8x.json", sha256.Sum256([]byte(root)))), err
}

// RecordDurations adds to the record at path how long some documents took, by their absolute paths. It drops
// those that are gone, and starts a damaged record anew.
func RecordDurations(root, path string, seconds map[string]float64) error {
	d, _ := LoadDurations(root, path)
	record := map[string]float64{}
	maps.Copy(record, d.seconds)
	for document, took := range seconds {
		record[d.key(document)] = math.Ceil(took*100) / 100
	}
	maps.DeleteFunc(record, func(key string, _ float64) bool { return !disk.Exists(filepath.Join(root, key)) })
	data, err := json.MarshalIndent(record, "", "  ")
	if err := cmp.Or(err, os.MkdirAll(filepath.Dir(path), 0o777)); err != nil {
		return err
	}
	return atomicwriter.WriteFile(path, append(data, '\n'), 0o644)
}

func (d *Durations) key(path string) string {
	return disk.Rel(d.root, path)
}

func (d *Durations) estimate(doc *notebook.Document) float64 {
	if len(doc.Blocks) == 0 {
		return 0
	}
	if seconds, known := d.seconds[d.key(doc.Path)]; known {
		return seconds
	}
	size := 0
	for _, block := range doc.Blocks {
		size += len(block.Code.Value)
	}
	// The conversion keeps the product from being fused, which would round differently on arm64.
	return secondsPerDocument + float64(secondsPerByte*float64(size))
}
