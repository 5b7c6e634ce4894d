package links_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"nbcheck/internal/config"
	"nbcheck/internal/diag"
	"nbcheck/internal/links"
	"nbcheck/internal/project"
	"nbcheck/internal/site/sphinx"
	"nbcheck/internal/testenv"
)

// check judges a whole project. Findings have paths from its root.
func check(t *testing.T, root string) diag.Verdict {
	t.Helper()
	cfg, err := config.Find(root)
	if err != nil {
		t.Fatal(err)
	}
	p, err := project.Open(cfg)
	if err != nil {
		t.Fatal(err)
	}
	files, err := p.Find([]string{root}, project.FindOptions{Text: true})
	if err != nil {
		t.Fatal(err)
	}
	checker := links.New(p)
	references := &sphinx.Checker{Sites: p.Sites, Rel: p.Rel, IsBuilt: p.IsBuilt, IsChangelog: p.IsChangelog}
	var verdict diag.Verdict
	for _, file := range files {
		doc := p.Load(file)
		checker.Add(doc, file.Aliases...)
		verdict.Merge(references.Add(doc))
	}
	verdict.Merge(checker.Finish(true))
	verdict.Merge(references.Finish())
	for i := range verdict.Findings {
		verdict.Findings[i].Path = p.Rel(verdict.Findings[i].Path)
	}
	return verdict
}

// TestFixtures runs each project in testdata, as it is written and as Windows saves it. A line
// with `want RULE: TEXT` must have that finding, and no other line any. The archive's comment
// lists all that is left unchecked, as `unchecked COUNT REASON`.
func TestFixtures(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no fixtures")
	}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, saved := range []struct{ name, start, lineEnd string }{{"plain", "", "\n"}, {"windows", "\uFEFF", "\r\n"}} {
			t.Run(filepath.Base(path)+"/"+saved.name, func(t *testing.T) {
				files := map[string]string{}
				for _, file := range archive.Files {
					files[file.Name] = saved.start + strings.ReplaceAll(string(file.Data), "\n", saved.lineEnd)
				}
				verdict := check(t, testenv.Tree(t, files))
				compareFindings(t, archive, verdict.Findings)
				compareUnchecked(t, archive, verdict.Unchecked)
			})
		}
	}
}

func compareFindings(t *testing.T, archive *txtar.Archive, findings []diag.Finding) {
	t.Helper()
	marker := regexp.MustCompile(`want ([a-z-]+)(?:: ([^"|]*))?`)
	for _, file := range archive.Files {
		for i, line := range strings.Split(string(file.Data), "\n") {
			want := marker.FindStringSubmatch(line)
			if want == nil {
				continue
			}
			at := slices.IndexFunc(findings, func(f diag.Finding) bool {
				return f.Path == file.Name && f.Line == i+1 && string(f.Rule) == want[1] && strings.Contains(f.Message, strings.TrimSpace(want[2]))
			})
			if at < 0 {
				t.Errorf("%s:%d: missed %s", file.Name, i+1, line)
				continue
			}
			if f := findings[at]; !strings.HasPrefix(string([]rune(line)[f.Column-1:]), f.Subject) {
				t.Errorf("%s:%d: `%s` is not at column %d", f.Path, f.Line, f.Subject, f.Column)
			}
			findings = slices.Delete(findings, at, at+1)
		}
	}
	for _, f := range findings {
		t.Errorf("%s:%d: unwanted %s: %s", f.Path, f.Line, f.Rule, f.Message)
	}
}

func compareUnchecked(t *testing.T, archive *txtar.Archive, unchecked []diag.Unchecked) {
	t.Helper()
	for _, want := range regexp.MustCompile(`(?m)^unchecked (\d+) (.*)`).FindAllStringSubmatch(string(archive.Comment), -1) {
		count := 0
		unchecked = slices.DeleteFunc(unchecked, func(u diag.Unchecked) bool {
			matches := strings.Contains(u.Reason, want[2])
			if matches {
				count += u.Count
			}
			return matches
		})
		if strconv.Itoa(count) != want[1] {
			t.Errorf("%d unchecked for %q, want %s", count, want[2], want[1])
		}
	}
	for _, u := range unchecked {
		t.Errorf("unwanted: %d unchecked, %s", u.Count, u.Reason)
	}
}

// Allocations stand in for time, which a busy machine would distort.
func TestWorkGrowsLinearlyWithPages(t *testing.T) {
	allocations := func(pages int) float64 {
		files := map[string]string{"mkdocs.yml": "site_name: Tea\n"}
		for i := range pages {
			files[fmt.Sprintf("docs/s%d/p%d.md", i/20, i%20)] = fmt.Sprintf("## Part\n\n[a](p%d.md#part) [a](../../s0/p1/#parts) [a](gone%d.md)\n", (i+1)%20, i)
		}
		root := testenv.Tree(t, files)
		return testing.AllocsPerRun(1, func() {
			if found := len(check(t, root).Findings); found != 2*pages {
				t.Errorf("%d findings in %d pages", found, pages)
			}
		})
	}
	if small, large := allocations(100), allocations(1000); large > 11*small {
		t.Errorf("ten times the pages took %.1f times the allocations", large/small)
	}
}

func TestWorkGrowsLinearlyWithLabelsOfOtherPages(t *testing.T) {
	allocations := func(pages int) float64 {
		files := map[string]string{"mkdocs.yml": "site_name: Tea\nplugins: [autorefs]\n"}
		for i := range pages {
			files[fmt.Sprintf("docs/p%d.md", i)] = fmt.Sprintf("## Part %d\n\nSee [the next][Part %d] and [the first][part-0].\n", i, (i+1)%pages)
		}
		root := testenv.Tree(t, files)
		return testing.AllocsPerRun(1, func() {
			if verdict := check(t, root); len(verdict.Findings) > 0 || verdict.Checked.Links != 2*pages {
				t.Errorf("%d findings and %d links in %d pages", len(verdict.Findings), verdict.Checked.Links, pages)
			}
		})
	}
	if small, large := allocations(100), allocations(1000); large > 11*small {
		t.Errorf("ten times the pages took %.1f times the allocations", large/small)
	}
}

func TestPageIsNotReadAgainForEachFault(t *testing.T) {
	for _, config := range []string{"notes.txt", "mkdocs.yml", "docs/_config.yml", "docs/.vitepress/config.js"} {
		bytes := func(faults int) uint64 {
			var page strings.Builder
			for i := range faults {
				fmt.Fprintf(&page, "See [the text][label%d], [b](#part%[1]d) and [c](gone%[1]d.md).\n\n", i)
			}
			settings := map[string]string{"mkdocs.yml": "site_name: Tea\n", "docs/_config.yml": "theme: minima\n"}
			root := testenv.Tree(t, map[string]string{config: settings[config], "docs/index.md": page.String()})
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			found := len(check(t, root).Findings)
			runtime.ReadMemStats(&after)
			if found != 3*faults {
				t.Errorf("%s: %d findings, want %d", config, found, 3*faults)
			}
			return after.TotalAlloc - before.TotalAlloc
		}
		if small, large := bytes(100), bytes(1000); large > 20*small {
			t.Errorf("%s: ten times the faults took %d times the bytes", config, large/small)
		}
	}
}
