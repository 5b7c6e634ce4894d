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
	s := Summary{
		Files: r.Checked.Files, CheckedBlocks: r.Checked.Blocks, CheckedLinks: r.Checked.Links, Accepted: r.Accepted,
		Strict: r.Summary.Strict, Interrupted: r.Summary.Interrupted,
	}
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
	}
	for _, block := range r.Blocks {
		s.Blocks[block.Status]++
		if block.Cached {
			s.Cached++
		}
	}
	s.OK = s.Errors == 0 && !s.Interrupted && !slices.ContainsFunc(r.Unchecked, r.fails) &&
		!slices.ContainsFunc(r.Blocks, func(block outcome.Block) bool { return block.Required })
	r.Summary = s
}

// fails reports whether leaving something unchecked fails the command.
func (r *Report) fails(u diag.Unchecked) bool { return u.Strict && r.Summary.Strict }

// commonestFirst lists what was counted.
func commonestFirst[K cmp.Ordered](counts map[K]int) []K {
	return slices.SortedFunc(maps.Keys(counts), func(a, b K) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
}

// byReason gives each reason a line, the commonest first.
func (r *Report) byReason(all []diag.Unchecked) (lines []string) {
	counts, groups := map[string]int{}, map[string][]diag.Unchecked{}
	for _, u := range all {
		counts[u.Reason] += u.Count
		groups[u.Reason] = append(groups[u.Reason], u)
	}
	for _, reason := range commonestFirst(counts) {
		line := countKinds(groups[reason]) + ": " + reason + nameFiles(groups[reason])
		if slices.ContainsFunc(groups[reason], r.fails) {
			line += "; this fails under --strict"
		}
		lines = append(lines, line)
	}
	return lines
}

// countKinds writes such as "3 js blocks, 1 rust block".
func countKinds(group []diag.Unchecked) string {
	counts := map[string]int{}
	for _, u := range group {
		counts[u.What] += u.Count
	}
	var parts []string
	for _, what := range commonestFirst(counts) {
		parts = append(parts, diag.Count(counts[what], what))
	}
	return strings.Join(parts, ", ")
}

func nameFiles(group []diag.Unchecked) string {
	files := map[string]bool{}
	for _, u := range group {
		files[u.Path] = true
	}
	delete(files, "")
	switch paths := slices.Sorted(maps.Keys(files)); len(paths) {
	case 0:
		return ""
	case 1, 2:
		return " (" + strings.Join(paths, ", ") + ")"
	default:
		return fmt.Sprintf(" (%s and %d more)", paths[0], len(paths)-1)
	}
}

// list is a titled part of the summary.
type list struct {
	title string
	lines []string
}

// unjudged lists, by reason, all that neither passed nor failed.
func (r *Report) unjudged() []list {
	blocks := map[outcome.Status][]diag.Unchecked{}
	for _, block := range r.Blocks {
		blocks[block.Status] = append(blocks[block.Status], diag.Unchecked{What: "block", Reason: block.Reason, Count: 1, Path: block.Path})
	}
	return slices.DeleteFunc([]list{
		{"Each place that was not checked", r.uncheckedPlaces()},
		{"Not checked", r.byReason(r.Unchecked)},
		{"Skipped", r.byReason(blocks[outcome.Skipped])},
		{"Blocked", r.byReason(blocks[outcome.Blocked])},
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
