package links

import (
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"nbcheck/internal/diag"
	"nbcheck/internal/lazy"
	"nbcheck/internal/markdown/scan"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outline"
	"nbcheck/internal/site"
	"nbcheck/internal/source"
)

// reader gathers one document's links, so that the checker is locked once a document.
type reader struct {
	*Checker
	file   string      // from the root
	isText bool        // it is no document, and may be a site's config
	views  []site.View // found with the first link that needs them
	own    *outline.Anchors

	found     []pending
	settled   diag.Verdict // what needs no other document
	includes  []string
	hasLabels bool
}

// isPage reports whether a document is one text, and not a notebook's cells.
func isPage(doc *notebook.Document) bool {
	return doc.Format.Prose && !doc.Format.JSON && !doc.Format.Script
}

// read resolves a document's links.
func (c *Checker) read(doc *notebook.Document) *reader {
	r := &reader{Checker: c, file: c.project.Rel(doc.Path), isText: !doc.Format.IsDocument(), includes: outline.Unexpanded(doc)}
	if isPage(doc) {
		r.own = c.anchorsOf(doc)
	}
	outline.EachLink(doc, func(link outline.Link) {
		if link.Included != "" {
			r.includes, r.hasLabels = append(r.includes, link.Included), link.Labels
		}
		if link.Included == "" || !link.Labels { // else it is judged in its own file
			r.readLink(link)
		}
	})
	// A notebook's anchors cost a parse of every cell, so they are made only if it needs them itself.
	if r.own == nil && slices.ContainsFunc(r.found, func(link pending) bool { return link.readings[0].File == r.file }) {
		r.own = c.anchorsOf(doc)
	}
	return r
}

func (r *reader) readLink(link outline.Link) {
	if link.Undefined {
		r.readUndefined(link)
		return
	}
	if isExternal(link.Target) {
		r.countExternal(link)
		return
	}
	parsed, fragment, unchecked := parseTarget(link)
	if unchecked != "" {
		r.count(link.Text, link.Span, unchecked)
		return
	}
	if parsed.Shortcode && isInComment(link) { // Hugo still wants the page, but nobody can follow the link
		fragment = ""
	}
	if parsed.Path == "" && r.own != nil && !r.own.Has(fragment) && isOrnament(link) {
		r.count(link.Text, link.Span, "it may be there only for its tooltip or its picture")
		return
	}
	if r.views == nil {
		r.views = r.project.Sites.Views(r.file)
	}
	var readings []reading
	for _, view := range r.views {
		next := reading{Target: view.Follow(parsed)}
		if view.Fallback {
			next.fallbackFor = view.Locale
		}
		if len(readings) == 0 || next.Target != readings[0].Target {
			readings = append(readings, next)
		}
	}
	if readings[0].Fault != "" && link.Built && !link.Image {
		readings[0].Target = r.asBuilt(link, parsed, readings[0].Target)
	}
	if readings[0].Fault != "" && r.mayFollowReference(link) {
		r.count(link.Text, link.Span, buildMayDefine)
		return
	}
	if readings[0].Fault != "" && link.Included != "" && r.mayBeRebased(link, parsed) {
		r.count(link.Text, link.Span, "it works in its own file, and the site's generator may start it there")
		return
	}
	noun := "link"
	if link.Image {
		noun = "image"
	}
	r.keep(pending{noun: noun, written: link.Written, parsed: parsed, fragment: fragment, readings: readings}, link.Text, link.Span)
}

// mayBeRebased reports whether an included link is sound where it is written, in a site that is not modelled.
func (r *reader) mayBeRebased(link outline.Link, parsed site.Link) bool {
	sites, part := r.project.Sites, r.project.Rel(link.Included)
	own := sites.Of(r.file)
	return own != nil && own.Tentative && sites.Publishes(part) && sites.Views(part)[0].Follow(parsed).Exists()
}

func isInComment(link outline.Link) bool {
	before := link.Text.Value[scan.LineStart(link.Text.Value, link.Span.Start):link.Span.Start]
	open := strings.LastIndex(before, "<!--")
	return open > strings.LastIndex(before, "-->") && strings.Count(before[:open], "`")%2 == 0
}

