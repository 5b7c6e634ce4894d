package project

import (
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
)

func TestAPanicCostsOneFileAndIsAFinding(t *testing.T) {
	scope := &Scope{Project: open(t, nil, "a.md", "b.md", "c.md"), Jobs: 1, Loaded: func(*notebook.Document) {}}
	files, _, err := scope.Files(FindOptions{})
	if err != nil {
		t.Fatal(err)
	}
	var visited atomic.Int32
	findings := scope.Each(files, func(_ int, doc *notebook.Document) {
		if filepath.Base(doc.Path) == "b.md" {
			panic("out of tea")
		}
		visited.Add(1)
	}).Findings
	if visited.Load() != 2 || len(findings) != 1 || findings[0].Rule != diag.Unreadable ||
		filepath.Base(findings[0].Path) != "b.md" || !strings.Contains(findings[0].Message, "out of tea") {
		t.Errorf("visited %d, and found %+v", visited.Load(), findings)
	}
}
