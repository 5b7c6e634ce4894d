package links

import (
	"path"
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/markdown"
	"nbcheck/internal/notebook"
	"nbcheck/internal/site"
	"nbcheck/internal/source"
)

// reader gathers one document's links, so that the checker is locked once a document.
type reader struct {
	*Checker
	path   string // absolute
	file   string // from the root
	format notebook.Format
	views  []site.View // found with the first link that needs them
	own    *anchors

	found    []pending
	doubts   map[string]int // by reason
	includes []string
}

// read resolves the links in a document's Markdown.
func (c *Checker) read(doc *notebook.Document) *reader {
	r := &reader{Checker: c, path: doc.Path, file: c.project.Rel(doc.Path), format: doc.Format}
	if doc.Page != nil {
		r.own = c.anchorsOf(doc)
		r.readPage(doc.Page)
		if doc.Page.Generated != "" {
			r.noteTemplateIncludes(doc.Page)
		}
	}
	for _, cell := range doc.Prose {
		external, onlyThose := markdown.WebLinks(cell.Value)
		if !onlyThose {
			r.readPage(markdown.ParseCell(cell))
		}
		for _, target := range external {
			r.countExternal(target)
		}
	}
	// A notebook's anchors cost a parse of every cell, so they are made only if it needs them itself.
	if r.own == nil && slices.ContainsFunc(r.found, func(link pending) bool { return link.readings[0].File == r.file }) {
		r.own = c.anchorsOf(doc)
	}
	return r
}

func (r *reader) readPage(page *markdown.Page) {
	for _, link := range page.Links {
		if r.own != nil { // A notebook includes nothing, and Origin would build a cell's source map.
			if file, _ := page.Text.Origin(link.Span.Start); file.Path() != r.path {
				r.includes = append(r.includes, r.project.Rel(file.Path()))
				if page.Dialect.Flavor == markdown.MyST {
					continue // Options rebase some such links. They are judged in their own file.
				}
			}
		}
		if isExternal(link.Target) {
			r.countExternal(link.Target)
			continue
		}
		parsed, fragment, doubt := parseTarget(link)
		if doubt != "" {
			r.doubt(doubt)
			continue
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
		if readings[0].Fault != "" && !link.Image {
			readings[0].Target = r.asRendered(page.Dialect.Flavor, parsed, readings[0].Target)
		}
		noun := "link"
		if link.Image {
			noun = "image"
		}
		r.keep(pending{noun: noun, written: link.Written, parsed: parsed, fragment: fragment, readings: readings}, page.Text, link.Span)
	}
}

// asRendered gives a second reading to a link that names no file, in a page whose own syntax shows
// that MyST or Quarto renders it, even where no site's config is found.
func (r *reader) asRendered(flavor markdown.Flavor, link site.Link, broken site.Target) site.Target {
	stem, isHTML := strings.CutSuffix(link.Path, ".html")
	switch {
	case flavor != markdown.MyST && flavor != markdown.Quarto:
	case isHTML:
		for _, extension := range [...]string{".qmd", ".md", ".ipynb"} {
			if link.Path = stem + extension; r.views[0].Follow(link).Exists() {
				return r.views[0].Follow(link)
			}
		}
	case flavor == markdown.MyST && path.Ext(link.Path) == "":
		return site.Target{Unchecked: "a MyST link may name a target on any page"}
	}
	return broken
}

// countExternal counts a link with a scheme or a host. The scan judges those into the project's site.
func (r *reader) countExternal(target string) {
	scheme, _, _ := strings.Cut(target, ":")
	switch strings.ToLower(scheme) {
	case "data":
	case "attachment":
		r.doubt("a notebook's attachments are not read")
	default:
		if !slices.ContainsFunc(r.published(), func(s publishedSite) bool { return s.holds(target) }) {
			r.doubt("external URLs are not fetched")
		}
	}
}

// keep saves a link for Finish, unless it can be passed or counted now.
func (r *reader) keep(link pending, text *source.Text, span diag.Span) {
	first := link.readings[0]
	if first.Unchecked != "" && link.joined == nil {
		r.doubt(first.Unchecked)
		return
	}
	passes := func(at reading) bool {
		return at.Fault == "" && (link.fragment == "" || r.own != nil && at.File == r.file && r.own.Has(link.fragment))
	}
	if link.joined == nil && !slices.ContainsFunc(link.readings, func(at reading) bool { return !passes(at) }) {
		return
	}
	link.at, link.document = text.Locate(span.Start, span.End), r.file
	link.written, link.fragment = strings.Clone(link.written), strings.Clone(link.fragment)
	link.parsed.Path = strings.Clone(link.parsed.Path)
	r.found = append(r.found, link)
}

func (r *reader) doubt(reason string) {
	if r.doubts == nil {
		r.doubts = map[string]int{}
	}
	r.doubts[reason]++
}

// commit hands what was gathered to the checker.
func (r *reader) commit() {
	var owner, configured *site.Site
	if r.format == notebook.PlainText {
		configured = r.project.Sites.ConfiguredBy(r.file)
	} else if r.own != nil || r.views != nil {
		owner = r.project.Sites.Of(r.file)
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.pending = append(r.pending, r.found...)
	for reason, count := range r.doubts {
		r.unchecked[diag.Unchecked{What: "link", Reason: reason}] += count
	}
	slices.Sort(r.includes)
	for _, file := range slices.Compact(r.includes) {
		r.includers[file] = append(r.includers[file], r.file)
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
