package names

import (
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
	"nbcheck/internal/python"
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

func (r *reporter) syntaxError(c *snippet, err *python.SyntaxError) {
	message, code := err.Message, c.Code.Value
	line := strings.TrimSpace(code[strings.LastIndexByte(code[:err.Start], '\n')+1:])
	switch {
	case !r.doc.Format.Fenced || c.IPython:
	case strings.IndexAny(line, "!%") == 0:
		message += "; IPython's syntax is not Python, so mark the block `" + r.doc.MarkerComment("skip") + "` or change its language"
	case !c.Markers.Fragment && python.Parses(code, python.Fragment):
		message += "; if the block is an excerpt, mark it `" + r.doc.MarkerComment("fragment") + "`"
	}
	if !c.hasNoqa(err.Start, diag.SyntaxError) {
		r.verdict.Findings = append(r.verdict.Findings, diag.Finding{Rule: diag.SyntaxError, Location: c.Code.Locate(err.Start, err.End), Message: message})
	}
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
