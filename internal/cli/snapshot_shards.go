package cli

import (
	"encoding/json"
	"errors"
	"fmt"

	"nbcheck/internal/report"
	"nbcheck/internal/snapshot/store"
)

// slotSection is the key under which a shard's JSON report carries its slot, so that the report is
// all that `nbcheck merge` needs.
const slotSection = "slot"

type carriedSlot struct {
	Name  string            `json:"name"`
	Files map[string][]byte `json:"files"`
}

// keepSlot leaves the former slot alone after Ctrl-C.
func (s *snapshots) keepSlot() error {
	if s.draft == nil || s.report.Summary.Interrupted {
		return nil
	}
	if s.report.Shard != nil {
		files, err := s.draft.Export()
		if err != nil {
			return err
		}
		s.report.AddSection(slotSection, carriedSlot{s.flags.slot(), files})
	}
	return s.draft.Keep()
}

// mergeSnapshots joins the rows of snapshot shards, and makes one slot of theirs.
func (x *invocation) mergeSnapshots(parts []*report.Report) error {
	if parts[0].Sections[snapshotsSection] == nil {
		return nil
	}
	var rows []snapshotRow
	var slots []carriedSlot
	for _, part := range parts {
		var theirs []snapshotRow
		var slot carriedSlot
		if err := errors.Join(readSection(part, snapshotsSection, &theirs), readSection(part, slotSection, &slot)); err != nil {
			return fmt.Errorf("shard %d/%d is damaged: %w", part.Shard.Index, part.Shard.Count, err)
		}
		rows, slots = append(rows, theirs...), append(slots, slot)
		if slot.Name != slots[0].Name {
			return fmt.Errorf("shards %d and %d did not keep their runs in the same slot", parts[0].Shard.Index, part.Shard.Index)
		}
	}
	x.addSnapshotRows(rows)
	if slots[0].Name == "" {
		return nil
	}
	return x.joinSlots(slots)
}

func readSection(part *report.Report, key string, into any) error {
	if data, present := part.Sections[key].(json.RawMessage); present {
		return json.Unmarshal(data, into)
	}
	return nil
}

func (x *invocation) joinSlots(slots []carriedSlot) error {
	baselines, err := store.Open(x.config, true) // it reaches no bucket
	if err != nil {
		return err
	}
	defer baselines.Close()
	draft, err := baselines.Draft(slots[0].Name)
	if err != nil {
		return err
	}
	defer draft.Discard()
	for _, slot := range slots {
		if err := draft.Import(slot.Files); err != nil {
			return err
		}
	}
	return draft.Keep()
}
