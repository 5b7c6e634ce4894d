package coverage

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// dataSuffix follows the name of pytest's data file, so that `coverage combine` finds ours.
const dataSuffix = ".nbcheck"

// IndexPage is the first page of the HTML report.
const IndexPage = "index.html"

// CheckPagesFolder fails if an HTML report would put coverage.py's pages among somebody else's files.
func CheckPagesFolder(html string) error {
	pages := filepath.Join(html, PythonPages)
	entries, _ := os.ReadDir(pages)
	if _, err := os.Stat(filepath.Join(html, IndexPage)); err != nil && len(entries) > 0 {
		return fmt.Errorf("--html: %s exists and is no part of a report of nbcheck's, so it is not written to; name another folder", pages)
	}
	return nil
}

// writeFiles writes the files that were asked for. Without data, only the two that can say so.
func (c *Command) writeFiles(summary *Summary, docs []*Document, python *Python) error {
	reports := c.Reports
	var failures []error
	write := func(path string, content []byte, err error) {
		if path != "" && err == nil {
			err = c.WriteFile(path, content)
		}
		failures = append(failures, err)
	}
	write(reports.Badge, summary.Badge(), nil)
	hasPython := python != nil && summary.Percent != nil
	if reports.HTML != "" {
		index, err := summary.Index(c.Root, hasPython && len(python.HTML) > 0)
		write(filepath.Join(reports.HTML, IndexPage), index, err)
	}
	if hasPython {
		for name, page := range python.HTML {
			write(filepath.Join(reports.HTML, PythonPages, name), page, nil)
		}
		switch pytests := os.Getenv("COVERAGE_FILE"); {
		case reports.DataFile != "":
			write(reports.DataFile, python.Data, nil)
		case pytests != "":
			write(pytests+dataSuffix, python.Data, nil)
		default:
			failures = append(failures, c.writeDataFile(python))
		}
	}
	if summary.Percent != nil {
		write(reports.LCOV, summary.LCOV(), nil)
		write(reports.GoProfile, []byte(JoinGoProfiles(docs)), nil)
		cobertura, err := summary.Cobertura(c.Root, c.Version, time.Now().UnixMilli())
		write(reports.Cobertura, cobertura, err)
	}
	if err := errors.Join(failures...); err != nil {
		return fmt.Errorf("cannot write the coverage report: %w", err)
	}
	return nil
}

// writeDataFile puts the data beside pytest's, where `coverage combine` looks. The project's settings
// choose that place, so it must lie in the project.
func (c *Command) writeDataFile(python *Python) error {
	root, err := os.OpenRoot(c.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	name := python.DataName + dataSuffix
	if !filepath.IsLocal(name) {
		name = filepath.Base(name)
	}
	// Removed first, since it could be a link to another file.
	_ = root.Remove(name)
	return cmp.Or(root.MkdirAll(filepath.Dir(name), 0o777), root.WriteFile(name, python.Data, 0o666))
}
