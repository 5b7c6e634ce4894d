// Package coverage accounts for what a run exercised: each document's blocks, the lines of those
// blocks, and the lines of the project's Python and Go source.
//
// A Recorder gathers one Document of raw measurements for each document. Shards hand those over
// as JSON, and Summarize turns any number of them into a Summary, which the writers print.
package coverage

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Document is all that was measured of one document. Paths are from the project's root.
type Document struct {
	Account
	// Python holds the arcs that ran in each file; without Branch, each is a line and a zero.
	Python map[string][][2]int `json:"python,omitempty"`
	Branch bool                `json:"branch,omitempty"`
	Go     *GoProfile          `json:"go,omitempty"`
	// Precision is `[report] precision` in coverage.py's settings: how many decimals a percentage has.
	Precision int `json:"precision,omitempty"`
	// Fault says why its Python was not measured at all.
	Fault string `json:"fault,omitempty"`
}

// Summary is the coverage of a whole run.
type Summary struct {
	Documents []Account `json:"documents"`
	Blocks    Blocks    `json:"blocks"`
	Cells     Count     `json:"cells"` // the statements of the documents' own Python
	Files     []File    `json:"files"`
	Source    Count     `json:"source"`
	Unreached []string  `json:"unreached"`
	// Percent is of Source, or of Cells in a project with no source. It is nil if there is no data.
	Percent *float64 `json:"percent"`

	precision int
}

// File is one source file of the project.
type File struct {
	Path     string `json:"path"`
	Language string `json:"language"`
	Count
	Executed         []int    `json:"executed_lines"`
	Missing          []int    `json:"missing_lines"`
	ExecutedBranches [][2]int `json:"executed_branches,omitempty"` // from a line to a line, or to an exit if negative
	MissingBranches  [][2]int `json:"missing_branches,omitempty"`
	ReachedBy        []string `json:"reached_by"`
	Page             string   `json:"-"` // coverage.py's HTML page of it
}

// Count is how much there is to run, and how much of it ran.
type Count struct {
	Statements      int `json:"statements"`
	Covered         int `json:"covered"`
	Branches        int `json:"branches,omitempty"`
	CoveredBranches int `json:"covered_branches,omitempty"`
}

func (c *Count) add(more Count) {
	c.Statements += more.Statements
	c.Covered += more.Covered
	c.Branches += more.Branches
	c.CoveredBranches += more.CoveredBranches
}

// Share is coverage.py's measure, in which a branch weighs as much as a statement.
func (c Count) Share() (percent float64, known bool) {
	if c.Statements == 0 {
		return 0, false
	}
	return 100 * float64(c.Covered+c.CoveredBranches) / float64(c.Statements+c.Branches), true
}

// Shown rounds as coverage.py does: only nothing is 0%, and only everything is 100%.
func (s *Summary) Shown(c Count) string {
	percent, known := c.Share()
	if !known {
		return ""
	}
	if 0 < percent && percent < 100 {
		step := math.Pow10(-s.precision)
		percent = min(max(percent, step), 100-step)
	}
	return strconv.FormatFloat(percent, 'f', s.precision, 64) + "%"
}

// IsUnder judges the total as coverage.py's --fail-under does: rounded, but never up to a threshold of 100.
func (s *Summary) IsUnder(threshold float64) bool {
	percent, _ := s.Total().Share()
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(percent, 'f', s.precision, 64), 64)
	return rounded < threshold || threshold == 100 && percent < 100
}

// Total is what Percent is of.
func (s *Summary) Total() Count {
	if s.Source.Statements > 0 {
		return s.Source
	}
	return s.Cells
}

// Gaps lists the missing lines as ranges, and then the branches that were not taken from lines that ran.
func (f File) Gaps() string {
	gaps := ranges(f.Missing, f.Executed)
	for _, branch := range f.MissingBranches {
		to := strconv.Itoa(branch[1])
		if branch[1] < 0 {
			to = "exit"
		}
		if !has(f.Missing, branch[0]) && !has(f.Missing, branch[1]) {
			gaps = append(gaps, strconv.Itoa(branch[0])+"->"+to)
		}
	}
	return strings.Join(gaps, ", ")
}

func has(sorted []int, line int) bool {
	_, found := slices.BinarySearch(sorted, line)
	return found
}

// ranges joins missing lines that no executed line parts. Both lists are sorted.
func ranges(missing, executed []int) []string {
	var joined []string
	for len(missing) > 0 {
		count := len(missing)
		if next, _ := slices.BinarySearch(executed, missing[0]+1); next < len(executed) {
			count, _ = slices.BinarySearch(missing, executed[next])
		}
		text := strconv.Itoa(missing[0])
		if count > 1 {
			text += "-" + strconv.Itoa(missing[count-1])
		}
		joined, missing = append(joined, text), missing[count:]
	}
	return joined
}
