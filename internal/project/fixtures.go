package project

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/disk"
	"nbcheck/internal/lazy"
)

// Tests keep documents that are wrong on purpose. Docs have chapters called "tests" and "fixtures"
// too, so those names count only outside the docs.
var (
	testDataFolder = lazy.Regexp(`^(test[-_]?(data|files|fixtures|inputs|cases)|__(fixtures?|tests?|snapshots|mocks|testfixtures)__)$`)
	testFolder     = lazy.Regexp(`^_?((\w+[-_])?(tests|fixtures)|test|e2e)$`)
	docsFolders    = []string{"doc", "docs", "documentation", "content", "examples", "notebooks", "tutorials"}
)

// IsFixture reports whether a file is input for the project's tests, and the user has named neither
// it nor its folder of tests. A hook names every file, so under ForceExclude that does not count.
func (s *Scope) IsFixture(file File) bool {
	relative := s.Rel(file.Path)
	folder := s.testFolderOf(relative)
	if folder == "" || path.Dir(relative) == folder && strings.HasPrefix(strings.ToUpper(path.Base(relative)), "README") {
		return false
	}
	return s.ForceExclude || !slices.ContainsFunc(s.Paths, func(given string) bool {
		return disk.Holds(s.Abs(folder), s.Absolute(given)) && disk.Holds(s.Absolute(given), file.Path)
	})
}

// testFolderOf returns the outermost folder of tests that holds a file, or "".
func (p *Project) testFolderOf(file string) string {
	if !filepath.IsLocal(file) {
		return ""
	}
	parts, inDocs := strings.Split(path.Dir(file), "/"), false
	for i, part := range parts {
		part = strings.ToLower(part)
		inDocs = inDocs || slices.Contains(docsFolders, part)
		if !testDataFolder().MatchString(part) && (inDocs || !testFolder().MatchString(part)) {
			continue
		}
		folder := path.Join(parts[:i+1]...)
		site := p.Sites.Of(file)
		if site == nil || strings.HasPrefix(site.Config, folder+"/") || !p.Sites.Publishes(file) || testDataFolder().MatchString(part) {
			return folder
		}
	}
	return ""
}
