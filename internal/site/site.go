// Package site knows what a site generator makes of a path, without building the site. It holds
// what all generators share. Each generator is a subpackage with a Loader and a Generator, and
// project/generators.go lists them.
//
// Paths here are clean, slash-separated and relative to the project's root, unless a comment says
// otherwise. A "page" is a file's name without its locale: guide/tea.md for docs/guide/tea.es.md.
// An "address" is the decoded path of a URL below the site's own, with no leading slash.
package site

import (
	"cmp"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/disk"
	"nbcheck/internal/markdown"
	"nbcheck/internal/notebook"
	"nbcheck/internal/site/settings"
	"nbcheck/internal/source"
)

// Site is what one generator's config file describes. Its Loader fills it in.
type Site struct {
	Generator Generator
	Files     *Tree
	Config    string   // the generator's config file
	Dir       string   // where the generator is run
	URL       *url.URL // where it is published, with a path that ends in a slash; nil if unknown
	Dialect   *markdown.Dialect
	Layouts   []*Layout              // one for each folder of pages
	Catalogs  *Catalogs              // nil unless gettext translates its pages
	Output    []string               // folders that the build writes
	Templates []string               // folders whose Markdown is only ever part of other pages
	Themes    []string               // folders of its theme, plugins and static files, which hold no docs
	Scripts   []string               // the files that it adds to every page
	Included  []string               // the configs of other sites, whose pages it builds as its own
	Includes  func(file string) bool // whether a page takes in a file; nil if that is not known
	Sections  func(name string) bool // whether addresses start with a name that no source has; may be nil
	Entries   []Entry
	Names     *Names       // nil unless its pages refer to each other by name
	Problems  diag.Verdict // what is wrong with the config, or cannot be read from it

	Unchecked        string // why no link may be called broken here: the config is not fully known
	AnchorsUnchecked string // why no anchor may
	// SharedHost says that the URL's host serves more than this site, or is only a placeholder.
	SharedHost bool
	// Tentative says that only a marker file stands for the site, so another may claim its pages.
	Tentative bool

	hostRules  func() *hostRules
	themeWords func() map[string]bool
	answers    disk.Memo[Target] // by address
}

// Generator is all that differs from one site generator to the next. Its methods are called
// concurrently.
type Generator interface {
	// Publishes reports whether the built site shows a document of one of the site's layouts.
	Publishes(file, page string) bool
	// Follow resolves a link that has a path, and no scheme or host.
	Follow(from View, link Link) Target
	// Serve tells what the built site has at an address.
	Serve(address string) Target
	// MayAddAnchor says why the build may give a page an id beyond the known ones, or returns "".
	// Each of those is given as its anchor.WordsOf.
	MayAddAnchor(file, fragment string, known []string) string
}

// Names is how a site's pages refer to each other by more than their paths, as with Sphinx's labels.
type Names struct {
	Builds   func(file string) bool // whether a file is one of those pages
	Includes func(file string) bool // whether one of them takes a file in
	// Judge resolves the references in a page. isBuilt tells the files that the project says a build writes.
	Judge func(doc *notebook.Document, isBuilt func(file string) bool) diag.Verdict
	// MayWrite says why the build may write a file that is missing, or returns "".
	MayWrite func(file string) string
}

// Builds reports whether a file is a page that others can name. The site may be nil.
func (s *Site) Builds(file string) bool { return s != nil && s.Names != nil && s.Names.Builds(file) }

// Entry is a place where a site's config names a page, such as an item of MkDocs' nav.
type Entry struct {
	Key     string // the config's key that holds it
	Written string
	Text    *source.Text // the config file
	Span    diag.Span
	// Resolve returns where it leads, and the fragment that must exist there.
	Resolve func() (Target, string)
}

// Owns returns the layout that holds a file, with the file's page and locale.
func (s *Site) Owns(file string) (layout *Layout, page, locale string) {
	for _, layout := range s.Layouts {
		if page, locale, ok := layout.Split(file); ok {
			return layout, page, locale
		}
	}
	return nil, "", ""
}

// AddLayout gives the site a folder of pages.
func (s *Site) AddLayout(layout *Layout) {
	layout.Site = s
	s.Layouts = append(s.Layouts, layout)
}

// FrontMatter returns a page's front matter.
func (s *Site) FrontMatter(file string) settings.Map { return s.Files.frontMatter(file, s.Dialect) }

// Path resolves a path that the site's config gives, or its default.
func (s *Site) Path(given, otherwise string) string {
	if filepath.IsAbs(given) {
		return disk.Rel(s.Files.root, given)
	}
	return path.Join(s.Dir, filepath.ToSlash(cmp.Or(given, otherwise)))
}

// codeHosts show repositories, and serve no site, whatever a config says.
var codeHosts = []string{"github.com", "gitlab.com", "codeberg.org", "bitbucket.org"}

// SetURL records where the site is published, if the text says so.
func (s *Site) SetURL(text string) {
	address, err := url.Parse(strings.TrimSpace(text))
	if err != nil || address.Host == "" || slices.Contains(codeHosts, strings.ToLower(address.Host)) {
		return
	}
	address.Host = strings.ToLower(address.Host)
	address.Path = strings.TrimSuffix(address.Path, "/") + "/"
	s.URL = address
	// An owner's Pages site shares its host with each of their projects.
	s.SharedHost = address.Path == "/" && (strings.HasSuffix(address.Host, ".github.io") || strings.HasSuffix(address.Host, ".gitlab.io"))
}

// HasPlaceholderURL reports whether the site still has the URL that its generator's template gave it.
func (s *Site) HasPlaceholderURL() bool {
	return s.URL != nil && s.URL.Path == "/" && strings.Contains("."+s.URL.Host, ".example.")
}

const unreadableConfig = "the site's config cannot be read: %s; until it is mended, the site's links and translations are not judged"

// ReadScript reads a config that is JavaScript or TypeScript: its tokens, and what it exports.
func (s *Site) ReadScript() (settings.Script, settings.Map) {
	content, err := s.Files.Read(s.Config)
	if err != nil {
		s.Unreadable(diag.FileStart(s.Files.Abs(s.Config)), unreadableConfig, err)
	}
	return settings.Lex(content), settings.Exported(s.Config, s.Files.Read)
}

// ReadConfig reads a file of settings. What keeps it from being read is a problem of the site.
func (s *Site) ReadConfig(file string) settings.File {
	content, err := s.Files.Read(file)
	parsed, fault := settings.Parse(source.File(s.Files.Abs(file), content))
	if err != nil {
		fault = &settings.Fault{At: diag.FileStart(s.Files.Abs(file)), Cause: err.Error()}
	}
	if fault != nil {
		s.Unreadable(fault.At, unreadableConfig, fault.Cause)
	}
	return parsed
}

// Unreadable records a fault in the site's config, after which its links cannot be trusted.
func (s *Site) Unreadable(at diag.Location, format string, args ...any) {
	s.Problems.Findings = append(s.Problems.Findings, diag.Findingf(diag.Unreadable, at, "", format, args...))
	s.Unchecked = "the site's config has a fault"
}

// NotModelled records that the site cannot be known without running something. The cause is said
// once, with its remedy, and each link that seems broken is counted under the short reason.
func (s *Site) NotModelled(reason, cause string) {
	s.Unchecked = reason
	s.Problems.Unchecked = append(s.Problems.Unchecked, diag.UncheckedAt(diag.FileStart(s.Files.Abs(s.Config)), "site config", cause))
}
