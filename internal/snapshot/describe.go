package snapshot

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"nbcheck/internal/compare"
	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
	"nbcheck/internal/run/engine"
)

// shownDifferences is how many of an entry's changed outputs a finding shows.
const shownDifferences = 5

// Entry returns the newer side.
func (p *Pair) Entry() *Entry { return cmp.Or(p.New, p.Old) }

// Name names the entry in a sentence.
func (p *Pair) Name() string {
	switch entry := p.Entry(); {
	case entry.File() != "":
		return "the file " + entry.File()
	case entry.Key == pageKey:
		return "the page"
	case p.New != nil && entry.Block != nil:
		return engine.Place(entry.Block)
	case p.follows != nil && p.follows.Block != nil:
		return "a cell after " + engine.Place(p.follows.Block)
	}
	return "a cell that is gone"
}

// Summary says in a sentence how the entry differs from the other side, which other names.
func (p *Pair) Summary(other string) string {
	isBlock := p.Entry().File() == "" && p.Entry().Key != pageKey
	switch {
	case !isBlock && p.New == nil:
		return fmt.Sprintf("%s is in %s, and was not written", p.Name(), other)
	case !isBlock && p.Old == nil:
		return fmt.Sprintf("%s is not in %s", p.Name(), other)
	case !isBlock:
		return fmt.Sprintf("%s differs from %s", p.Name(), other)
	case p.New == nil || len(p.New.Outputs) == 0:
		return fmt.Sprintf("the output of %s is in %s, and is no longer given", p.Name(), other)
	case p.Old == nil || len(p.Old.Outputs) == 0:
		return fmt.Sprintf("%s has output that is not in %s", p.Name(), other)
	}
	return fmt.Sprintf("the output of %s differs from %s", p.Name(), other)
}

// Finding reports the pair's differences at the entry.
func (p *Pair) Finding(rule diag.Rule, doc *notebook.Document, message string) diag.Finding {
	at := diag.FileStart(doc.Path)
	if p.New != nil && p.New.Block != nil {
		at = p.New.Block.Location()
		at.Excerpt, at.Caret = "", diag.Span{}
	}
	return diag.Finding{Rule: rule, Location: at, Subject: p.Entry().File(), Message: message, Detail: p.diff()}
}

func (p *Pair) diff() string {
	var parts []string
	differences := p.Readable()
	for _, d := range differences[:min(len(differences), shownDifferences)] {
		kind := cmp.Or(d.New, d.Old).Type
		for _, image := range d.Images {
			parts = append(parts, kind+": "+image.Summary)
		}
		if d.TextChanged {
			parts = append(parts, kind+":\n"+compare.DiffWithin(d.oldText, d.newText, d.tolerance))
		}
	}
	if more := len(differences) - shownDifferences; more > 0 {
		parts = append(parts, fmt.Sprintf("… changed outputs not shown: %d", more))
	}
	return strings.Join(parts, "\n")
}

// Readable returns the differences without those in HTML whose plain form shows the change too.
func (p *Pair) Readable() []Difference {
	var readable []Difference
	for i, d := range p.Differences {
		if i+1 < len(p.Differences) && len(d.Images) == 0 && cmp.Or(d.New, d.Old).Type == htmlType {
			next := p.Differences[i+1]
			if plain := cmp.Or(next.New, next.Old); plain.Type == plainType && plain.Alternative && p.areAdjacent(d, next) {
				continue
			}
		}
		readable = append(readable, d)
	}
	return readable
}

func (p *Pair) areAdjacent(first, second Difference) bool {
	if first.New == nil || second.New == nil {
		return first.New == second.New
	}
	outputs := p.New.Outputs
	for i := 1; i < len(outputs); i++ {
		if outputs[i-1] == *first.New && outputs[i] == *second.New {
			return true
		}
	}
	return false
}

// NewStderr returns the first line on stderr that the old side lacks, where that is no change.
func (p *Pair) NewStderr() string {
	if p.New == nil || p.New.State != Ran || slices.ContainsFunc(p.Differences, func(d Difference) bool { return d.New != nil && isStderr(*d.New) }) {
		return ""
	}
	known := map[string]bool{"": true}
	if p.Old != nil {
		for line := range strings.Lines(p.Old.stderr()) {
			known[strings.TrimSpace(line)] = true
		}
	}
	for line := range strings.Lines(p.New.stderr()) {
		line = strings.TrimSpace(line)
		if !known[line] {
			return fmt.Sprintf("%.200s", line)
		}
	}
	return ""
}
