package coverage

import (
	"encoding/xml"
	"fmt"
	"path"
	"slices"
	"strings"
)

// line is one line of a file, as the exported formats see it.
type line struct {
	number, hits    int
	branches, taken int
}

func (f File) lines() []line {
	branches, taken := map[int]int{}, map[int]int{}
	for i, branch := range slices.Concat(f.ExecutedBranches, f.MissingBranches) {
		branches[branch[0]]++
		if i < len(f.ExecutedBranches) {
			taken[branch[0]]++
		}
	}
	var lines []line
	for _, number := range slices.Sorted(slices.Values(slices.Concat(f.Executed, f.Missing))) {
		l := line{number: number, branches: branches[number], taken: taken[number]}
		if has(f.Executed, number) {
			l.hits = 1
		}
		lines = append(lines, l)
	}
	return lines
}

// LCOV returns the project's lines, in both languages, as a tracefile.
func (s *Summary) LCOV() []byte {
	var out []byte
	for _, file := range s.Files {
		out = fmt.Appendf(out, "SF:%s\n", strings.NewReplacer("\n", " ", "\r", " ").Replace(file.Path))
		lines := file.lines()
		for _, l := range lines {
			out = fmt.Appendf(out, "DA:%d,%d\n", l.number, l.hits)
		}
		out = fmt.Appendf(out, "LF:%d\nLH:%d\n", len(lines), len(file.Executed))
		for _, l := range lines {
			for branch := range l.branches {
				taken := "0"
				if l.hits == 0 {
					taken = "-"
				} else if branch < l.taken {
					taken = "1"
				}
				out = fmt.Appendf(out, "BRDA:%d,0,%d,%s\n", l.number, branch, taken)
			}
		}
		if file.Branches > 0 {
			out = fmt.Appendf(out, "BRF:%d\nBRH:%d\n", file.Branches, file.CoveredBranches)
		}
		out = append(out, "end_of_record\n"...)
	}
	return out
}

type coberturaRates struct {
	Lines      string `xml:"line-rate,attr"`
	Branches   string `xml:"branch-rate,attr"`
	Complexity int    `xml:"complexity,attr"`
}

func ratesOf(c Count) coberturaRates {
	rate := func(part, whole int) string {
		if whole == 0 {
			return "1"
		}
		return fmt.Sprintf("%.4g", float64(part)/float64(whole))
	}
	return coberturaRates{Lines: rate(c.Covered, c.Statements), Branches: rate(c.CoveredBranches, c.Branches)}
}

type coberturaReport struct {
	XMLName xml.Name `xml:"coverage"`
	coberturaRates
	Version         string              `xml:"version,attr"`
	Timestamp       int64               `xml:"timestamp,attr"`
	LinesValid      int                 `xml:"lines-valid,attr"`
	LinesCovered    int                 `xml:"lines-covered,attr"`
	BranchesValid   int                 `xml:"branches-valid,attr"`
	BranchesCovered int                 `xml:"branches-covered,attr"`
	Source          string              `xml:"sources>source"`
	Packages        []*coberturaPackage `xml:"packages>package"`
}

type coberturaPackage struct {
	Name string `xml:"name,attr"`
	coberturaRates
	Classes []coberturaClass `xml:"classes>class"`
	count   Count
}

type coberturaClass struct {
	Name string `xml:"name,attr"`
	File string `xml:"filename,attr"`
	coberturaRates
	Methods struct{}        `xml:"methods"`
	Each    []coberturaLine `xml:"lines>line"`
}

type coberturaLine struct {
	Number    int    `xml:"number,attr"`
	Hits      int    `xml:"hits,attr"`
	Branch    bool   `xml:"branch,attr,omitempty"`
	Condition string `xml:"condition-coverage,attr,omitempty"`
}

// Cobertura returns the project's lines, in both languages, as XML. Each folder is a package.
func (s *Summary) Cobertura(root, version string, unixMilliseconds int64) ([]byte, error) {
	report, packages := coberturaReport{Version: version, Timestamp: unixMilliseconds, Source: root}, map[string]*coberturaPackage{}
	var total Count
	for _, file := range s.Files {
		// The format counts lines, where Go counts statements.
		count := Count{len(file.Executed) + len(file.Missing), len(file.Executed), file.Branches, file.CoveredBranches}
		class := coberturaClass{Name: path.Base(file.Path), File: file.Path, coberturaRates: ratesOf(count)}
		for _, l := range file.lines() {
			entry := coberturaLine{Number: l.number, Hits: l.hits, Branch: l.branches > 0}
			if entry.Branch {
				entry.Condition = fmt.Sprintf("%d%% (%d/%d)", 100*l.taken/l.branches, l.taken, l.branches)
			}
			class.Each = append(class.Each, entry)
		}
		folder := path.Dir(file.Path)
		if packages[folder] == nil {
			packages[folder] = &coberturaPackage{Name: strings.ReplaceAll(folder, "/", ".")}
			report.Packages = append(report.Packages, packages[folder])
		}
		p := packages[folder]
		p.count.add(count)
		p.Classes, p.coberturaRates = append(p.Classes, class), ratesOf(p.count)
		total.add(count)
	}
	report.coberturaRates = ratesOf(total)
	report.LinesValid, report.LinesCovered, report.BranchesValid, report.BranchesCovered = total.Statements, total.Covered, total.Branches, total.CoveredBranches
	text, err := xml.MarshalIndent(report, "", "  ")
	return fmt.Appendf(nil, "%s%s\n", xml.Header, text), err
}

// Badge returns an SVG image of the total. With no data it says so, and never 0% or 100%.
func (s *Summary) Badge() []byte {
	value, colour := "no data", "#767676"
	if s.Percent != nil {
		value, colour = s.Shown(s.Total()), "#c0392b"
		if *s.Percent >= 80 {
			colour = "#2e7d32"
		} else if *s.Percent >= 50 {
			colour = "#9a6700"
		}
	}
	const labelWidth, digitWidth = 96, 8
	valueWidth := digitWidth * max(len(value), len("no data"))
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%[3]d" height="20" role="img" aria-label="docs coverage: %[1]s">
<rect width="%[3]d" height="20" rx="3" fill="%[2]s"/><path d="M3 0h93v20H3a3 3 0 0 1-3-3V3a3 3 0 0 1 3-3" fill="#555"/>
<g fill="#fff" text-anchor="middle" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">
<text x="48" y="14">docs coverage</text><text x="%[4]d" y="14">%[1]s</text></g></svg>
`, value, colour, labelWidth+valueWidth, labelWidth+valueWidth/2)
}
