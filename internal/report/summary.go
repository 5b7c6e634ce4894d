package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/outcome"
)

// Summary is a report's totals.
type Summary struct {
	Files         int                    `json:"files"`
	Errors        int                    `json:"errors"`
	Warnings      int                    `json:"warnings"`
	Accepted      int                    `json:"accepted,omitempty"`
	Unchecked     int                    `json:"unchecked"`
	CheckedBlocks int                    `json:"checked_blocks,omitempty"` // by the static checks
	CheckedLinks  int                    `json:"checked_links,omitempty"`
	Blocks        map[outcome.Status]int `json:"blocks,omitempty"`
	Cached        int                    `json:"cached,omitempty"` // of the blocks that passed

	Strict      bool `json:"strict"`
	Interrupted bool `json:"interrupted,omitempty"`
	OK          bool `json:"ok"`
}

var statuses = []outcome.Status{outcome.Passed, outcome.Failed, outcome.Blocked, outcome.Skipped, outcome.Unverified}

func (r *Report) count() {
	s := &r.Summary
	s.Errors, s.Warnings, s.Unchecked, s.Cached = 0, 0, 0, 0
	for _, finding := range r.Findings {
		if finding.Severity == diag.Error {
			s.Errors++
		} else {
			s.Warnings++
		}
	}
	for _, unchecked := range r.Unchecked {
		s.Unchecked += unchecked.Count
	}
	if r.Blocks != nil {
		s.Blocks = map[outcome.Status]int{}
		for _, status := range statuses {
			s.Blocks[status] = 0
		}
		for _, block := range r.Blocks {
			s.Blocks[block.Status]++
			if block.Cached {
				s.Cached++
			}
		}
	}
	s.OK = s.Errors == 0 && !s.Interrupted && len(r.strictFailures()) == 0 &&
		!slices.ContainsFunc(r.Blocks, func(block outcome.Block) bool { return block.Required })
}

// strictFailures lists what was left unchecked and fails the command for it.
func (r *Report) strictFailures() []diag.Unchecked {
	var failures []diag.Unchecked
	for _, unchecked := range r.Unchecked {
		if unchecked.Strict && r.Summary.Strict {
			failures = append(failures, unchecked)
		}
	}
	return failures
}

// tally is one line of the summary: how many things share a reason, and where.
type tally struct {
	reason string
	kinds  map[string]int // such as "js block" and "rust block"
	count  int
	places []string
	fails  bool
}

func (t tally) String() string {
	var counts []string
	for _, what := range slices.SortedFunc(maps.Keys(t.kinds), func(a, b string) int { return cmp.Or(t.kinds[b]-t.kinds[a], cmp.Compare(a, b)) }) {
		counts = append(counts, diag.Count(t.kinds[what], what))
	}
	line := strings.Join(counts, ", ") + ": " + t.reason
	slices.Sort(t.places)
	t.places = slices.Compact(t.places)
	switch len(t.places) {
	case 0:
	case 1, 2:
		line += " (" + strings.Join(t.places, ", ") + ")"
	default:
		line += fmt.Sprintf(" (%s and %d more)", t.places[0], len(t.places)-1)
	}
	if t.fails {
		line += "; this fails under --strict"
	}
	return line
}

type tallies map[string]*tally

func (ts tallies) add(what, reason, place string, count int) *tally {
	t := ts[reason]
	if t == nil {
		t = &tally{reason: reason, kinds: map[string]int{}}
		ts[reason] = t
	}
	t.count += count
	t.kinds[what] += count
	if place != "" {
		t.places = append(t.places, place)
	}
	return t
}

// lines gives each reason a line, the commonest first.
func (ts tallies) lines() []string {
	var lines []string
	for _, t := range slices.SortedFunc(maps.Values(ts), func(a, b *tally) int { return cmp.Or(b.count-a.count, cmp.Compare(a.reason, b.reason)) }) {
		lines = append(lines, t.String())
	}
	return lines
}

// list is a titled part of the summary.
type list struct {
	title string
	lines []string
}

// unjudged lists, by reason, all that neither passed nor failed.
func (r *Report) unjudged() []list {
	unchecked := tallies{}
	for _, u := range r.Unchecked {
		t := unchecked.add(u.What, u.Reason, u.Path, u.Count)
		t.fails = t.fails || u.Strict && r.Summary.Strict
	}
	byStatus := map[outcome.Status]tallies{outcome.Skipped: {}, outcome.Blocked: {}}
	for _, block := range r.Blocks {
		if reasons, listed := byStatus[block.Status]; listed {
			reasons.add("block", block.Reason, block.Path, 1)
		}
	}
	return slices.DeleteFunc([]list{
		{"Each place that was not checked", r.uncheckedPlaces()},
		{"Not checked", unchecked.lines()},
		{"Skipped", byStatus[outcome.Skipped].lines()},
		{"Blocked", byStatus[outcome.Blocked].lines()},
		{"Notes", r.Notes},
	}, func(l list) bool { return len(l.lines) == 0 })
}

// uncheckedPlaces is what --show-unchecked lists, in order of place.
func (r *Report) uncheckedPlaces() (lines []string) {
	if !r.ShowUnchecked {
		return nil
	}
	byPlace := func(a, b diag.Unchecked) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line) }
	for _, u := range slices.SortedStableFunc(slices.Values(r.Unchecked), byPlace) {
		place := cmp.Or(u.Path, ".")
		if u.Line > 0 {
			place += ":" + strconv.Itoa(u.Line)
		}
		lines = append(lines, place+": "+diag.Count(u.Count, u.What)+": "+u.Reason)
	}
	return lines
}

// headline is the last line of a report.
func (r *Report) headline() string {
	s := r.Summary
	line := fmt.Sprintf("%s: %s, %s", diag.Count(s.Files, "file"), diag.Count(s.Errors, "error"), diag.Count(s.Warnings, "warning"))
	if s.Accepted > 0 {
		line += fmt.Sprintf(", %d accepted", s.Accepted)
	}
	if r.Blocks != nil {
		line += fmt.Sprintf("; %s%s", diag.Count(len(r.Blocks), "block"), statusCounts(s.Blocks))
	}
	if s.Cached > 0 {
		line += fmt.Sprintf("; %d cached", s.Cached)
	}
	switch {
	case s.Interrupted:
		line += "; interrupted"
	case !s.OK && s.Errors == 0:
		line += "; failed, as what could not be judged is required"
	}
	return line
}

func statusCounts(counts map[outcome.Status]int) string {
	var parts []string
	for _, status := range statuses {
		if counts[status] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[status], status))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return ": " + strings.Join(parts, ", ")
}