// ornament matches the rest of an <a> tag that is there for its tooltip or its picture.
var ornament = lazy.Regexp(`^[^<>]*(\btitle=|>\s*<(img|picture)\b)`)

// isOrnament knows the links of badges and of tables of contributors, which have any fragment, so that a
// click does nothing. In Markdown, such a link is a sign with a title.
func isOrnament(link outline.Link) bool {
	before, after := link.Text.Value[:link.Span.Start], link.Text.Value[link.Span.End:]
	last, _ := utf8.DecodeLastRuneInString(strings.TrimSuffix(before, "]("))
	return link.HTML && ornament().MatchString(after) || strings.HasPrefix(after, ` "`) && unicode.In(last, unicode.So, unicode.Mn)
}

// asBuilt gives a second reading to a link that names no file, in a page whose own syntax shows
// that a generator renders it, even where no site's config is found.
func (r *reader) asBuilt(link outline.Link, parsed site.Link, broken site.Target) site.Target {
	if link.Labels && path.Ext(parsed.Path) == "" {
		return site.Target{Unchecked: "a MyST link may name a target on any page"}
	}
	if stem, isHTML := strings.CutSuffix(parsed.Path, ".html"); isHTML {
		for _, extension := range [...]string{".qmd", ".md", ".ipynb"} {
			parsed.Path = stem + extension
			if target := r.views[0].Follow(parsed); target.Exists() {
				return target
			}
		}
	}
	return broken
}

// countExternal counts a link with a scheme or a host. The scan judges those into the project's site.
func (r *reader) countExternal(link outline.Link) {
	scheme, _, _ := strings.Cut(link.Target, ":")
	switch strings.ToLower(scheme) {
	case "data":
	case "attachment":
		r.count(link.Text, link.Span, "a notebook's attachments are not read")
	default:
		if !slices.ContainsFunc(r.published(), func(s publishedSite) bool { return s.holds(link.Target) }) {
			r.count(link.Text, link.Span, "external URLs are not fetched")
		}
	}
}

// keep saves a link for Finish, unless it can be passed or counted now.
func (r *reader) keep(link pending, text *source.Text, span diag.Span) {
	first := link.readings[0]
	if first.Unchecked != "" && link.joined == nil {
		r.count(text, span, first.Unchecked)
		return
	}
	passes := func(at reading) bool {
		return at.Fault == "" && (link.fragment == "" || r.own != nil && at.File == r.file && r.own.Has(link.fragment))
	}
	if link.joined == nil && !slices.ContainsFunc(link.readings, func(at reading) bool { return !passes(at) }) {
		r.settled.Checked.Links++
		return
	}
	link.at, link.document = text.Locate(span.Start, span.End), r.file
	link.written, link.fragment = strings.Clone(link.written), strings.Clone(link.fragment)
	link.parsed.Path = strings.Clone(link.parsed.Path)
	r.found = append(r.found, link)
}

// count records an unchecked link. Most links are external, so it takes only the line.
func (r *reader) count(text *source.Text, span diag.Span, reason string) {
	file, offset := text.Origin(span.Start)
	line, _ := file.LineAt(offset)
	r.settled.Unchecked = append(r.settled.Unchecked, diag.UncheckedAt(diag.Location{Path: file.Path(), Line: line}, "link", reason))
}

// commit hands what was gathered to the checker.
func (r *reader) commit() {
	var owner, configured *site.Site
	if r.isText {
		configured = r.project.Sites.ConfiguredBy(r.file)
	} else if r.own != nil || r.views != nil {
		owner = r.project.Sites.Of(r.file)
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.pending = append(r.pending, r.found...)
	r.verdict.Merge(r.settled)
	slices.Sort(r.includes)
	for _, included := range slices.Compact(r.includes) {
		file := r.project.Rel(included)
		r.includers[file] = append(r.includers[file], includer{r.file, r.hasLabels})
	}
	if r.own != nil {
		r.anchors[r.file] = r.own
	}
	if configured != nil {
		r.sites[configured] = true
	} else if _, met := r.sites[owner]; owner != nil && !met {
		r.sites[owner] = false
	}
}
