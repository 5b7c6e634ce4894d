package anchor

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"nbcheck/internal/markdown"
)

// tree holds the ids in Python-Markdown's tree, which a new slug must avoid. A slug that was met
// before has the last id that it led to, so that many equal headings take linear time.
type tree map[string]string

// treeOf starts with the ids that the author gave. A page that needs no slug needs no tree.
func treeOf(page *markdown.Page) tree {
	if len(page.TabSets) == 0 && !slices.ContainsFunc(page.Headings, func(h markdown.Heading) bool { return h.ID == "" }) {
		return nil
	}
	taken := make(tree, len(page.Headings))
	for _, anchor := range page.Anchors {
		if !anchor.Raw {
			taken[anchor.ID] = ""
		}
	}
	for _, heading := range page.Headings {
		taken[heading.ID] = ""
	}
	return taken
}

func (s *Set) addMkDocs(page *markdown.Page) {
	d, taken := page.Dialect, treeOf(page)
	s.addFootnotes(page)

	slugify := s.slugifier(d, "toc", asciiSlug)
	separator := markdown.Option(d, "toc", "separator", "-")
	headingIDs := make(map[int]string, len(page.TabSets))
	for _, heading := range page.Headings {
		id := heading.ID
		if id == "" && slugify != nil {
			id = taken.unique(slugify(heading.Text, separator))
		}
		s.add(id)
		if len(page.TabSets) > 0 {
			headingIDs[heading.Span.Start] = id
		}
	}
	s.addTabs(page, taken, headingIDs)
	s.codeLines = codeLinesOf(page)
}

// slugifier returns an extension's slug function. It is nil if that is not known.
func (s *Set) slugifier(d *markdown.Dialect, extension string, fallback slugifier) slugifier {
	option := markdown.Option[any](d, extension, "slugify", nil)
	if option == nil {
		return fallback
	}
	if known := slugifierOf(option); known != nil {
		return known
	}
	s.mayHaveMore("the slug function of " + extension + " is not one that nbcheck knows")
	return nil
}

// unique counts on from a slug that is taken or empty: a, a_1, a_2; but also utf_8, utf_9.
func (t tree) unique(slug string) string {
	id := slug
	for last, taken := t[id]; taken || id == ""; last, taken = t[id] {
		id = successor(cmp.Or(last, id))
	}
	t[id] = ""
	t[slug] = id
	return id
}

func successor(id string) string {
	if at := strings.LastIndexByte(id, '_'); at >= 0 {
		if number, err := strconv.ParseUint(id[at+1:], 10, 63); err == nil {
			return id[:at+1] + strconv.FormatUint(number+1, 10)
		}
	}
	return id + "_1"
}

func (s *Set) addFootnotes(page *markdown.Page) {
	if len(page.Footnotes) > 0 && markdown.Option(page.Dialect, "footnotes", "UNIQUE_IDS", false) {
		s.mayHaveMore("footnotes are numbered across the site")
	}
	separator := markdown.Option(page.Dialect, "footnotes", "SEPARATOR", ":")
	for _, note := range page.Footnotes {
		s.add("fn" + separator + note.Label)
		if note.Uses > 0 {
			s.add("fnref" + separator + note.Label)
		}
		for use := 2; use <= note.Uses; use++ {
			s.add("fnref" + strconv.Itoa(use) + separator + note.Label)
		}
	}
}

func (s *Set) addTabs(page *markdown.Page, taken tree, headingIDs map[int]string) {
	d, sets := page.Dialect, map[string]int{}
	for _, set := range page.TabSets {
		sets[set.Extension]++
		slugify := s.slugifier(d, set.Extension, nil)
		separator, prefix := markdown.Option(d, set.Extension, "separator", "-"), ""
		if id := headingIDs[set.Heading]; id != "" && markdown.Option(d, set.Extension, "combine_header_slug", false) {
			prefix = id + separator
		}
		for i, tab := range set.Tabs {
			if slugify == nil {
				s.add(fmt.Sprintf("__tabbed_%d_%d", sets[set.Extension], i+1))
			} else {
				s.add(taken.unique(prefix + slugify(tab.Title, separator)))
			}
		}
	}
}
