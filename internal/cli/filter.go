package cli

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"nbcheck/internal/accepted"
	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
	"nbcheck/internal/project"
	"nbcheck/internal/report"
)

// filter gives findings their severity, and drops those that flags, config or markers turn off.
type filter struct {
	project    *project.Project
	severities map[diag.Rule]diag.Severity
	accepted   *accepted.List

	mu      sync.Mutex
	ignores map[string][]ignore // by file
}

// ignore turns rules off on a range of a file's lines, or in one of its cells.
type ignore struct {
	rules       []diag.Rule
	first, last int
	cell        int
}

func newFilter(o *options, p *project.Project, known *accepted.List, strict bool) *filter {
	f := &filter{project: p, accepted: known, severities: map[diag.Rule]diag.Severity{}, ignores: map[string][]ignore{}}
	for _, info := range diag.Rules {
		severity := info.Severity
		if strict && info.Strict {
			severity = diag.Error
		}
		severity = cmp.Or(p.Config.Rules[info.Rule], severity)
		switch selected := slices.Contains(o.selected, string(info.Rule)); {
		case slices.Contains(o.ignored, string(info.Rule)):
			severity = diag.Off
		case selected && severity == diag.Off:
			severity = diag.Error
		case !selected && len(o.selected) > 0 && info.Rule != diag.NothingChecked:
			severity = diag.Off
		}
		f.severities[info.Rule] = severity
	}
	return f
}

// wants reports whether any of the rules is on, so that work for none can be left out.
func (f *filter) wants(rules ...diag.Rule) bool {
	return slices.ContainsFunc(rules, func(rule diag.Rule) bool { return f.severities[rule] != diag.Off })
}

// learn remembers what a document ignores, since findings can come after it has been dropped.
func (f *filter) learn(doc *notebook.Document) {
	if len(doc.Settings.Ignore) > 0 {
		f.remember(doc.Path, ignore{rules: doc.Settings.Ignore, last: math.MaxInt})
	}
	for _, block := range doc.Blocks {
		if len(block.Markers.Ignore) == 0 {
			continue
		}
		if block.Cell > 0 {
			f.remember(doc.Path, ignore{rules: block.Markers.Ignore, cell: block.Cell})
			continue
		}
		// The code may be included from another file.
		start, end := block.Code.Locate(0, 0), block.Code.LocateLine(math.MaxInt)
		f.remember(start.Path, ignore{rules: block.Markers.Ignore, first: start.Line - 1, last: end.Line})
		if expected := block.Expected; expected != nil {
			at := expected.Text.LocateLine(1)
			f.remember(at.Path, ignore{rules: block.Markers.Ignore, first: at.Line, last: at.Line})
		}
	}
}

func (f *filter) remember(path string, i ignore) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.ignores[path] = append(f.ignores[path], i)
}

func (f *filter) ignored(finding diag.Finding) bool {
	ignores, loaded := f.ignores[finding.Path]
	if !loaded && slices.Contains(f.project.Config.For(f.project.Rel(finding.Path)).Ignore, finding.Rule) {
		return true
	}
	return slices.ContainsFunc(ignores, func(i ignore) bool {
		inside := i.first <= finding.Line && finding.Line <= i.last || i.cell > 0 && i.cell == finding.Cell
		return inside && slices.Contains(i.rules, finding.Rule)
	})
}

func (f *filter) key(finding diag.Finding) accepted.Key {
	return accepted.KeyOf(finding, f.project.Rel(finding.Path))
}

// apply leaves in the report only the findings that count, each with its severity.
func (f *filter) apply(r *report.Report) {
	// In order, so that of equal findings it is always the first that are accepted.
	r.SortFindings()
	kept := r.Findings[:0]
	for _, finding := range r.Findings {
		finding.Severity = f.severities[finding.Rule]
		switch {
		case finding.Severity == diag.Off || f.ignored(finding):
			f.accepted.Take(f.key(finding))
		case f.accepted.Take(f.key(finding)):
			r.Summary.Accepted++
		default:
			kept = append(kept, finding)
			continue
		}
		// These hide every other finding in their file or block, so dropping them is no pass.
		if what := map[diag.Rule]string{diag.Unreadable: "file", diag.SyntaxError: "block"}[finding.Rule]; what != "" {
			r.Unchecked = append(r.Unchecked, diag.Unchecked{
				What: what, Reason: "`" + string(finding.Rule) + "` is turned off or accepted there", Count: 1, Path: finding.Path,
			})
		}
	}
	r.Findings = kept
}
