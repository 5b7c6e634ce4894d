package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"slices"

	"nbcheck/internal/diag"
	"nbcheck/internal/outcome"
)

// These types have only the attributes that junit-10.xsd allows, since Jenkins' xUnit plug-in
// refuses a report with any other.

type junitCounts struct {
	Name     string  `xml:"name,attr"`
	Tests    int     `xml:"tests,attr"`
	Failures int     `xml:"failures,attr"`
	Errors   int     `xml:"errors,attr"`
	Time     seconds `xml:"time,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []*junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitCounts
	Skipped int          `xml:"skipped,attr"`
	File    string       `xml:"file,attr"`
	Cases   []*junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    seconds       `xml:"time,attr"`
	Failure *junitMessage `xml:"failure"`
	Skipped *junitMessage `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`

	blockLine int // 0 in a finding's case
}

// seconds is written as a decimal, never with an exponent.
type seconds float64

func (s seconds) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, "%.3f", s), nil
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// writeJUnit gives each file a suite, and each block a case. A finding that no failed block
// accounts for is a case of its own.
func (r *Report) writeJUnit(w io.Writer) error {
	cases := map[string][]*junitCase{}
	for _, block := range r.Blocks {
		cases[block.Path] = append(cases[block.Path], blockCase(block))
	}
	for _, finding := range r.annotations() {
		text := position(finding.Location) + ": " + described(finding)
		if owner := failedBlockAt(cases[finding.Path], finding); owner != nil {
			owner.Failure.Text += text + "\n"
		} else if finding.Rule != unverifiedRule {
			cases[finding.Path] = append(cases[finding.Path], findingCase(finding, text))
		}
	}
	if len(cases) == 0 {
		// CI systems take a file with no cases for a broken run.
		cases["nbcheck"] = []*junitCase{{Name: r.headline(), Class: "nbcheck"}}
	}

	all := junitSuites{junitCounts: junitCounts{Name: "nbcheck"}}
	for _, path := range slices.Sorted(maps.Keys(cases)) {
		suite := &junitSuite{junitCounts: junitCounts{Name: inertLine(path)}, File: inertLine(path), Cases: cases[path]}
		for _, c := range suite.Cases {
			suite.add(c)
			all.add(c)
			if c.Skipped != nil {
				suite.Skipped++
			}
		}
		all.Suites = append(all.Suites, suite)
	}
	text, err := xml.MarshalIndent(all, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}

func (counts *junitCounts) add(c *junitCase) {
	counts.Tests++
	counts.Time += c.Time
	if c.Failure != nil {
		counts.Failures++
	}
}

func blockCase(block outcome.Block) *junitCase {
	c := &junitCase{Name: fmt.Sprintf("line %d", block.Line), Class: inertLine(block.Path), Time: seconds(block.Duration.Seconds()), blockLine: block.Line}
	if block.Cell > 0 {
		c.Name = fmt.Sprintf("cell %d", block.Cell)
	}
	switch {
	case block.Status == outcome.Failed || block.Required:
		c.Failure = &junitMessage{Message: Inert(block.Reason), Type: string(block.Status)}
	case block.Status != outcome.Passed:
		c.Skipped = &junitMessage{Message: Inert(string(block.Status) + ": " + block.Reason)}
	}
	return c
}

func findingCase(finding diag.Finding, text string) *junitCase {
	c := &junitCase{Name: fmt.Sprintf("%s at %d:%d", finding.Rule, finding.Line, finding.Column), Class: inertLine(finding.Path)}
	if finding.Severity == diag.Error {
		c.Failure = &junitMessage{Message: Inert(finding.Message), Type: string(finding.Rule), Text: text}
	} else {
		c.Output = text
	}
	return c
}

// failedBlockAt returns the case of the failed block that a finding explains: the first at or after
// the one that holds it, since a traceback can end in a function that an earlier block defined.
func failedBlockAt(cases []*junitCase, finding diag.Finding) *junitCase {
	if finding.Rule != diag.ExecutionFailed && finding.Rule != diag.OutputMismatch {
		return nil
	}
	for i, c := range cases {
		endsBefore := i+1 < len(cases) && cases[i+1].blockLine > 0 && cases[i+1].blockLine <= finding.Line
		if !endsBefore && c.Failure != nil && c.Failure.Type == string(outcome.Failed) {
			return c
		}
	}
	return nil
}
