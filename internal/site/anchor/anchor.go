// Package anchor works out which ids a site generator gives to a page, without running it.
package anchor

import (
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"nbcheck/internal/notebook/markdown"
)

// Set holds the ids of a built page. It keeps none of the page's text in memory.
type Set struct {
	// Incomplete says why the page may have more ids than these. It is empty if it has no others.
	Incomplete string

	ids    map[string]bool
	flavor markdown.Flavor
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
	if s.ids[fragment] || fragment == "" || strings.EqualFold(fragment, "top") {
		return true
	}
	// GitHub prefixes every id, and its script looks a fragment up again in lower case.
	bare := strings.TrimPrefix(fragment, "user-content-")
	return s.flavor == markdown.GitHub && (s.ids[bare] || s.ids[strings.ToLower(bare)])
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

// counter makes slugs unique as GitHub, Hugo and pandoc do: a, a-1, a-2.
type counter map[string]int

func (c counter) unique(slug string) string {
	id := slug
	for {
		if _, taken := c[id]; !taken {
			c[id] = 0
			return id
		}
		c[slug]++
		id = slug + "-" + strconv.Itoa(c[slug])
	}
}
