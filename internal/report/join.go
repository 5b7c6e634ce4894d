package report

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"nbcheck/internal/outcome"
)

// Join fills r from the reports of all of a run's shards, and sorts those by index. Sections are
// left to the commands that wrote them.
func (r *Report) Join(root string, parts []*Report) error {
	if err := checkShards(parts); err != nil {
		return err
	}
	r.Blocks = []Block{}
	for _, part := range parts {
		// Of a shard that ran from outside its project, nothing says where that is here.
		if folder := part.Shard.Folder; filepath.IsLocal(folder) {
			part.mapPaths(func(path string) string { return filepath.Join(root, folder, path) })
		}
		for i, block := range part.Blocks {
			block.Duration = time.Duration(part.Shard.Seconds[i] * float64(time.Second))
			r.Blocks = append(r.Blocks, block)
		}
		r.Findings = append(r.Findings, part.Findings...)
		r.Unchecked = append(r.Unchecked, part.Unchecked...)
		r.Notes = append(r.Notes, part.Notes...)
		r.Summary.Files += part.Summary.Files
		r.Summary.Accepted += part.Summary.Accepted
		r.Summary.Strict = r.Summary.Strict || part.Summary.Strict
	}
	for i, block := range r.Blocks {
		r.Blocks[i].Required = block.Required || r.Summary.Strict && block.Status == outcome.Unverified
	}
	return nil
}

func checkShards(parts []*Report) error {
	if len(parts) == 0 {
		return errors.New("found no shard's report; write each with `--shard INDEX/COUNT --output json=FILE`")
	}
	slices.SortStableFunc(parts, func(a, b *Report) int { return a.Shard.Index - b.Shard.Index })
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
