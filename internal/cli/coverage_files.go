package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/pflag"

	"nbcheck/internal/coverage"
)

// dataSuffix follows the name of pytest's data file, so that `coverage combine` finds ours.
const dataSuffix = ".nbcheck"

// coverageFlags is what `coverage` and `merge` can be asked to make of the measurements.
type coverageFlags struct {
	failUnder                                         float64
	reaches                                           string
	html, lcov, cobertura, badge, goProfile, dataFile string
}

func (c *coverageFlags) register(flags *pflag.FlagSet) {
	flags.Float64Var(&c.failUnder, "fail-under", 0, "fail if coverage is under `PERCENT`")
	flags.StringVar(&c.reaches, "reaches", "", "list the documents that run a line of the source `FILE`")
	flags.StringVar(&c.html, "html", "", "write a browsable coverage report into `DIR`")
	flags.StringVar(&c.lcov, "lcov", "", "write coverage as LCOV to `FILE`")
	flags.StringVar(&c.cobertura, "cobertura", "", "write coverage as Cobertura XML to `FILE`")
	flags.StringVar(&c.badge, "badge", "", "write an SVG coverage badge to `FILE`")
	flags.StringVar(&c.goProfile, "go-profile", "", "write a profile for \"go tool cover\" to `FILE`")
	flags.StringVar(&c.dataFile, "data-file", "", "write coverage.py's data to `FILE` (default .coverage.nbcheck)")
}

func (c *coverageFlags) validate() error {
	if c.failUnder >= 0 && c.failUnder <= 100 {
		return nil
	}
	return fmt.Errorf("--fail-under takes a percentage from 0 to 100, not %g", c.failUnder)
}

// writeCoverage writes the files that were asked for. Without data, only the two that can say so.
func (x *invocation) writeCoverage(summary *coverage.Summary, docs []*coverage.Document, python *coverage.Python, reports *coverageFlags) error {
	var failures []error
	write := func(path string, content []byte, err error) {
		if path != "" && err == nil {
			err = writeOutput(path, content)
		}
		failures = append(failures, err)
	}
	write(reports.badge, summary.Badge(), nil)
	hasPython := python != nil && summary.Percent != nil
	if reports.html != "" {
		index, err := summary.Index(x.config.Root, hasPython && len(python.HTML) > 0)
		write(filepath.Join(reports.html, "index.html"), index, err)
	}
	if hasPython {
		for name, page := range python.HTML {
			write(filepath.Join(reports.html, coverage.PythonPages, name), page, nil)
		}
		switch pytests := os.Getenv("COVERAGE_FILE"); {
		case reports.dataFile != "":
			write(reports.dataFile, python.Data, nil)
		case pytests != "":
			write(pytests+dataSuffix, python.Data, nil)
		default:
			failures = append(failures, x.writeDataFile(python))
		}
	}
	if summary.Percent != nil {
		write(reports.lcov, summary.LCOV(), nil)
		write(reports.goProfile, []byte(coverage.JoinGoProfiles(docs)), nil)
		cobertura, err := summary.Cobertura(x.config.Root, version(), time.Now().UnixMilli())
		write(reports.cobertura, cobertura, err)
	}
	if err := errors.Join(failures...); err != nil {
		return fmt.Errorf("cannot write the coverage report: %w", err)
	}
	return nil
}

// writeDataFile puts the data beside pytest's, where `coverage combine` looks. The project's settings
// choose that place, so it must lie in the project.
func (x *invocation) writeDataFile(python *coverage.Python) error {
	root, err := os.OpenRoot(x.config.Root)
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
