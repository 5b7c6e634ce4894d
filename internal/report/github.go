package report

import (
	"errors"
	"fmt"
	"html"
	"io"
	"os"
	"path/filepath"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/disk"
)

// stepSummaryRows keeps a step summary under GitHub's limit of 1 MiB.
const stepSummaryRows = 300

// writeGitHub prints workflow commands, which GitHub shows as annotations, and then the summary.
func (r *Report) writeGitHub(w io.Writer) {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	for _, entry := range r.annotations() {
		// GitHub shows ten annotations of a step, and its log has only the messages, so each names its place.
		entry.Path = fromWorkspace(entry.Path)
		message := inertLine(entry.Path) + fmt.Sprintf(":%d:%d: ", entry.Line, entry.Column) + described(entry)
		fmt.Fprintf(w, "::%s file=%s,line=%d,col=%d,title=%s::%s\n", entry.Severity,
			property.Replace(Inert(entry.Path)), entry.Line, entry.Column, entry.Rule, data.Replace(message))
	}
	r.writeSummary(w, false)
}

// fromWorkspace returns a path from the repository's root, against which GitHub resolves it even
// when a step has its own working directory.
func fromWorkspace(path string) string {
	absolute, _ := filepath.Abs(path)
	if relative, inside := disk.Within(filepath.Clean(os.Getenv("GITHUB_WORKSPACE")), absolute); inside {
		return filepath.ToSlash(relative)
	}
	return path
}

// AppendStepSummary adds the report to the job's summary page, if GitHub has named a file for that.
func (r *Report) AppendStepSummary() error {
	path := os.Getenv("GITHUB_STEP_SUMMARY")
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(r.stepSummary())
	return errors.Join(err, file.Close())
}

// stepSummary returns the report as Markdown for $GITHUB_STEP_SUMMARY. Users' text stands only
// inside HTML blocks, where Markdown is not read.
func (r *Report) stepSummary() string {
	var page strings.Builder
	fmt.Fprintf(&page, "### nbcheck\n\n%s\n\n", r.headline())
	findings := diag.Table{Title: "Findings", Header: []string{"Where", "Severity", "Rule", "Message"}}
	for _, entry := range r.annotations() {
		findings.Rows = append(findings.Rows, []string{position(entry.Location), string(entry.Severity), string(entry.Rule), entry.Message})
	}
	tables := append([]diag.Table{findings}, r.tables()...)
	for _, list := range r.unjudged() {
		table := diag.Table{Title: list.title}
		for _, line := range list.lines {
			table.Rows = append(table.Rows, []string{line})
		}
		tables = append(tables, table)
	}
	for _, table := range tables {
		if len(table.Rows) > 0 {
			writeHTMLTable(&page, table)
		}
	}
	return page.String()
}

func writeHTMLTable(w io.Writer, t diag.Table) {
	writeRow := func(tag string, cells []string) {
		fmt.Fprint(w, "<tr>")
		for _, cell := range cells {
			fmt.Fprintf(w, "<%s>%s</%[1]s>", tag, html.EscapeString(inertLine(fmt.Sprintf("%.300s", cell))))
		}
		fmt.Fprintln(w, "</tr>")
	}
	fmt.Fprintf(w, "<h4>%s</h4>\n<table>\n", html.EscapeString(inertLine(t.Title)))
	writeRow("th", t.Header)
	for _, row := range t.Rows[:min(len(t.Rows), stepSummaryRows)] {
		writeRow("td", row)
	}
	if more := len(t.Rows) - stepSummaryRows; more > 0 {
		writeRow("td", []string{fmt.Sprintf("and %d more", more)})
	}
	fmt.Fprint(w, "</table>\n\n")
}
