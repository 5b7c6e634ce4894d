package coverage

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"nbcheck/internal/diag"
)

// show adds a summary to the verdict, and makes its paths relative to the working folder.
func (c *Command) show(summary *Summary) error {
	reaches := c.Reports.Reaches
	show := func(path *string) { *path = c.Shown(filepath.Join(c.Root, *path)) }
	for i := range summary.Documents {
		show(&summary.Documents[i].Path)
	}
	for i := range summary.Unreached {
		show(&summary.Unreached[i])
	}
	for i, file := range summary.Files {
		show(&summary.Files[i].Path)
		for j := range file.ReachedBy {
			show(&file.ReachedBy[j])
		}
	}

	tables := []diag.Table{documentsTable(summary)}
	if summary.Percent != nil && summary.Source.Statements > 0 {
		tables = append(tables, sourceTable(summary))
	}
	if summary.Percent != nil && len(summary.Unreached) > 0 {
		tables = append(tables, listTable("Source that no document reaches", "File", summary.Unreached))
	}
	if reaches != "" && summary.Percent != nil {
		reaches = c.Shown(c.Absolute(reaches))
		var paths []string
		for _, file := range summary.Files {
			paths = append(paths, file.Path)
		}
		at := slices.Index(paths, reaches)
		if at < 0 {
			return fmt.Errorf("--reaches: %s is not among the source that was measured%s", reaches, diag.DidYouMean(reaches, slices.Values(paths)))
		}
		by := summary.Files[at].ReachedBy
		tables = append(tables, listTable(reaches+" is reached by "+diag.Count(len(by), "document"), "Document", by))
	}
	c.verdict.Section("coverage", summary, tables...)
	return nil
}

func documentsTable(summary *Summary) diag.Table {
	table := diag.Table{
		Title:  "Documents",
		Header: []string{"Document", "Blocks", "Checked", "Run", "Compared", "Skipped", "Blocked", "Unverified", "Own lines", "Never ran"},
	}
	for _, doc := range append(slices.Clip(summary.Documents), Account{Path: "Total", Blocks: summary.Blocks, Cells: summary.Cells}) {
		b, share := doc.Blocks, summary.Shown(doc.Cells)
		if summary.Cells.Covered == 0 {
			share = ""
		}
		table.Rows = append(table.Rows, slices.Concat(
			[]string{doc.Path}, figures(b.Total, b.Checked, b.Run, b.Compared, b.Skipped, b.Blocked, b.Unverified), []string{share, doc.Gaps()}))
	}
	return table
}

func sourceTable(summary *Summary) diag.Table {
	table := diag.Table{Title: "Source", Header: []string{"File", "Statements", "Missed", "Branches", "Taken", "Covered", "Documents", "Missing"}}
	add := func(name string, c Count, documents, gaps string) {
		table.Rows = append(table.Rows, slices.Concat(
			[]string{name}, figures(c.Statements, c.Statements-c.Covered, c.Branches, c.CoveredBranches), []string{summary.Shown(c), documents, gaps}))
	}
	for _, file := range summary.Files {
		if file.Statements > 0 {
			add(file.Path, file.Count, strconv.Itoa(len(file.ReachedBy)), file.Gaps())
		}
	}
	add("Total", summary.Source, "", "")
	if summary.Source.Branches == 0 {
		table.Header = slices.Delete(table.Header, 3, 5)
		for i, row := range table.Rows {
			table.Rows[i] = slices.Delete(row, 3, 5)
		}
	}
	return table
}

func listTable(title, header string, items []string) diag.Table {
	return diag.Table{Title: title, Header: []string{header}, Rows: slices.Collect(slices.Chunk(items, 1))}
}

func figures(numbers ...int) []string {
	texts := make([]string, len(numbers))
	for i, number := range numbers {
		texts[i] = strconv.Itoa(number)
	}
	return texts
}
