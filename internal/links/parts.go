package links

import (
	"path"
	"slices"
	"strings"

	"nbcheck/internal/site"
)

// isPart reports whether a link that fails in its own file is meant for a page that includes the
// file. The project's README, and a site's pages, must work by themselves too; but a label or a bare
// anchor has no spelling that works in both places.
func (c *Checker) isPart(link pending) bool {
	if isExternal(link.written) {
		return false
	}
	own := c.project.Sites.Of(link.document)
	standsAlone := path.Dir(link.document) == "." || own != nil && link.parsed.Path != ""
	isOnSite := func(s publishedSite) bool { return s.base != "/" && strings.HasPrefix(link.parsed.Path, s.base) }
	if !standsAlone && (c.project.Sites.IsInCrate(link.document) || slices.ContainsFunc(c.published(), isOnSite)) {
		return true
	}
	if (!standsAlone || link.parsed.IsAbsolute() && own == nil) && c.project.Sites.IsWrittenForPages(link.document, link.parsed.Path) {
		return true
	}
	return slices.ContainsFunc(c.includers[link.document], func(by includer) bool {
		if by.hasLabels && link.noun != "image" && path.Ext(link.parsed.Path) == "" {
			return true
		}
		there := c.rule(link, reading{Target: c.project.Sites.Views(by.file)[0].Follow(link.parsed)})
		if standsAlone {
			return there == ruling{} && own == nil && !site.IsReadme(link.document)
		}
		return there.rule == ""
	})
}

// includer is a page in which another file's text stands.
type includer struct {
	file      string
	hasLabels bool // its links may name labels
}
