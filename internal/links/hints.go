package links

import (
	"math"
	"net/url"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"nbcheck/internal/diag"
)

// This file words what a broken link's author probably meant.

// Past these, a search for the nearest anchor costs more than its hint is worth.
const (
	maxFragmentLength = 200
	maxAnchors        = 2000
)

func nearestAnchor(fragment string, ids []string) string {
	if len(ids) == 0 {
		return ", nor any other; add a heading, or drop the fragment"
	}
	if len(fragment) > maxFragmentLength || len(ids) > maxAnchors {
		return "; correct the link or add the anchor"
	}
	if i := slices.IndexFunc(ids, func(id string) bool { return norm.NFC.String(id) == norm.NFC.String(fragment) }); i >= 0 {
		return "; one looks the same, but its accents are composed differently; write `#" + url.PathEscape(ids[i]) + "`"
	}
	if i := slices.IndexFunc(ids, func(id string) bool { return strings.EqualFold(id, fragment) }); i >= 0 {
		return "; case must match, and the nearest is `#" + ids[i] + "`"
	}
	// A heading that grew or shrank is nearer than a short one that happens to need few edits.
	related := slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		return min(len(id), len(fragment)) < len("four") || !strings.Contains(id, fragment) && !strings.Contains(fragment, id)
	})
	nearest, found := diag.Nearest(fragment, slices.Values(ids))
	if !found {
		nearest, found = diag.NearestWithin(fragment, slices.Values(related), math.MaxInt)
	}
	if !found {
		nearest, _ = diag.NearestWithin(fragment, slices.Values(ids), math.MaxInt)
	}
	return "; the nearest is `#" + nearest + "`"
}

// schemeHint explains a link that was meant for the web or for mail.
func schemeHint(written string) string {
	first, _, _ := strings.Cut(written, "/")
	switch extension := path.Ext(first); {
	case strings.Contains(first, "@") && first == written && !strings.Contains(first, "@2x."):
		return " (an address needs `mailto:` before it)"
	case strings.HasPrefix(first, "www.") || slices.Contains([]string{".com", ".org", ".net", ".io", ".edu"}, extension):
		return " (a link to another site needs `https://` before it)"
	}
	return ""
}
