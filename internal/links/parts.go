package links

import (
	"path"
	"slices"
)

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
