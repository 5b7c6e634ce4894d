// Package pagetest runs Markdown pages through one engine, in the real sandbox, for that engine's
// tests.
package pagetest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"nbcheck/internal/config"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/sandbox"
)

// Setup says how pages are run.
type Setup struct {
	Root   string // the project; default: an empty one
	Shared engine.Shared
	Engine func(*engine.Shared) engine.Engine
	Uses   engine.Uses
}

// Run runs pages as one command does, and returns what came of each.
func (s Setup) Run(t *testing.T, pages ...string) []*outcome.Run {
	t.Helper()
	if s.Root == "" {
		s.Root = t.TempDir()
	}
	if s.Uses == nil {
		s.Uses = func(*notebook.Block) (binds, reads []string) { return nil, nil }
	}
	box, err := sandbox.Open(t.Context(), sandbox.Policy{Project: s.Root})
	must(t, err)
	defer box.Close()
	s.Shared.Box, s.Shared.Config, s.Shared.Say = box, &config.Config{Root: s.Root}, t.Logf
	e := s.Engine(&s.Shared)
	defer e.Close()

	var ledgers []*engine.Ledger
	var jobs []*engine.Job
	for _, page := range pages {
		doc := notebook.Read(filepath.Join(s.Root, "page.md"), page, notebook.Options{})
		ledger := engine.NewLedger(doc, engine.Rules{Timeout: time.Minute}, s.Uses)
		var blocks []*notebook.Block
		for _, block := range doc.Blocks {
			if block.Markers.Skip || block.Markers.NoRun {
				ledger.Exclude(&outcome.Result{Block: block, Status: outcome.Skipped})
			} else {
				blocks = append(blocks, block)
			}
		}
		ledgers, jobs = append(ledgers, ledger), append(jobs, ledger.Job(blocks))
	}
	e.Prepare(t.Context(), jobs)
	var runs []*outcome.Run
	for i, job := range jobs {
		job.Workspace, err = box.Workspace(sandbox.WorkspaceOptions{Read: job.Reads})
		must(t, err)
		must(t, e.Run(t.Context(), job))
		ledgers[i].Release(job, "the engine left it out")
		must(t, job.Workspace.Close())
		runs = append(runs, ledgers[i].Run())
	}
	return runs
}

// Fixtures runs every page in a folder. A block must pass, unless its fence is followed by a line
// "want STATUS" or "want STATUS: part of the reason". A failure must be reported at the block's
// line that ends in "here", if it has one.
func (s Setup) Fixtures(t *testing.T, dir string) {
	paths, _ := filepath.Glob(filepath.Join(dir, "*.md"))
	if len(paths) == 0 {
		t.Fatalf("no pages in %s", dir)
	}
	var pages []string
	for _, path := range paths {
		content, err := os.ReadFile(path)
		must(t, err)
		pages = append(pages, string(content))
	}
	for i, run := range s.Run(t, pages...) {
		t.Run(filepath.Base(paths[i]), func(t *testing.T) {
			lines := strings.Split(pages[i], "\n")
			for _, result := range run.Results {
				first := result.Block.Location().Line
				judge(t, result, lines, first, first+strings.Count(strings.TrimSuffix(result.Block.Code.Value, "\n"), "\n")+2)
			}
		})
	}
}

// judge holds a result against its fence, which stands on the lines from first to last.
func judge(t *testing.T, result *outcome.Result, lines []string, first, last int) {
	status, reason := string(outcome.Passed), ""
	if want, ok := strings.CutPrefix(strings.TrimSpace(lines[last]), "want "); ok {
		status, reason, _ = strings.Cut(want, ": ")
	}
	if string(result.Status) != status || !strings.Contains(result.Reason, reason) {
		t.Errorf("line %d: %s (%s), want %s (%s)\n%+v\n%+v", first, result.Status, result.Reason, status, reason, result.Outputs, result.Findings)
	}
	for line := first; line <= last; line++ {
		if strings.HasSuffix(lines[line-1], " here") && (len(result.Findings) == 0 || result.Findings[0].Line != line) {
			t.Errorf("line %d: no finding here; got %+v", line, result.Findings)
		}
	}
}

// Fixed returns a page with the fixes of its mismatches applied.
func Fixed(run *outcome.Run) string {
	var fixed strings.Builder
	page, at := run.Document.File.Value, 0
	for _, result := range run.Results {
		for _, mismatch := range result.Mismatches {
			if fix := mismatch.Fix; fix != nil {
				fixed.WriteString(page[at:fix.Span.Start] + fix.Text)
				at = fix.Span.End
			}
		}
	}
	return fixed.String() + page[at:]
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
