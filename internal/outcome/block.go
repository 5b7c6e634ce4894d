package outcome

import (
	"fmt"
	"time"
)

// Block is how one code block ended, as reports give it. Unlike a Result, it holds no outputs.
type Block struct {
	Path        string `json:"path"`
	Line        int    `json:"line"`
	Cell        int    `json:"cell,omitempty"`
	Document    string `json:"document,omitempty"` // that runs it, if that is another file
	Language    string `json:"language"`
	Status      Status `json:"status"`
	Reason      string `json:"reason"`
	Missing     string `json:"missing,omitempty"`
	Compared    bool   `json:"compared,omitempty"`
	Interpreted bool   `json:"interpreted,omitempty"`
	Cached      bool   `json:"cached,omitempty"`
	Required    bool   `json:"required,omitempty"` // unverified, and that fails the command

	Duration time.Duration `json:"-"` // left out, so that equal runs give equal reports
}

// BlockOf describes a result of the document at an absolute path. spell gives the paths their form.
func BlockOf(document string, result *Result, spell func(string) string) Block {
	at := result.Block.Location()
	block := Block{
		Path: spell(at.Path), Line: at.Line, Cell: at.Cell, Language: string(result.Block.Language),
		Status: result.Status, Reason: result.Reason, Missing: result.Missing,
		Compared: result.Compared, Interpreted: result.Interpreted, Duration: result.Duration,
	}
	if at.Path != document {
		block.Document = spell(document)
	}
	return block
}

// Place writes where the block is.
func (b Block) Place() string {
	if b.Cell > 0 {
		return fmt.Sprintf("%s:%d: cell %d", b.Path, b.Line, b.Cell)
	}
	return fmt.Sprintf("%s:%d", b.Path, b.Line)
}

// Shard says which part of a run a report holds.
type Shard struct {
	Index     int       `json:"index"`
	Count     int       `json:"count"`
	Plan      string    `json:"plan"` // a digest of how the whole run was split
	Command   string    `json:"command"`
	Selection string    `json:"selection"` // the markers that were chosen and enabled
	Folder    string    `json:"folder"`    // where it ran, from the project's root
	Seconds   []float64 `json:"seconds"`   // by block

	MinBlocks *int `json:"min_blocks,omitempty"` // for the whole run, so `merge` applies it
}
