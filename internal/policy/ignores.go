package policy

import (
	"math"
	"slices"
	"sync"

	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
)

// ignores holds what documents and their blocks ignore, by file. It outlives the documents, since
// a finding can come after its document has been dropped.
type ignores struct {
	mu     sync.Mutex
	byFile map[string][]ignore
}

// ignore turns rules off on a range of a file's lines, or in one of its cells.
type ignore struct {
	rules       []diag.Rule
	first, last int
	cell        int
}

// Learn remembers what a document ignores. It is safe for concurrent use.
func (p *Policy) Learn(doc *notebook.Document) {
	if len(doc.Settings.Ignore) > 0 {
		p.ignores.add(doc.Path, ignore{rules: doc.Settings.Ignore, last: math.MaxInt})
	}
	for _, block := range doc.Blocks {
		rules := block.Markers.Ignore
		if len(rules) == 0 {
			continue
		}
		if block.Cell > 0 {
			p.ignores.add(doc.Path, ignore{rules: rules, cell: block.Cell})
			continue
		}
		// The code may be included from another file.
		start, end := block.Code.Locate(0, 0), block.Code.LocateLine(math.MaxInt)
		p.ignores.add(start.Path, ignore{rules: rules, first: start.Line - 1, last: end.Line})
		if block.Expected != nil {
			at := block.Expected.Text.LocateLine(1)
			p.ignores.add(at.Path, ignore{rules: rules, first: at.Line, last: at.Line})
		}
	}
}

func (all *ignores) add(path string, i ignore) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byFile == nil {
		all.byFile = map[string][]ignore{}
	}
	all.byFile[path] = append(all.byFile[path], i)
}

func (p *Policy) isIgnored(finding diag.Finding) bool {
	return slices.Contains(p.project.Config.For(p.project.Rel(finding.Path)).Ignore, finding.Rule) ||
		slices.ContainsFunc(p.ignores.byFile[finding.Path], func(i ignore) bool {
			inside := i.first <= finding.Line && finding.Line <= i.last || i.cell > 0 && i.cell == finding.Cell
			return inside && slices.Contains(i.rules, finding.Rule)
		})
}
