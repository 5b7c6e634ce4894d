package project

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/config"
	"nbcheck/internal/diag"
	"nbcheck/internal/disk"
	"nbcheck/internal/notebook"
	"nbcheck/internal/site"
)

// IsBuilt reports whether a missing file, given from the root, is one that a script creates, or a symbolic link to one.
func (p *Project) IsBuilt(file string) bool {
	if config.Matches(p.Config.Site.Generated, file) || p.Sites.MayWrite(file) {
		return true
	}
	for link := file; link != "." && filepath.IsLocal(link); link = path.Dir(link) {
		if target := p.targets.Get(link, p.targetOf); target != "" {
			target += file[len(link):]
			return config.Matches(p.Config.Site.Generated, target) || p.Sites.MayWrite(target) || p.Ignored(p.Abs(target)) || link != file && p.Ignored(p.Abs(file))
		}
	}
	return p.Ignored(p.Abs(file))
}

func (p *Project) targetOf(link string) string {
	target, err := disk.Readlink(p.Abs(link))
	if err != nil {
		return ""
	}
	return p.Rel(disk.Resolve(filepath.Dir(p.Abs(link)), target))
}

// excuseBuiltIncludes counts as unchecked each include of a file that only a build has.
func (p *Project) excuseBuiltIncludes(doc *notebook.Document) {
	doc.Problems.Findings = slices.DeleteFunc(doc.Problems.Findings, func(f diag.Finding) bool {
		if f.Rule != diag.MissingInclude {
			return false
		}
		reason := p.mayHaveInclude(doc, f.Subject)
		if reason != "" {
			doc.Problems.Unchecked = append(doc.Problems.Unchecked, diag.UncheckedAt(f.Location, "include", reason))
		}
		return reason != ""
	})
}

// mayHaveInclude says why a missing file that a document includes may leave no hole in the built site.
func (p *Project) mayHaveInclude(doc *notebook.Document, name string) string {
	if strings.Contains(name, "{{") {
		return site.Templated
	}
	if !p.Sites.Publishes(p.Rel(doc.Path)) {
		return site.Unpublished
	}
	if reason := p.Sites.WhyShownElsewhere(p.Rel(doc.Path)); reason != "" {
		return reason
	}
	var sought []string
	if doc.Page != nil {
		sought = doc.Page.Sought[name]
	}
	if doc.RST != nil {
		sought = slices.Concat(sought, doc.RST.Sought[name])
	}
	for _, path := range sought {
		if p.IsBuilt(p.Rel(path)) {
			return "the file is generated, by `site.generated`, .gitignore or a build script"
		}
		if doc.Sphinx == nil {
			continue
		}
		if s := p.Sites.Of(p.Rel(doc.Path)); s.Builds(p.Rel(doc.Path)) {
			return s.Names.MayWrite(p.Rel(path))
		}
		return "its path starts at the page that the file becomes part of"
	}
	return ""
}
