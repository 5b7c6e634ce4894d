package starlight

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"nbcheck/internal/site"
	"nbcheck/internal/site/anchor"
)

// pageIndex holds every page's address, without a final slash.
type pageIndex struct {
	files   map[string]string // by address
	dynamic []string          // what starts the addresses that a [param] in a route may make
}

// addressOf is where a locale publishes a page: at its `slug`, or else at the slugs of its path.
func (s *generator) addressOf(file, page, locale string) string {
	parts := strings.Split(site.Stem(page), "/")
	for i, part := range parts {
		parts[i] = anchor.GitHubSlug(part)
	}
	name := strings.TrimSuffix("/"+path.Join(parts...), "/index")
	if slug := s.FrontMatter(file).Text("slug"); slug != "" {
		_, name = s.layout.CutLocale(strings.Trim(slug, "/"))
		name = strings.TrimPrefix(name, s.layout.Source+"/")
	}
	if locale == s.layout.Source && s.hasRoot {
		locale = ""
	}
	return strings.Trim(path.Join(strings.ToLower(locale), name), "/")
}

func (s *generator) buildIndex() *pageIndex {
	s.ReadAllFrontMatter(s.layout)
	index := &pageIndex{files: map[string]string{}}
	add := func(address, file string) {
		if fixed, _, hasParameter := strings.Cut(address, "["); hasParameter {
			index.dynamic = append(index.dynamic, fixed)
		}
		index.files[address] = file
	}
	for old := range s.values.Section("redirects") {
		add(strings.Trim(old, "/"), "")
	}
	routes := path.Join(s.src, "pages")
	for _, file := range s.Files.Walk(routes) {
		name, _ := site.Below(routes, site.Stem(file))
		add(strings.TrimPrefix(strings.TrimSuffix("/"+name, "/index"), "/"), file)
	}
	for _, own := range s.layout.All() { // the source comes first, and stands in for every translation
		shownIn := []string{own}
		if own == s.layout.Source {
			shownIn = s.layout.All()
		}
		for _, file := range s.layout.Files(own) {
			if page, _, _ := s.layout.Split(file); s.Publishes(file, page) {
				for _, locale := range shownIn {
					index.files[s.addressOf(file, page, locale)] = file
				}
			}
		}
	}
	return index
}

func (s *generator) Follow(from site.View, link site.Link) site.Target {
	absolute := strings.HasPrefix(link.Path, "/")
	byFile := s.Files.FollowOnHost(from.File, link.Path)
	switch {
	case link.IsAbsolute() && !absolute:
		return site.Target{Unchecked: "an alias of the bundler's"}
	case link.Image && !link.HTML && !absolute: // the bundler imports it
		return byFile
	case link.Image && absolute && s.Files.IsFile(path.Join(s.Dir, link.Path)):
		return site.Target{}
	case link.NamesFile() && s.extended: // a plugin may rewrite it
		if site.IsMarkdown(byFile.Wanted) && s.Files.First(site.WithExtensions(site.Stem(byFile.Wanted))...) != "" {
			return site.Target{Unchecked: "a plugin may drop the link's extension, which is not the page's"}
		}
		return byFile
	}
	base := "/" + site.AsPrefix(strings.Trim(s.values.Text("base"), "/"))
	here := s.addressOf(from.File, from.Page, from.Locale)
	if s.values.Text("trailingSlash") != "never" && s.values.Section("build").Text("format") != "file" {
		here = site.AsPrefix(here)
	}
	location := site.Browse(base+here, link.Path)
	if absolute {
		location = site.Browse("/", link.Path)
	}
	address, inside := site.CutBase(location, base)
	switch target := s.Answer(address); {
	case s.values.Computes("base"):
		return target.Unless("the site's config computes its base")
	case inside:
		return target
	case s.extended || location == "/" || s.Answer(location[1:]).File == "":
		return site.Target{Unchecked: site.OutsideSite}
	}
	return site.Target{Fault: "Astro does not put the site's base before a link; start it with `" + base + "`"}
}

func (s *generator) Serve(address string) site.Target {
	index, name := s.index(), site.PageStem(address)
	if s.values.Section("build")["format"] != nil { // pages may be files
		name = strings.TrimSuffix(name, ".html")
	}
	if file, found := index.files[name]; found && file == "" {
		return site.Target{AnchorsUnchecked: site.RedirectedAway}
	}
	public := path.Join(s.public, address)
	if file := cmp.Or(index.files[name], s.Files.First(public, public+".html", public+"/index.html")); file != "" {
		return site.Target{File: file}
	}
	locale, page := s.layout.CutLocale(name)
	page = strings.TrimPrefix(page, s.layout.Source+"/")
	redirects := s.values.Section("redirects")
	switch {
	case slices.ContainsFunc(index.dynamic, func(start string) bool { return strings.HasPrefix(name, start) }):
		return site.Target{Unchecked: "a dynamic route may generate the target"}
	case s.values.Computes("redirects") || redirects.HasMoreKeys():
		return site.Target{Unchecked: "the site's config computes its redirects"}
	case page == "" || name == locale || s.extended && s.pluginMayAdd(page):
		return site.Target{Unchecked: "Astro or a plugin may generate the target"}
	case path.Ext(page) != "" && !site.IsMarkdown(page):
		return s.NotServed(address, public)
	}
	wanted := s.layout.Path(site.Stem(page), s.layout.Source)
	return s.NotServed(address, cmp.Or(s.Files.First(wanted+".mdx"), wanted+".md"))
}

// pluginMayAdd reports whether a page would lie outside the docs' own sections, head one, or lie
// where the config sends a plugin's.
func (s *generator) pluginMayAdd(page string) bool {
	return !s.HasSection(page) || !strings.Contains(page, "/") ||
		slices.ContainsFunc(s.pluginRoutes, func(route string) bool { return site.Holds(strings.Trim(route, "/"), page) })
}
