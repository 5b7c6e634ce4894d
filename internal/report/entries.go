package report

import (
	"cmp"
	"fmt"
	"slices"

	"nbcheck/internal/diag"
	"nbcheck/internal/outcome"
)

// unverifiedRule stands for a rule's name where an unverified block is shown as a finding.
const unverifiedRule diag.Rule = "unverified"

// entries returns the findings and, in their shape, the unverified blocks, which are always shown.
// Those of one file that share a reason are one entry.
func (r *Report) entries() []diag.Finding {
	entries := slices.Clone(r.Findings)
	type cause struct{ path, reason string }
	first, count := map[cause]int{}, map[cause]int{}
	for _, block := range r.Blocks {
		if block.Status != outcome.Unverified {
			continue
		}
		key := cause{block.Path, block.Reason}
		count[key]++
		if count[key] > 1 {
			entries[first[key]].Message = fmt.Sprintf("%s (%d blocks)", block.Reason, count[key])
			continue
		}
		first[key] = len(entries)
		at := diag.Location{Path: block.Path, Line: block.Line, Column: 1, Cell: block.Cell}
		entries = append(entries, diag.Finding{Rule: unverifiedRule, Severity: diag.Warning, Location: at, Message: block.Reason})
		if block.Required {
			entries[first[key]].Severity = diag.Error
		}
	}
	return entries
}

// uncheckedRule stands for a rule's name where something unchecked fails a strict command.
const uncheckedRule diag.Rule = "unchecked"

// annotations is entries for CI systems, which show no summary: all that fails the command is in it.
func (r *Report) annotations() []diag.Finding {
	entries := r.entries()
	add := func(path, message string) {
		entries = append(entries, diag.Finding{Rule: uncheckedRule, Severity: diag.Error, Location: diag.FileStart(path), Message: message})
	}
	for _, u := range r.Unchecked {
		if r.fails(u) {
			add(cmp.Or(u.Path, "."), diag.Count(u.Count, u.What)+": "+u.Reason)
		}
	}
	if r.Summary.Interrupted {
		add(".", "the run was interrupted")
	}
	return entries
}

// described is a finding's message with its cell, notes and detail, for formats with one text field.
func described(finding diag.Finding) string {
	text := finding.Message
	if finding.Cell > 0 {
		text = fmt.Sprintf("cell %d: %s", finding.Cell, text)
	}
	for _, note := range finding.Notes {
		text += fmt.Sprintf("\n%s: %s", position(note.Location), note.Message)
	}
	if finding.Detail != "" {
		text += "\n" + finding.Detail
	}
	return Inert(text)
}
