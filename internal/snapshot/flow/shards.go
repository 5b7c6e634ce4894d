package flow

import (
	"encoding/json"
	"fmt"

	"nbcheck/internal/config"
	"nbcheck/internal/diag"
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
func (s *command) keepSlot() error {
	if s.draft == nil || s.Interrupted() {
		return nil
	}
	if s.Options.ShardCount > 0 {
		files, err := s.draft.Export()
		if err != nil {
			return err
		}
		s.verdict.Section(slotSection, carriedSlot{s.options.slot(), files})
	}
	return s.draft.Keep()
}

// Merge joins the rows of snapshot shards, and makes one slot of theirs. sections returns what each
// shard's report has under a key. Of another command's shards it makes nothing.
func Merge(cfg *config.Config, sections func(key string) []json.RawMessage) (diag.Verdict, error) {
	theirRows, theirSlots := sections(snapshotsSection), sections(slotSection)
	if theirRows[0] == nil {
		return diag.Verdict{}, nil
	}
	var rows []Row
	slots := make([]carriedSlot, len(theirRows))
	for i := range theirRows {
		var theirs []Row
		err := json.Unmarshal(theirRows[i], &theirs)
		if err == nil && theirSlots[i] != nil {
			err = json.Unmarshal(theirSlots[i], &slots[i])
		}
		if err != nil {
			return diag.Verdict{}, fmt.Errorf("shard %d/%d is damaged: %w", i+1, len(slots), err)
		}
		if slots[i].Name != slots[0].Name {
			return diag.Verdict{}, fmt.Errorf("shards 1 and %d did not keep their runs in the same slot", i+1)
		}
		rows = append(rows, theirs...)
	}
	verdict := diag.Verdict{Sections: []diag.Section{sectionOf(rows)}}
	if slots[0].Name == "" {
		return verdict, nil
	}
	return verdict, joinSlots(cfg, slots)
}

func joinSlots(cfg *config.Config, slots []carriedSlot) error {
	baselines, err := store.Open(cfg, true) // it reaches no bucket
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
