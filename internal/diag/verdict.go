package diag

import (
	"fmt"
	"sync"
)

// Verdict is everything that a check or a command has to say.
type Verdict struct {
	Findings  []Finding
	Unchecked []Unchecked
	Checked   Checked
	Accepted  int      // findings that were dropped, since the project has accepted them
	Notes     []string // lines for the summary
	Sections  []Section
}

// Checked counts what was judged.
type Checked struct{ Files, Blocks, Links int }

// Section is a result that only one command has. JSON gives Value under Key, and text shows Tables.
type Section struct {
	Key    string
	Value  any
	Tables []Table
}

// Table is rows of text, each as long as the header.
type Table struct {
	Title  string
	Header []string
	Rows   [][]string
}

// Merge appends another verdict to v.
func (v *Verdict) Merge(other Verdict) {
	v.Findings = append(v.Findings, other.Findings...)
	v.Unchecked = append(v.Unchecked, other.Unchecked...)
	v.Checked.Files += other.Checked.Files
	v.Checked.Blocks += other.Checked.Blocks
	v.Checked.Links += other.Checked.Links
	v.Accepted += other.Accepted
	v.Notes = append(v.Notes, other.Notes...)
	v.Sections = append(v.Sections, other.Sections...)
}

// Collector gathers a verdict from several goroutines.
type Collector struct {
	mu      sync.Mutex
	verdict Verdict
}

// Merge adds a verdict.
func (c *Collector) Merge(verdict Verdict) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.verdict.Merge(verdict)
}

// Add adds findings.
func (c *Collector) Add(findings ...Finding) { c.Merge(Verdict{Findings: findings}) }

// Leave adds what could not be judged.
func (c *Collector) Leave(unchecked ...Unchecked) { c.Merge(Verdict{Unchecked: unchecked}) }

// Note adds a line to the summary.
func (c *Collector) Note(text string) { c.Merge(Verdict{Notes: []string{text}}) }

// Section adds a command's own result.
func (c *Collector) Section(key string, value any, tables ...Table) {
	c.Merge(Verdict{Sections: []Section{{key, value, tables}}})
}

// Verdict returns what has been gathered.
func (c *Collector) Verdict() Verdict {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.verdict
}

// Count writes a number with its noun.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Percent writes a share, rounded down, so that only the whole is 100%. Of nothing it is empty.
func Percent(part, whole int) string {
	if whole == 0 {
		return ""
	}
	return fmt.Sprintf("%d%%", 100*part/whole)
}
