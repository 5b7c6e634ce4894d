package links

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/disk"
	"nbcheck/internal/lazy"
	"nbcheck/internal/site"
	"nbcheck/internal/site/settings"
	"nbcheck/internal/source"
)

// publishedSite is a site whose URL is known.
type publishedSite struct {
	*site.Site
	host, base string // the host has no "www."
}

// findPublished lists the sites, the longest path first, so that a site within another wins.
func (c *Checker) findPublished() []publishedSite {
	var sites []publishedSite
	for _, s := range c.project.Sites.All() {
		if s.URL != nil {
			sites = append(sites, publishedSite{s, strings.TrimPrefix(s.URL.Host, "www."), s.Base()})
		}
	}
	slices.SortStableFunc(sites, func(a, b publishedSite) int { return len(b.URL.Path) - len(a.URL.Path) })
	return sites
}

// within returns what follows the host in a URL, if that is the site's host and under its path.
func (s publishedSite) within(address string) (rest string, ok bool) {
	scheme, rest, found := strings.Cut(address, "//")
	if !found || scheme != "http:" && scheme != "https:" {
		return "", false
	}
	rest = strings.TrimPrefix(rest, "www.")
	if len(rest) < len(s.host) || !strings.EqualFold(rest[:len(s.host)], s.host) {
		return "", false
	}
	rest = rest[len(s.host):]
	location, _ := splitURL(rest)
	return rest, strings.HasPrefix(location+"/", s.base)
}

func (s publishedSite) holds(address string) bool {
	_, ok := s.within(address)
	return ok
}

// resolveURL makes a link of a whole URL, if one of the project's sites publishes it.
func (r *reader) resolveURL(address string) (pending, bool) {
	for _, s := range r.published() {
		if rest, ok := s.within(address); ok {
			location, fragment := splitURL(rest)
			if target, inside := s.Published(cmp.Or(location, "/")); inside {
				if r.isHostedApart(location, target) || r.leavesOwnSite(s, location, target) {
					target = site.Target{Unchecked: "the host may serve such a file from elsewhere"}
				} else if target.Fault != "" {
					target = target.Unless(s.MayRedirect())
				}
				return pending{noun: "link", written: strings.Clone(address), fragment: strings.Clone(fragment), readings: []reading{{Target: target}}}, true
			}
		}
	}
	return pending{}, false
}

var (
	download  = lazy.Regexp(`(?i)\.(png|jpe?g|gif|svg|webp|mp4|webm|pdf|zip|gz|tgz|whl|exe)$`)
	installer = lazy.Regexp(`^/(install|get)[-\w]*\.(sh|ps1|py)$`)
	shortcut  = lazy.Regexp(`/(helm-)?charts/?$|^/(chat|discord|donate|forum|github|matrix|newsletter|slack|sponsor|survey|twitter|youtube|zulip)/?$`)
)

// isHostedApart reports whether a missing target is of a kind that hosts serve beside the built site: an
// installer, a repository of charts, a short link to another service, or a picture or a download whose whole folder is missing too.
func (c *Checker) isHostedApart(location string, target site.Target) bool {
	return target.Fault != "" && (installer().MatchString(location) || shortcut().MatchString(location) ||
		download().MatchString(target.Wanted) && !disk.IsFolder(c.project.Abs(path.Dir(target.Wanted))))
}

// leavesOwnSite reports whether a site's page spells out the host to reach into a folder that the site
// lacks altogether. Its links to the site's own pages need no host, so that is another service's.
func (r *reader) leavesOwnSite(s publishedSite, location string, target site.Target) bool {
	layout, page, _ := s.Owns(target.Wanted)
	if layout == nil { // a static file
		page = strings.TrimPrefix(location, s.URL.Path)
	}
	return target.Wanted != "" && strings.Contains(strings.TrimSuffix(page, "/index.md"), "/") && !s.HasSection(page) &&
		!disk.IsFolder(r.project.Abs(path.Dir(target.Wanted))) && r.project.Sites.Of(r.file) == s.Site
}

// scan finds links into the published site anywhere in a text.
func (r *reader) scan(text *source.Text) {
	for offset := 0; ; {
		found := strings.Index(text.Value[offset:], "://")
		if found < 0 || len(r.published()) == 0 {
			return
		}
		start := offset + found
		offset = start + len("://")
		scheme := strings.TrimSuffix(text.Value[:start], "s")
		if !strings.HasSuffix(scheme, "http") || !r.startsWithHost(text.Value[offset:]) {
			continue
		}
		start = len(scheme) - len("http")
		offset = start + urlLength(text.Value[start:])
		r.addURL(text, diag.Span{Start: start, End: offset})
	}
}

func (r *reader) startsWithHost(text string) bool {
	text = strings.TrimPrefix(text, "www.")
	return slices.ContainsFunc(r.published(), func(s publishedSite) bool {
		return len(text) >= len(s.host) && strings.EqualFold(text[:len(s.host)], s.host)
	})
}

var testSource = lazy.Regexp(`(?:^|/)(?:test_[^/]*$|testdata/|fixtures/)|[._-](?:test|spec)\.\w+$|Tests?\.\w+$`)

// namesBase matches the assignment of a URL that a program goes on to extend.
var namesBase = lazy.Regexp(`(?i)(base|prefix)_?(ur[il])?"? *:?= *["'\x60]$`)

const baseReach = 24 // bytes

// addURL resolves the URL in a span, which may end in the sentence's punctuation.
func (r *reader) addURL(text *source.Text, span diag.Span) {
	raw, after := text.Value[span.Start:span.End], text.Value[span.End:]
	address := trimPunctuation(text.Value[:span.Start], raw)
	if more, continued := adjacentString(after); continued && !strings.Contains(more, "://") && !r.isConfig() {
		address = trimPunctuation("", raw+more)
	}
	link, ours := r.resolveURL(address)
	if !ours {
		return
	}
	if r.isSetting(address) {
		return
	}
	if isTemplate(raw, after) || r.isText && namesBase().MatchString(text.Value[max(span.Start-baseReach, 0):span.Start]) {
		r.count(text, span, site.Templated)
		return
	}
	if r.isText && testSource().MatchString(r.file) && link.readings[0].Fault != "" {
		link.readings[0].Target = site.Target{Unchecked: "in a test, which may make URLs up"}
	}
	if path.Base(r.file) == "llms-full.txt" {
		link.readings[0].Target = site.Target{Unchecked: "a tool copies the site's pages into that file"}
	}
	if more, ok := nextWord(after); ok && !strings.Contains(more, "://") {
		if joined, _ := r.resolveURL(trimPunctuation("", raw+more)); joined.readings != nil && joined.readings[0].Fault == "" && joined.written != address {
			link.joined = &joined
		}
	}
	r.keep(link, text, diag.Span{Start: span.Start, End: span.Start + min(len(address), len(raw))})
}

// isSetting reports whether a URL is a config's statement of where the site is, and no link.
func (r *reader) isSetting(address string) bool {
	return r.isConfig() && slices.ContainsFunc(r.published(), func(s publishedSite) bool {
		rest, _ := s.within(address)
		return strings.TrimSuffix(rest, "/")+"/" == s.URL.Path
	})
}

func (r *reader) isConfig() bool {
	return slices.Contains(settings.Extensions, path.Ext(r.file))
}
