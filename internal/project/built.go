package project

import (
	"slices"

	"nbcheck/internal/config"
	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
)

// IsBuilt reports whether a missing file, given from the root, is one that a script creates.
func (p *Project) IsBuilt(file string) bool {
	return config.Matches(p.Config.Site.Generated, file) || p.Ignored(p.Abs(file)) || p.Sites.Copies(file)
}

// excuseBuiltIncludes counts as unchecked each include of a file that only a build has.
func (p *Project) excuseBuiltIncludes(doc *notebook.Document) {
	if doc.Page == nil {
		return
	}
	isBuilt := func(path string) bool { return p.IsBuilt(p.Rel(path)) }
	doc.Problems.Findings = slices.DeleteFunc(doc.Problems.Findings, func(f diag.Finding) bool {
		if f.Rule != diag.MissingInclude || !slices.ContainsFunc(doc.Page.Sought[f.Subject], isBuilt) {
			return false
		}
		doc.Problems.Unchecked = append(doc.Problems.Unchecked, diag.Unchecked{
			What: "include", Reason: "the file is generated, by `site.generated`, .gitignore or a build script", Count: 1, Path: doc.Path,
		})
		return true
	})
}
