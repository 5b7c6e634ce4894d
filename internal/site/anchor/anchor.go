// Package anchor works out which ids a site generator gives to a page, without running it.
package anchor

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"nbcheck/internal/markdown"
)

// Set holds the ids of a built page. It keeps none of the page's text in memory.
type Set struct {
	// Unchecked says why the page may have more ids than these. It is empty if it has no others.
	Unchecked string

	ids       []string // sorted
	codeLines codeLines
	flavor    markdown.Flavor
}

// Of returns the ids of a page. Several pages are the cells of one notebook.
func Of(pages ...*markdown.Page) Set {
	var set Set
	taken := counter{}
	for _, page := range pages {
		set.flavor = page.Dialect.Flavor
		set.mayHaveMore(page.AnchorsUnchecked)
		set.ids = slices.Grow(set.ids, len(page.Anchors)+len(page.Headings))
		for _, anchor := range page.Anchors {
			set.add(anchor.ID)
		}
		if set.flavor == markdown.MkDocs {
			set.addMkDocs(page)
		} else {
			set.addCommonMark(page, taken)
		}
	}
	set.pack()
	return set
}

// pack sorts the ids, and copies them out of the page's text into one string.
func (s *Set) pack() {
	slices.Sort(s.ids)
	s.ids = slices.Compact(s.ids)
	all := strings.Clone(strings.Join(s.ids, "")) // Join does not copy a single id
	for i, id := range s.ids {
		s.ids[i], all = all[:len(id)], all[len(id):]
	}
}

// Has reports whether a link's fragment, without "#" and percent-decoded, leads somewhere.
func (s Set) Has(fragment string) bool {
	// A browser goes to the top of the page for these two.
	if fragment == "" || strings.EqualFold(fragment, "top") {
		return true
	}
	// Some slug rules percent-encode the id itself.
	if s.lists(fragment) || s.lists(url.PathEscape(fragment)) {
		return true
	}
	if _, found := s.codeLines.find(fragment); found {
		return true
	}
	// GitHub prefixes every id, and follows a link with the prefix or without.
	bare := strings.TrimPrefix(fragment, "user-content-")
	return s.flavor == markdown.GitHub && (s.lists(bare) || s.lists("user-content-"+bare))
}

// MayHave says why the built page may have a fragment that Has does not find, or returns "".
func (s Set) MayHave(fragment string) string {
	if listing, _ := s.codeLines.find(fragment); listing.Grows {
		return "it names a line of code that a build includes"
	}
	return s.Unchecked
}

func (s Set) lists(id string) bool {
	_, found := slices.BinarySearch(s.ids, id)
	return found
}

// All returns the ids in sorted order. The caller must not change them.
func (s Set) All() []string { return s.ids }

func (s *Set) add(id string) {
	if id != "" {
		s.ids = append(s.ids, id)
	}
}

func (s *Set) mayHaveMore(reason string) { s.Unchecked = cmp.Or(s.Unchecked, reason) }
