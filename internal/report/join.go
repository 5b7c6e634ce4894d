package report

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"nbcheck/internal/diag"
	"nbcheck/internal/outcome"
)

// Shards is the reports of all of a run's shards, in order.
type Shards []shardReport

type shardReport struct {
	Report
	members map[string]json.RawMessage // of the whole JSON object
}

// ReadShards reads the named reports, and those in the named folders, where other files are passed
// over. It fails unless they make up exactly one run.
func ReadShards(paths []string) (Shards, error) {
	var parts Shards
	for _, named := range paths {
		err := filepath.WalkDir(named, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || path != named && filepath.Ext(path) != ".json" {
				return err
			}
			data, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			var part shardReport
			err = cmp.Or(json.Unmarshal(data, &part.members), json.Unmarshal(data, &part.Report))
			switch {
			case err == nil && part.Shard != nil:
				parts = append(parts, part)
			case path == named && err != nil:
				return fmt.Errorf("%s: not a JSON report of nbcheck's: %w", path, err)
			case path == named:
				return fmt.Errorf("%s is not a shard's report: it was not written under --shard", path)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return parts, checkShards(parts)
}

// Section returns what each shard has under a key, which is nil where it has nothing.
func (parts Shards) Section(key string) (sections []json.RawMessage) {
	for _, part := range parts {
		sections = append(sections, part.members[key])
	}
	return sections
}

// Join returns all that the shards report, but for their sections, and whether any was strict.
func (parts Shards) Join(root string) (verdict diag.Verdict, blocks []outcome.Block, strict bool) {
	for _, part := range parts {
		// Of a shard that ran from outside its project, nothing says where that is here.
		if folder := part.Shard.Folder; filepath.IsLocal(folder) {
			part.mapPaths(func(path string) string { return filepath.Join(root, folder, path) })
		}
		for i, block := range part.Blocks {
			block.Duration = time.Duration(part.Shard.Seconds[i] * float64(time.Second))
			blocks = append(blocks, block)
		}
		part.Checked.Files, part.Accepted = part.Summary.Files, part.Summary.Accepted
		verdict.Merge(part.Verdict)
		strict = strict || part.Summary.Strict
	}
	return verdict, blocks, strict
}

func checkShards(parts Shards) error {
	if len(parts) == 0 {
		return errors.New("found no shard's report; write each with `--shard INDEX/COUNT --output json=FILE`")
	}
	slices.SortStableFunc(parts, func(a, b shardReport) int { return a.Shard.Index - b.Shard.Index })
	first := parts[0].Shard
	var faults []error
	next := 1
	missing := func(until int) {
		if until == next {
			faults = append(faults, fmt.Errorf("shard %d/%d is missing", next, first.Count))
		} else if until > next {
			faults = append(faults, fmt.Errorf("shards %d/%d to %d/%[2]d are missing", next, first.Count, until))
		}
	}
	for _, part := range parts {
		shard := part.Shard
		fault := ""
		switch {
		case shard.Count != first.Count || shard.Plan != first.Plan || shard.Command != first.Command:
			fault = fmt.Sprintf("is from another run than shard %d/%d: the command, the documents or the recorded durations differ", first.Index, first.Count)
		case shard.Selection != first.Selection:
			fault = fmt.Sprintf("ran with another -m or --run-NAME than shard %d/%d", first.Index, first.Count)
		case shard.Index < next:
			fault = "is repeated"
		case shard.Index > shard.Count || len(shard.Seconds) != len(part.Blocks):
			fault = "is damaged"
		case part.Summary.Interrupted:
			fault = "was interrupted"
		}
		if fault != "" {
			faults = append(faults, fmt.Errorf("shard %d/%d %s", shard.Index, shard.Count, fault))
		}
		missing(shard.Index - 1)
		next = shard.Index + 1
	}
	missing(first.Count)
	return errors.Join(faults...)
}
