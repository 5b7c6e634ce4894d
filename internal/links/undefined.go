package links

import (
	"cmp"
	"slices"
	"strings"

	"nbcheck/internal/outline"
	"nbcheck/internal/site"
)

// readUndefined reports a reference that nothing defines, unless a build may.
func (r *reader) readUndefined(link outline.Link) {
	target := site.Target{Fault: "nothing defines that reference, so the page shows the brackets; add a line `[" + link.Written + "]: URL`"}
	if strings.Contains(link.Written, "://") {
		target.Fault = "a URL goes in parentheses, not in brackets"
	} else if link.Unchecked != "" || r.mayDefine(link.Written) {
		target = site.Target{Unchecked: cmp.Or(link.Unchecked, "the site's build may define the reference")}
	}
	r.keep(pending{noun: "link", written: link.Written, readings: []reading{{Target: target}}}, link.Text, link.Span)
}

// mayDefine reports whether a build adds to the page, or has a plugin that resolves labels. Such a
// plugin also gets the names of objects in a changelog or a README that the site takes in.
func (r *reader) mayDefine(label string) bool {
	sites := r.project.Sites
	resolves := func(s *site.Site) bool { return s != nil && s.Dialect.ResolvesLabels() }
	return resolves(sites.Of(r.file)) || strings.ContainsAny(label, ".`") && slices.ContainsFunc(sites.All(), resolves) ||
		r.own != nil && r.own.Incomplete != "" || sites.Views(r.file)[0].Follow(site.Link{}).Incomplete != "" ||
		sites.MayAddAnchor(r.file, label, nil) != ""
}
