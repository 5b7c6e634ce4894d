// Package links resolves links and anchors offline, in each locale, as the site's generator would.
//
// Files are resolved as documents arrive. Anchors wait for Finish, when the pages that they point
// at have been seen, so that no page is parsed twice.
package links

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"nbcheck/internal/config"
	"nbcheck/internal/diag"
	"nbcheck/internal/disk"
	"nbcheck/internal/markdown/mkdocs"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outline"
	"nbcheck/internal/project"
	"nbcheck/internal/site"
	"nbcheck/internal/site/anchor"
)

// Checker collects the links of documents, and judges them.
type Checker struct {
	project   *project.Project
	published func() []publishedSite
	onGitHub  disk.Memo[anchor.Set] // the ids that GitHub gives to sites' pages
	words     disk.Memo[[]string]   // of the ids of pages that lack an anchor
	defining  disk.Memo[bool]       // whether a changelog defines a label
	templated disk.Memo[bool]       // whether a page leaves a label to a template

	mutex     sync.Mutex
	anchors   map[string]*outline.Anchors // by path from the root
	pending   []pending
	verdict   diag.Verdict
	sites     map[*site.Site]bool     // those that were met; true if their config was among the documents
	includers map[string][]includer   // for each file whose text stands in other pages, those pages
	indexes   map[*site.Site]*idIndex // begun when a label is first looked for
}

// pending is a link that is broken, or whose anchor is still to be looked up.
type pending struct {
	at       diag.Location
	document string // in which it was read; at can be in a file that this includes
	noun     string // what messages call it
	written  string
	parsed   site.Link
	fragment string
	readings []reading // the first is in the document's own locale
	joined   *pending  // what it would be with the start of the next line, where that may belong to it

	headingIn *site.Site // for a label with no definition, the site in which any anchor would serve
}

// reading is where a link leads in one locale.
type reading struct {
	site.Target
	fallbackFor string // the locale, if it shows the document for want of a translation
}

// New returns a checker for a project's documents.
func New(p *project.Project) *Checker {
	c := &Checker{
		project: p, anchors: map[string]*outline.Anchors{},
		sites: map[*site.Site]bool{}, includers: map[string][]includer{}, indexes: map[*site.Site]*idIndex{},
	}
	c.published = sync.OnceValue(c.findPublished)
	return c
}

// Add reads a document's links. Aliases are its other paths, through symbolic links. It is safe
// for concurrent use, and keeps none of the document.
func (c *Checker) Add(doc *notebook.Document, aliases ...string) {
	r := c.read(doc)
	for _, alias := range aliases { // a README that is also the site's index is read both ways
		if isPage(doc) && c.project.Sites.Of(c.project.Rel(alias)) != nil {
			page := c.read(c.project.Load(project.File{Path: alias}))
			page.includes = append(page.includes, doc.Path)
			page.commit()
		} else if shown := c.project.Rel(alias); isPage(doc) && shown == path.Base(shown) { // the repository's front page
			c.mutex.Lock()
			c.includers[r.file] = append(c.includers[r.file], includer{file: shown})
			c.mutex.Unlock()
		}
	}
	for _, text := range outline.Written(doc) {
		r.scan(text)
	}
	r.commit()
}

// Finish judges what was added. With whole, that is the entire project, and every site's config
// is judged too.
func (c *Checker) Finish(whole bool) diag.Verdict {
	if whole {
		for _, s := range c.project.Sites.All() {
			c.sites[s] = true
		}
		maps.DeleteFunc(c.sites, func(s *site.Site, _ bool) bool { return c.project.IsApart(s.Config) })
	}
	for _, s := range slices.SortedFunc(maps.Keys(c.sites), func(a, b *site.Site) int { return strings.Compare(a.Config, b.Config) }) {
		c.verdict.Merge(s.Problems)
		c.countUnknownExtensions(s)
		if c.sites[s] {
			c.addEntries(s)
		}
	}
	c.verdict.Checked.Links += len(c.pending)           // judge takes off those that it cannot decide
	c.pending = slices.DeleteFunc(c.pending, c.isSound) // most are, and need no sorting
	slices.SortFunc(c.pending, func(a, b pending) int {
		return cmp.Or(strings.Compare(a.at.Path, b.at.Path), a.at.Line-b.at.Line, a.at.Column-b.at.Column, strings.Compare(a.document, b.document))
	})
	reported := map[diag.Location]bool{} // a snippet's link is read in each page that includes it
	for _, link := range c.pending {
		if !reported[link.at] {
			findings := c.judge(link)
			c.verdict.Findings, reported[link.at] = append(c.verdict.Findings, findings...), len(findings) > 0
		}
	}
	return c.verdict
}

func (c *Checker) countUnknownExtensions(s *site.Site) {
	for _, name := range c.unknownExtensions(s) {
		reason := "`" + name + "` is unknown, and may change links or anchors; if it does not, list it under `site.harmless-extensions` in " + config.FileName
		c.verdict.Unchecked = append(c.verdict.Unchecked, diag.Unchecked{What: "Markdown extension", Reason: reason, Count: 1, Path: c.project.Abs(s.Config), Line: 1, Strict: true})
	}
}

func (c *Checker) unknownExtensions(s *site.Site) []string {
	if s == nil {
		return nil
	}
	return slices.DeleteFunc(mkdocs.UnknownExtensions(s.Dialect), func(name string) bool {
		return slices.Contains(c.project.Config.Site.HarmlessExtensions, name)
	})
}

// addEntries adds the pages that a site's config names.
func (c *Checker) addEntries(s *site.Site) {
	for _, entry := range s.Entries {
		target, fragment := entry.Resolve()
		if target.Exists() && fragment == "" {
			c.verdict.Checked.Links++
		} else {
			c.pending = append(c.pending, pending{
				at: entry.Text.Locate(entry.Span.Start, entry.Span.End), document: s.Config, noun: entry.Key + " entry",
				written: entry.Written, fragment: fragment, readings: []reading{{Target: target}},
			})
		}
	}
}
