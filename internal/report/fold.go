package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"nbcheck/internal/diag"
)

// This file keeps a long text report readable. The other formats are for programs, and keep every finding.

const (
	longReport   = 50 // findings, past which equal faults are folded and the rules are counted
	foldedFiles  = 3  // how many files must have a fault for it to be folded
	foldedPages  = 6  // how many pages a locale must lack, in a report of any length
	listedPlaces = 5
)

// fault is what findings have in common that one change, or one decision, would mend.
type fault struct {
	rule     diag.Rule
	severity diag.Severity
	subject  string
}

func faultOf(finding diag.Finding) fault {
	// What happened in a run has its own story even where the subject, an exception's type, is the same.
	if info, _ := finding.Rule.Info(); finding.Subject == "" || !info.IsStatic() {
		return fault{finding.Rule, finding.Severity, finding.Message + "\n" + finding.Excerpt + "\n" + finding.Detail}
	}
	return fault{finding.Rule, finding.Severity, finding.Subject}
}

// fold returns sorted entries, with each fault that many files share as one, at its first place.
func fold(entries []diag.Finding) []diag.Finding {
	groups := map[fault][]*diag.Finding{}
	for i, entry := range entries {
		key := faultOf(entry)
		groups[key] = append(groups[key], &entries[i])
	}
	for _, group := range groups {
		files := len(slices.CompactFunc(slices.Clone(group), func(a, b *diag.Finding) bool { return a.Path == b.Path }))
		switch first := group[0]; {
		case first.Rule == diag.MissingTranslation && files >= foldedPages:
			first.Message = fmt.Sprintf("the locale `%s` lacks %d translations; if it may be incomplete, list it under `translations.partial`\n%s",
				first.Subject, len(group), listPlaces(group))
			first.Excerpt, first.Notes = "", nil
		case len(entries) > longReport && files >= foldedFiles:
			first.Message += fmt.Sprintf("\nthis occurs %d times in %d files; also at %s", len(group), files, listPlaces(group[1:]))
		default:
			continue
		}
		for _, repeat := range group[1:] {
			repeat.Severity = diag.Off
		}
	}
	return slices.DeleteFunc(entries, func(entry diag.Finding) bool { return entry.Severity == diag.Off })
}

func listPlaces(findings []*diag.Finding) string {
	var places []string
	for _, finding := range findings[:min(len(findings), listedPlaces)] {
		places = append(places, inertLine(finding.Path)+":"+strconv.Itoa(finding.Line))
	}
	if more := len(findings) - len(places); more > 0 {
		return fmt.Sprintf("%s and %d more, which `--format json` lists", strings.Join(places, ", "), more)
	}
	return strings.Join(places, ", ")
}

// byRule counts the findings of a long report, the commonest rule first.
func (r *Report) byRule() []diag.Table {
	if len(r.Findings) <= longReport {
		return nil
	}
	counts := map[diag.Rule]int{}
	for _, finding := range r.Findings {
		counts[finding.Rule]++
	}
	table := diag.Table{Title: "Findings by rule", Header: []string{"Rule", "Count"}}
	for _, rule := range commonestFirst(counts) {
		table.Rows = append(table.Rows, []string{string(rule), strconv.Itoa(counts[rule])})
	}
	return []diag.Table{table}
}
