// Package anchor works out which ids a site generator gives to a page, without running it.
package anchor

import (
	"iter"
	"maps"
	"net/url"
	"slices"
	"strings"

	"nbcheck/internal/notebook/markdown"
)

// Set holds the ids of a built page. It keeps none of the page's text in memory.
type Set struct {
	// Incomplete says why the page may have more ids than these. It is empty if it has no others.
	Incomplete string

	ids       map[string]bool
	codeLines codeLines
	flavor    markdown.Flavor
}

// Of returns the ids of a page. Several pages are the cells of one notebook.
func Of(pages ...*markdown.Page) Set {
	set := Set{ids: map[string]bool{}}
	taken := counter{}
	for _, page := range pages {
		set.flavor = page.Dialect.Flavor
		set.doubt(page.Generated)
		for _, anchor := range page.Anchors {
			set.add(anchor.ID)
		}
		if set.flavor == markdown.MkDocs {
			set.addMkDocs(page)
		} else {
			set.addCommonMark(page, taken)
		}
	}
	return set
}

// Has reports whether a link's fragment, without "#" and percent-decoded, leads somewhere.
func (s Set) Has(fragment string) bool {
	// A browser goes to the top of the page for these two.
	if fragment == "" || strings.EqualFold(fragment, "top") {
		return true
	}
	// Some slug rules percent-encode the id itself.
	if s.ids[fragment] || s.ids[url.PathEscape(fragment)] || s.codeLines.has(fragment) {
		return true
	}
	// GitHub prefixes every id, and follows a link with the prefix or without.
	bare := strings.TrimPrefix(fragment, "user-content-")
	return s.flavor == markdown.GitHub && (s.ids[bare] || s.ids["user-content-"+bare])
}

// All yields the ids in sorted order.
func (s Set) All() iter.Seq[string] { return slices.Values(slices.Sorted(maps.Keys(s.ids))) }

func (s *Set) add(id string) {
	if id != "" {
		s.ids[strings.Clone(id)] = true
	}
}

func (s *Set) doubt(reason string) {
	if s.Incomplete == "" {
		s.Incomplete = reason
	}
}
