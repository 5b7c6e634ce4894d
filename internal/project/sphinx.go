package project

import (
	"nbcheck/internal/markdown"
	"nbcheck/internal/notebook"
)

// gallery returns the dialect of the Sphinx project whose gallery takes a script, or nil.
func (p *Project) gallery(script string) *markdown.Dialect {
	for _, site := range p.Sites.All() {
		if conf := site.Dialect.Sphinx; conf != nil && notebook.InGallery(conf, script) {
			return site.Dialect
		}
	}
	return nil
}

// formatOf knows the pages to which a Sphinx project gives a suffix of its own, such as .txt.
func (p *Project) formatOf(path string) *notebook.Format {
	format := notebook.FormatOf(path)
	if !format.HasReader() && !format.Unread {
		for _, site := range p.Sites.All() {
			if site.Builds(p.Rel(path)) {
				return notebook.FormatOfPage(path)
			}
		}
	}
	return format
}

// IsChangelog reports whether the file at an absolute path is a changelog, or a piece of one.
func (p *Project) IsChangelog(path string) bool { return isChangelog(p.Rel(path)) }
