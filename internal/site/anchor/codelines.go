package anchor

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"nbcheck/internal/markdown"
)

// codeLines stands for the ids that pymdownx.highlight gives to lines of code, PREFIX-BLOCK-LINE,
// which are too many to list.
type codeLines struct {
	prefixes []string
	listings []markdown.Listing
}

func codeLinesOf(page *markdown.Page) codeLines {
	const highlight = "pymdownx.highlight"
	anchors := markdown.Option(page.Dialect, highlight, "line_anchors", "")
	if markdown.Option(page.Dialect, highlight, "anchor_linenums", false) {
		anchors = cmp.Or(anchors, "__codelineno")
	}
	var c codeLines
	for _, prefix := range []string{anchors, markdown.Option(page.Dialect, highlight, "line_spans", "")} {
		if prefix != "" {
			c.prefixes = append(c.prefixes, prefix+"-")
		}
	}
	if len(c.prefixes) > 0 {
		c.listings = slices.Clone(page.Listings)
		for i := range c.listings {
			c.listings[i].ID = cmp.Or(strings.Clone(c.listings[i].ID), strconv.Itoa(i))
		}
	}
	return c
}

// find returns the listing in which a fragment names a line, and whether its source has that line.
func (c codeLines) find(fragment string) (listing markdown.Listing, found bool) {
	// Material's script reads a range of lines, as in "__codelineno-0-2:4".
	fragment, _, _ = strings.Cut(fragment, ":")
	dash := strings.LastIndexByte(fragment, '-')
	line, err := strconv.Atoi(fragment[dash+1:])
	if dash < 0 || err != nil {
		return listing, false
	}
	for _, prefix := range c.prefixes {
		id, prefixed := strings.CutPrefix(fragment[:dash], prefix)
		if i := slices.IndexFunc(c.listings, func(l markdown.Listing) bool { return l.ID == id }); prefixed && i >= 0 {
			listing = c.listings[i]
			return listing, line >= listing.FirstLine && line < listing.FirstLine+max(listing.Lines, 1)
		}
	}
	return listing, false
}
