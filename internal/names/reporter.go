package names

import (
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
)

// reporter gathers one document's verdict.
type reporter struct {
	doc      *notebook.Document
	verdict  diag.Verdict
	reported map[string]bool    // names
	counted  map[string]bool    // names
	exempt   map[diag.Rule]bool // by a comment for the whole file; nil until asked
}

// report adds a finding unless its author silenced it.
func (r *reporter) report(at occurrence, rule diag.Rule, subject, message string, notes ...diag.Note) {
	if !r.silenced(at, rule) {
		finding := diag.Finding{Rule: rule, Location: at.location(), Subject: strings.Clone(subject), Message: message, Notes: notes}
		r.verdict.Findings = append(r.verdict.Findings, finding)
	}
}

// reportOnce reports a name at its first use that is not silenced.
func (r *reporter) reportOnce(at occurrence, rule diag.Rule, explain func() (string, []diag.Note)) {
	if !r.silenced(at, rule) && firstTime(&r.reported, at.name) {
		message, notes := explain()
		r.report(at, rule, at.name, message, notes...)
	}
}

func (r *reporter) silenced(at occurrence, rule diag.Rule) bool {
	if at.silent || slices.Contains(at.Markers.Ignore, rule) {
		return true
	}
	if r.exempt == nil {
		r.exempt = exemptRules(r.doc)
	}
	return r.exempt[rule] || at.hasNoqa(int(at.start), rule)
}

func firstTime(set *map[string]bool, key string) bool {
	if (*set)[key] {
		return false
	}
	if *set == nil {
		*set = map[string]bool{}
	}
	(*set)[key] = true
	return true
}

// uncheckedName counts a name once, at its first use.
func (r *reporter) uncheckedName(at occurrence, reason string) {
	if firstTime(&r.counted, at.name) {
		r.unchecked(at.location(), "name", reason)
	}
}

func (r *reporter) unchecked(at diag.Location, what, reason string) {
	r.verdict.Unchecked = append(r.verdict.Unchecked, diag.UncheckedAt(at, what, reason))
}
