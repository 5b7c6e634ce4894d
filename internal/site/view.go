package site

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"nbcheck/internal/markdown"
)

// Link is a link without its fragment.
type Link struct {
	Path      string // decoded; empty for a link within a page
	HTML      bool   // from raw HTML, which generators leave as it is
	Image     bool
	FromBase  bool   // Liquid puts the site's base before it
	Shortcode bool   // the argument of Hugo's ref or relref
	Locale    string // the shortcode's lang
	Label     string // the fragment of a link without a path, if it may name a label on any page
}

// NamesFile reports whether a link is to a source file under any generator. Raw HTML resolves
// against a URL, themes supply files of their own, and a build may choose a picture's extension.
func (l Link) NamesFile() bool {
	return !l.IsAbsolute() && !l.HTML && (l.Image && path.Ext(l.Path) != "" && path.Ext(l.Path) != ".*" || IsDocument(l.Path) || path.Ext(l.Path) == ".qmd")
}

// IsAbsolute accepts the aliases that generators have for the top of their pages.
func (l Link) IsAbsolute() bool { return strings.IndexAny(l.Path, "/@~") == 0 }

// Target is where a link leads. With neither Fault nor Unchecked, it exists.
type Target struct {
	File             string // the source of what it shows; empty for a folder or a theme's file
	AnchorsUnchecked string // why the built page may have anchors that File does not show

	Fault     string // why the link is broken, as the rest of a message
	Wanted    string // with a Fault: the file whose existence would mend it, if one would
	Shadowing string // and the one that would be served in place of a redirect
	Unchecked string // why it cannot be judged
}

// Exists reports whether the link is known to lead somewhere.
func (t Target) Exists() bool { return t.Fault == "" && t.Unchecked == "" }

// Unless withdraws a fault, and the claim to know a page's anchors, if there is a reason to.
func (t Target) Unless(reason string) Target {
	switch {
	case reason == "" || t.Unchecked != "":
	case t.Fault != "":
		return Target{Unchecked: reason}
	default:
		t.AnchorsUnchecked = reason
	}
	return t
}

// View is a file as one locale of its site shows it, or as the repository's host does.
type View struct {
	File   string
	Locale string
	// Fallback says that File stands in for a translation which Locale lacks.
	Fallback bool
	Layout   *Layout // the site's layout that holds File
	Page     string

	files     *Tree
	site      *Site  // nil outside a site
	unchecked string // why no link may be called broken here
	partOf    *Site  // whose pages include File, which it does not publish

	isAssembled func() bool // a site has no folder of pages until it is built
}

// Follow resolves a link that has no scheme or host.
func (v View) Follow(link Link) Target {
	if v.partOf != nil && strings.HasPrefix(link.Path, "/") { // it is the same from every page
		v.site, v.unchecked = v.partOf, v.partOf.Unchecked
	}
	var target Target
	switch {
	case link.Shortcode && v.site != nil && v.site.Dialect.Flavor == markdown.Docusaurus:
		target = Target{Fault: "that is Hugo's shortcode, which Docusaurus does not read; link to the page's file"}
	case link.Shortcode && (v.site == nil || v.site.Dialect.Flavor != markdown.Hugo):
		return Target{Unchecked: cmp.Or(v.unchecked, "Hugo would resolve it, and no site of Hugo's has the page")}
	case link.FromBase && (v.site == nil || !v.site.Dialect.Liquid):
		return Target{Unchecked: cmp.Or(v.unchecked, Templated)}
	case link.Path == "" && (link.Label == "" || v.site == nil):
		target = Target{File: v.File}
	case v.site == nil:
		target = v.files.FollowOnHost(v.File, link.Path)
		if v.unchecked == "" && v.files.isOffHost(v.File, link, target) {
			return Target{Unchecked: ForUnknownGenerator}
		}
		if target.Fault != "" && IsMarkdown(link.Path) && path.Dir(v.File) != "." && v.isAssembled() {
			return Target{Unchecked: "a script assembles the site, so the page may be built in another place"}
		}
		if v.unchecked == "" && target.Fault != "" && isForTool(v.File) && !strings.HasPrefix(link.Path, "../") {
			return Target{Unchecked: "in a tool's hidden folder, and the tool chooses where paths start"}
		}
	default:
		target = v.site.Generator.Follow(v, link)
	}
	if v.site != nil && target.AnchorsUnchecked == "" {
		target.AnchorsUnchecked = v.site.AnchorsUnchecked
	}
	return target.Unless(v.unchecked)
}

// Templated is why a link with a template's markup is unchecked.
const Templated = "the target is filled in by a template"

// Unpublished is why the links and includes of a draft or a part are unchecked.
const Unpublished = "in a file that its site does not publish"

func (s *Sites) isTemplate(file string) bool {
	return slices.ContainsFunc(s.near(path.Dir(file)), func(site *Site) bool {
		return slices.ContainsFunc(site.Templates, func(dir string) bool { return Holds(dir, file) })
	})
}

func (s *Sites) isAssembled() bool {
	return slices.ContainsFunc(s.All(), func(site *Site) bool {
		return site.Unchecked != "" && len(site.Layouts) > 0 && !slices.ContainsFunc(site.Layouts, (*Layout).HasFolder)
	})
}

// Views returns the ways in which a document is shown: in its own locale, and then in each locale
// that shows it for want of a translation.
func (s *Sites) Views(file string) []View {
	site := s.Of(file)
	if site == nil {
		own := View{File: file, files: s.files, unchecked: whyShownElsewhere(file), isAssembled: s.isAssembled}
		if s.isTemplate(file) {
			own.unchecked = Unpublished
		}
		return []View{own}
	}
	layout, page, locale := site.Owns(file)
	own := View{File: file, Locale: locale, Layout: layout, Page: page, files: s.files, site: site, unchecked: site.Unchecked, isAssembled: s.isAssembled}
	if isBuilt := locale == layout.Source || slices.Contains(layout.Locales, locale); !isBuilt || !site.Generator.Publishes(file, page) {
		own.site = nil
		if IsMarkdown(file) || path.Ext(file) == ".qmd" || path.Ext(file) == ".rst" { // a draft, or a part whose links are meant for the pages that include it
			own.unchecked = Unpublished
		}
		if site.Includes != nil && site.Includes(file) {
			own.partOf = site
		}
		return []View{own}
	}
	if site.Names != nil && !site.Builds(file) { // it only stands among the pages
		own.site = nil
	}
	views := []View{own}
	if locale == layout.Source && layout.Fallback {
		for _, other := range layout.Locales {
			if layout.Find(page, other) == "" {
				own.Locale, own.Fallback = other, true
				views = append(views, own)
			}
		}
	}
	return views
}
