// Package starlight models Starlight, Astro's theme for docs. Astro leaves links as they are
// written, so each is a URL.
package starlight

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"nbcheck/internal/markdown"
	"nbcheck/internal/site"
	"nbcheck/internal/site/settings"
)

type generator struct {
	*site.Site
	layout       *site.Layout
	values       settings.Map // Astro's
	src, public  string
	hasRoot      bool     // the source's addresses have no locale
	extended     bool     // a plugin may add routes, or rewrite links
	pluginRoutes []string // what the options of plugins give as the start of their addresses
	index        func() *pageIndex
}

var pageExtensions = slices.Concat(markdown.FileExtensions, []string{".mdx", ".mdoc"})

// Load reads the site in a folder. An Astro site without Starlight is left to the generic loader.
func Load(at site.Folder) []*site.Site {
	names := at.Matching(func(name string) bool { return strings.HasPrefix(name, "astro.config.") })
	if len(names) == 0 {
		return nil
	}
	s := &generator{Site: at.NewSite(path.Join(at.Dir, names[0]), markdown.GitHub)}
	code, values := s.ReadScript()
	s.values, s.pluginRoutes = values, slices.Concat(code.TextsOf("base"), code.TextsOf("prefix"))
	integrations := s.values.List("integrations")
	own := slices.IndexFunc(integrations, func(item any) bool {
		call, _ := item.(settings.Call)
		return call.Name == "starlight"
	})
	if own < 0 {
		return nil
	}
	options := settings.AsMap(integrations[own].(settings.Call).Argument)
	s.Generator, s.index = s, sync.OnceValue(s.buildIndex)
	s.src, s.public = s.Path(s.values.Text("srcDir"), "src"), s.Path(s.values.Text("publicDir"), "public")
	s.Output, s.Templates = []string{s.Path(s.values.Text("outDir"), "dist")}, []string{s.src}
	s.extended = len(integrations) > 1 || options == nil || options["plugins"] != nil || s.values["markdown"] != nil
	s.layOut(options)
	return []*site.Site{s.Site}
}

// layOut gives each locale its folder. The root locale has none, and is named for its language.
func (s *generator) layOut(options settings.Map) {
	dir, given := path.Join(s.src, "content/docs"), options.Section("locales")
	locales := slices.DeleteFunc(slices.Sorted(maps.Keys(given)), func(name string) bool { return name == "root" || given.Section(name) == nil })
	isComputed := options == nil || options.Computes("locales") || given.HasMoreKeys()
	if isComputed {
		locales = slices.DeleteFunc(s.Files.Names(dir), func(name string) bool { return !site.LooksLikeLocale(name) || !s.Files.IsFolder(path.Join(dir, name)) })
	}
	source := options.Text("defaultLocale")
	if !slices.Contains(locales, source) {
		source = cmp.Or(given.Section("root").Text("lang"), "en")
	}
	s.hasRoot = !slices.Contains(locales, source)
	folderOf := func(locale string) string { // an address is in lower case, and its folder need not be
		names := append(s.Files.Names(dir), locale)
		return names[slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, locale) })]
	}
	forms := site.FolderForms(s.Files, dir, folderOf(source))
	s.layout = site.NewLayout(s.Files, source, locales, nil, func(locale string) []site.Form { return forms(folderOf(locale)) })
	s.layout.Fallback, s.layout.Inferred, s.layout.Pair = true, isComputed, s.pair
	s.AddLayout(s.layout)
}

func (s *generator) Publishes(file, page string) bool {
	isPartial := strings.HasPrefix(path.Base(page), "_")
	return slices.Contains(pageExtensions, path.Ext(file)) && !isPartial && !s.FrontMatter(file).Flag("draft", false)
}

func (s *generator) MayAddAnchor(file, fragment string, _ []string) string {
	page := s.Files.Page(file)
	return cmp.Or(page.MayBeOrnamented(fragment), page.MayBeAdded(fragment))
}

// pair matches pages by their names without an extension.
func (s *generator) pair(file, locale string) string {
	page, _, _ := s.layout.Split(file)
	for _, extension := range pageExtensions {
		if paired := s.layout.Find(site.Stem(page)+extension, locale); paired != "" {
			return paired
		}
	}
	return ""
}
