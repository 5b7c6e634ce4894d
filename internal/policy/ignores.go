package policy

import (
	"math"
	"slices"

	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
)

// ignore turns rules off on a range of a file's lines, or in one of its cells.
type ignore struct {
	rules       []diag.Rule
	first, last int
	cell        int
}

// Learn remembers what a document ignores, since a finding can come after the document has been
// dropped. It is safe for concurrent use.
func (p *Policy) Learn(doc *notebook.Document) {
	add := func(path string, i ignore) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.ignores[path] = append(p.ignores[path], i)
	}
	if len(doc.Settings.Ignore) > 0 {
		add(doc.Path, ignore{rules: doc.Settings.Ignore, last: math.MaxInt})
	}
	for _, block := range doc.Blocks {
		switch rules := block.Markers.Ignore; {
		case len(rules) == 0:
		case block.Cell > 0:
			add(doc.Path, ignore{rules: rules, cell: block.Cell})
		default: // the code may be included from another file
			start, end := block.Code.Locate(0, 0), block.Code.LocateLine(math.MaxInt)
			add(start.Path, ignore{rules: rules, first: start.Line - 1, last: end.Line})
			if block.Expected != nil {
				at := block.Expected.Text.LocateLine(1)
				add(at.Path, ignore{rules: rules, first: at.Line, last: at.Line})
			}
		}
	}
}

func (p *Policy) isIgnored(finding diag.Finding) bool {
	return slices.Contains(p.project.Config.For(p.project.Rel(finding.Path)).Ignore, finding.Rule) ||
		slices.ContainsFunc(p.ignores[finding.Path], func(i ignore) bool {
			inside := i.first <= finding.Line && finding.Line <= i.last || i.cell > 0 && i.cell == finding.Cell
			return inside && slices.Contains(i.rules, finding.Rule)
		})
}
