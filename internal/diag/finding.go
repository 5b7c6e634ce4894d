// Package diag holds what every check reports: rules, findings, and what could not be judged.
package diag

import (
	"cmp"
	"fmt"
	"slices"
)

// Span is a half-open range of bytes in some text.
type Span struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// Location is a place in a file on disk. Lines, columns and cells count from 1; 0 means none.
type Location struct {
	Path     string `json:"path"` // absolute until a report is printed
	Line     int    `json:"line"`
	Column   int    `json:"column"` // in characters
	Cell     int    `json:"cell,omitempty"`
	CellLine int    `json:"cell_line,omitempty"`

	// Excerpt is the line as its author sees it, which in a notebook is not the JSON on disk.
	Excerpt string `json:"excerpt,omitempty"`
	Caret   Span   `json:"caret,omitzero"` // within Excerpt
}

// FileStart is the location of a finding about a whole file.
func FileStart(path string) Location { return Location{Path: path, Line: 1, Column: 1} }

// Note is a second place that explains a finding.
type Note struct {
	Location
	Message string `json:"message"`
}

// Finding is one fault in the user's content.
type Finding struct {
	Rule     Rule     `json:"rule"`
	Severity Severity `json:"severity"` // set by the driver, never by a check
	Location
	Subject string `json:"subject,omitempty"` // the name, the link as written, or the locale
	Message string `json:"message"`
	Detail  string `json:"detail,omitempty"` // a traceback or a diff, printed as it is
	Notes   []Note `json:"notes,omitempty"`
}

// Findingf makes a finding with a formatted message.
func Findingf(rule Rule, at Location, subject, format string, args ...any) Finding {
	return Finding{Rule: rule, Location: at, Subject: subject, Message: fmt.Sprintf(format, args...)}
}

// Sorted puts findings in order of place, and drops repeats: a file that two pages include is
// reported once.
func Sorted(findings []Finding) []Finding {
	slices.SortFunc(findings, compareFindings)
	return slices.CompactFunc(findings, func(a, b Finding) bool { return compareFindings(a, b) == 0 })
}

func compareFindings(a, b Finding) int {
	if order := cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line, a.Column-b.Column, a.Cell-b.Cell); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Message, b.Message), cmp.Compare(a.Detail, b.Detail))
}

// Unchecked counts things that a check could not judge. The summary adds up those that share
// What and Reason, so a Reason names a kind of cause, not one place.
type Unchecked struct {
	What   string `json:"what"`   // a singular noun: "name", "link", "block"
	Reason string `json:"reason"` // "after exec()", "external URLs are not fetched"
	Count  int    `json:"count"`
	Path   string `json:"path,omitempty"`
	Line   int    `json:"line,omitempty"`   // of the first, where they have a place
	Strict bool   `json:"strict,omitempty"` // fails the command under --strict
}

// UncheckedAt counts one thing, with the place that --show-unchecked lists.
func UncheckedAt(at Location, what, reason string) Unchecked {
	return Unchecked{What: what, Reason: reason, Count: 1, Path: at.Path, Line: at.Line}
}
