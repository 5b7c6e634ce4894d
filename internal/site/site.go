// Package site knows what a site generator makes of a path, without building the site.
//
// Paths here are clean, slash-separated and relative to the project's root, unless a comment says
// otherwise. A "page" is a file's name without its locale: guide/tea.md for docs/guide/tea.es.md.
// An "address" is the decoded path of a URL below the site's own, with no leading slash.
package site

import (
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"

	"nbcheck/internal/diag"
	"nbcheck/internal/markdown"
	"nbcheck/internal/source"
)

// Site is what one generator's config file describes.
type Site struct {
	Config   string   // the generator's config file
	URL      *url.URL // where it is published, with a path that ends in a slash; nil if unknown
	Dialect  *markdown.Dialect
	Problems diag.Verdict // what is wrong with the config, or cannot be read from it
	Entries  []Entry

	files     *tree
	dir       string
	output    []string // folders that the build writes
	layouts   []*Layout
	included  []string // the configs of other sites, whose pages it builds as its own
	generator generator
	doubt     string // why no link may be called broken here: the config is not fully known
	loose     string // why no anchor may
	// sharedHost says that the URL's host serves more than this site, or is only a placeholder.
	sharedHost bool

	hostRules func() *hostRules
	answers   sync.Map // by address, of Target
}

// generator is what differs from one site generator to the next.
type generator interface {
	// publishes reports whether the build turns a file of one of the site's layouts into a page.
	publishes(file, page string) bool
	// follow resolves a link that has a path, and no scheme or host.
	follow(from View, link Link) Target
	// serve tells what the built site has at an address.
	serve(address string) Target
}

// Entry is a place where a site's config names a page, such as an item of MkDocs' nav.
type Entry struct {
	Key     string // the config's key that holds it
	Written string
	Text    *source.Text // the config file
	Span    diag.Span
	// Resolve returns where it leads, and the fragment that must exist there.
	Resolve func() (Target, string)
}

// Link is a link without its fragment.
type Link struct {
	Path      string // decoded; empty for a link within a page
	HTML      bool   // from raw HTML, which generators leave as it is
	Image     bool
	Shortcode bool   // the argument of Hugo's ref or relref
	Locale    string // the shortcode's lang
}

// Target is where a link leads. With neither a Fault nor a Doubt, it exists.
type Target struct {
	File  string // the source of what it shows; empty for a folder or a theme's file
	Loose string // why the built page may have anchors that File does not show

	Fault  string // why the link is broken, as the rest of a message
	Wanted string // with a Fault: the file whose existence would mend it, if one would
	Doubt  string // why it cannot be judged
}

// Exists reports whether the link is known to lead somewhere.
func (t Target) Exists() bool { return t.Fault == "" && t.Doubt == "" }

// View is a file as one locale of its site shows it, or as the repository's host does.
type View struct {
	File   string
	Locale string
	// Fallback says that File stands in for a translation which Locale lacks.
	Fallback bool

	files  *tree
	site   *Site   // nil outside a site
	layout *Layout // the site's layout that holds File
	page   string
	doubt  string // why no link may be called broken here
}

// Follow resolves a link that has no scheme or host.
func (v View) Follow(link Link) Target {
	var target Target
	switch {
	case link.Path == "":
		target = Target{File: v.File}
	case v.site == nil:
		target = followOnHost(v.files, v.File, link.Path)
		if target.Fault != "" && v.doubt == "" && !link.namesFile() && v.files.isForGenerator(v.File) {
			return Target{Doubt: unknownGenerator}
		}
	default:
		target = v.site.generator.follow(v, link)
	}
	if v.site != nil && target.Loose == "" {
		target.Loose = v.site.loose
	}
	return target.doubting(v.doubt)
}

// doubting turns a fault into a doubt, and loosens a page's anchors, if there is a reason to.
func (t Target) doubting(reason string) Target {
	switch {
	case reason == "" || t.Doubt != "":
	case t.Fault != "":
		return Target{Doubt: reason}
	default:
		t.Loose = reason
	}
	return t
}

// owns returns the layout that holds a file, with the file's page and locale.
func (s *Site) owns(file string) (layout *Layout, page, locale string) {
	for _, layout := range s.layouts {
		if page, locale, ok := layout.Split(file); ok {
			return layout, page, locale
		}
	}
	return nil, "", ""
}

func (s *Site) frontMatter(file string) settings { return s.files.frontMatter(file, s.Dialect) }

// setURL records where the site is published, if the text says so.
func (s *Site) setURL(text string) {
	address, err := url.Parse(strings.TrimSpace(text))
	if err != nil || address.Host == "" {
		return
	}
	address.Host = strings.ToLower(address.Host)
	address.Path = strings.TrimSuffix(address.Path, "/") + "/"
	s.URL = address
	// An owner's Pages site shares its host with each of their projects.
	s.sharedHost = address.Path == "/" && (strings.HasSuffix(address.Host, ".github.io") || strings.HasSuffix(address.Host, ".gitlab.io"))
}

const unreadableConfig = "the site's config cannot be read: %s; until it is mended, the site's links and translations are not judged"

// unreadable records a fault in the site's config, after which its links cannot be trusted.
func (s *Site) unreadable(at diag.Location, format string, args ...any) {
	s.Problems.Findings = append(s.Problems.Findings, diag.Findingf(diag.Unreadable, at, "", format, args...))
	s.doubt = "the site's config has a fault"
}

// unknown records that part of the site's config cannot be known without running something.
func (s *Site) unknown(reason string) {
	s.Problems.Unchecked = append(s.Problems.Unchecked, diag.Unchecked{What: "site config", Reason: reason, Count: 1, Path: s.files.abs(s.Config)})
}

// markdownExtensions are the endings that generators take for Markdown.
var markdownExtensions = []string{".md", ".markdown", ".mdown", ".mkdn", ".mkd", ".mdx"}

func isMarkdown(file string) bool {
	return slices.Contains(markdownExtensions, strings.ToLower(path.Ext(file)))
}

// withExtensions returns each stem with each ending of a Markdown file.
func withExtensions(stems ...string) []string {
	var files []string
	for _, stem := range stems {
		for _, extension := range markdownExtensions {
			files = append(files, stem+extension)
		}
	}
	return files
}
