package links

import (
	"path"
	"slices"

	"nbcheck/internal/lazy"
	"nbcheck/internal/markdown"
)

// templateInclude matches {% include "a.md" %}, {% include-markdown "a.md" %} and {! a.md !}.
var templateInclude = lazy.Regexp(`\{%-?\s*include(?:-markdown)?\s+["']([^"'\n]+)["']|\{!>?\s*(\S+\.md)\s*!\}`)

// noteTemplateIncludes records the files that a plugin puts into a page, which are not expanded here.
// Plugins differ in where a path starts: at the page, or at the site's config.
func (r *reader) noteTemplateIncludes(page *markdown.Page) {
	for _, match := range templateInclude().FindAllStringSubmatch(page.Text.Value, -1) {
		name := match[1] + match[2]
		r.includes = append(r.includes, path.Join(path.Dir(r.file), name), path.Join(r.project.Rel(page.Dialect.Root), name))
	}
}

// isPart reports whether a link that fails in its own file is meant for a page that includes the
// file. The files at the project's root, and a site's pages, must work by themselves too.
func (c *Checker) isPart(link pending) bool {
	if isExternal(link.written) || path.Dir(link.document) == "." || c.project.Sites.Of(link.document) != nil {
		return false
	}
	return slices.ContainsFunc(c.includers[link.document], func(includer string) bool {
		return c.rule(link, reading{Target: c.project.Sites.Views(includer)[0].Follow(link.parsed)}).rule == ""
	})
}
