package run

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"

	"nbcheck/internal/disk"
	"nbcheck/internal/notebook"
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
		err = json.Unmarshal(data, &d.seconds)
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

// Set records the duration of the document at an absolute path.
func (d *Durations) Set(path string, seconds float64) {
	if d.seconds == nil {
		d.seconds = map[string]float64{}
	}
	d.seconds[d.key(path)] = math.Ceil(seconds*100) / 100
}

// Encode returns the record's file, without the documents that are gone.
func (d *Durations) Encode() ([]byte, error) {
	for key := range d.seconds {
		if _, err := os.Stat(filepath.Join(d.root, key)); errors.Is(err, fs.ErrNotExist) {
			delete(d.seconds, key)
		}
	}
	data, err := json.MarshalIndent(d.seconds, "", "  ")
	return append(data, '\n'), err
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
