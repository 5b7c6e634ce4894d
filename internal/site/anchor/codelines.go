package anchor

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"nbcheck/internal/notebook/markdown"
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

func (c codeLines) has(fragment string) bool {
	// Material's script reads a range of lines, as in "__codelineno-0-2:4".
	fragment, _, _ = strings.Cut(fragment, ":")
	dash := strings.LastIndexByte(fragment, '-')
	line, err := strconv.Atoi(fragment[dash+1:])
	if dash < 0 || err != nil {
		return false
	}
	return slices.ContainsFunc(c.prefixes, func(prefix string) bool {
		id, prefixed := strings.CutPrefix(fragment[:dash], prefix)
		return prefixed && slices.ContainsFunc(c.listings, func(l markdown.Listing) bool {
			return l.ID == id && line >= l.FirstLine && line < l.FirstLine+max(l.Lines, 1)
		})
	})
}
