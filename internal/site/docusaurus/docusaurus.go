// Package docusaurus models Docusaurus 2 and 3. Its config is a program, so only values that are
// written out are read; where one is computed, the convention stands in.
package docusaurus

import (
	"cmp"
	"encoding/json"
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
	source        string
	locales       []string
	localeFolders []string // under i18n, built or not

	docs          []*site.Layout            // the current docs, and then each version and further instance
	excluded      map[*site.Layout][]string // globs of pages; all, in a version that versions.json no longer lists
	blog, pages   *site.Layout
	redirects     []string // the addresses that plugin-client-redirects is given
	generates     bool     // a plugin may add routes
	extended      bool     // it has a plugin from elsewhere, which may add routes beside the docs
	editsHeadings bool     // a plugin sees each page before its ids are made
	editsLinks    bool     // a plugin may define the name of an object as a label
	trailingSlash bool
	index         func() *pageIndex
	categorySlugs func() []string
}

// Load reads the site in a folder.
func Load(at site.Folder) []*site.Site {
	names := at.Matching(func(name string) bool { return strings.HasPrefix(name, "docusaurus.config.") })
	if len(names) == 0 {
		return nil
	}
	d := &generator{Site: at.NewSite(path.Join(at.Dir, names[0]), markdown.Docusaurus), excluded: map[*site.Layout][]string{}}
	d.Generator, d.index, d.categorySlugs = d, sync.OnceValue(d.buildIndex), sync.OnceValue(d.findCategorySlugs)
	code, values := d.ReadScript()
	d.Dialect.MDX = cmp.Or(values.Section("markdown").Text("format"), "mdx") == "mdx"
	d.Dialect.KeepsCase = values.Section("markdown").Section("anchors").Flag("maintainCase", false)
	d.Output = []string{path.Join(d.Dir, "build"), path.Join(d.Dir, ".docusaurus")}
	d.Templates = []string{path.Join(d.Dir, "src"), path.Join(d.Dir, "plugins")}
	if base := values.Text("baseUrl"); base != "" {
		d.SetURL(strings.TrimSuffix(values.Text("url"), "/") + base)
		d.SharedHost = d.SharedHost || d.HasPlaceholderURL()
	}
	d.trailingSlash, d.redirects = values.Flag("trailingSlash", false), code.TextsOf("from")
	d.editsHeadings, d.editsLinks = code.Mentions("beforeDefaultRemarkPlugins"), code.Mentions("remarkPlugins")
	d.generates = code.Mentions("createRedirects", "addRoute", "openapi", "redocusaurus", "typedoc", "remote-content")
	for _, options := range optionsOf(values.List("plugins"), "client-redirects") { // they may be in another file
		for _, item := range options.List("redirects") {
			from := settings.AsMap(item).Texts("from")
			d.redirects, d.generates = append(d.redirects, from...), d.generates || len(from) == 0
		}
	}
	d.extended = slices.ContainsFunc(values.List("plugins"), func(item any) bool {
		return !strings.HasPrefix(settings.AsText(append(settings.AsList(item), nil)[0]), "@docusaurus/")
	})
	d.layOut(values)
	if values == nil || values.Computes("presets") && values["presets"] != nil {
		d.NotModelled("the site's config is computed", "only running `"+d.Config+"` would tell where its pages are; write `presets` out in it")
	}
	return []*site.Site{d.Site}
}

// optionsOf returns the options of each preset or plugin whose name ends in a suffix.
func optionsOf(list []any, suffix string) []settings.Map {
	var all []settings.Map
	for _, item := range list {
		if entry := append(settings.AsList(item), nil, nil); strings.HasSuffix(settings.AsText(entry[0]), suffix) {
			all = append(all, settings.AsMap(entry[1]))
		}
	}
	return all
}

// layOut makes a layout of each folder of content, with its counterparts under i18n.
func (d *generator) layOut(values settings.Map) {
	folder, i18n := path.Join(d.Dir, "i18n"), values.Section("i18n")
	d.localeFolders = slices.DeleteFunc(d.Files.Names(folder), func(name string) bool { return !d.Files.IsFolder(path.Join(folder, name)) })
	d.source, d.locales = cmp.Or(i18n.Text("defaultLocale"), "en"), i18n.Texts("locales")
	if len(d.locales) == 0 || len(d.locales) < len(i18n.List("locales")) { // some are computed
		d.locales = slices.Concat(d.locales, d.localeFolders)
	}
	var preset settings.Map
	for _, options := range optionsOf(values.List("presets"), "") {
		preset = options.Merged(preset)
	}
	if preset.Flag("docs", true) {
		d.addDocs(preset.Section("docs"))
	}
	for _, options := range optionsOf(values.List("plugins"), "content-docs") {
		d.addDocs(options)
	}
	if blog := preset.Section("blog"); preset.Flag("blog", true) {
		d.blog = d.add(cmp.Or(blog.Text("path"), "blog"), "blog", cmp.Or(blog.Text("routeBasePath"), "blog"))
		d.blog.Optional = true
	}
	d.pages = d.add("src/pages", "pages", "")
	d.pages.Optional = true
}

// partials are what a plugin leaves out, unless it is given an `exclude` of its own.
var partials = []string{"**/_*", "**/_*/**"}

// add makes the layout of a folder, given the plugin's folder under each locale.
func (d *generator) add(dir, translated, route string) *site.Layout {
	layout := site.NewLayout(d.Files, d.source, d.locales, d.localeFolders, func(locale string) []site.Form {
		if locale == d.source {
			return []site.Form{site.InFolder(path.Join(d.Dir, dir))}
		}
		return []site.Form{site.InFolder(path.Join(d.Dir, "i18n", locale, "docusaurus-plugin-content-"+translated))}
	})
	layout.Fallback, layout.Route, d.excluded[layout] = true, site.AsPrefix(strings.Trim(route, "/")), partials
	d.AddLayout(layout)
	return layout
}

// addDocs adds an instance of the docs plugin, with each of its versions.
func (d *generator) addDocs(options settings.Map) {
	prefix, plugin := "", "docs" // of the files and folders of its versions, and of its translations
	if id := cmp.Or(options.Text("id"), "default"); id != "default" {
		prefix, plugin = id+"_", "docs-"+id
	}
	var versions []string
	list, _ := d.Files.Read(path.Join(d.Dir, prefix+"versions.json"))
	_ = json.Unmarshal([]byte(list), &versions) // a site need not have versions
	last := cmp.Or(options.Text("lastVersion"), append(versions, "current")[0])
	byVersion := options.Section("versions")
	addVersion := func(dir, folder, version, route string) *site.Layout {
		given := byVersion.Section(version)
		if version == last {
			route = ""
		}
		if given["path"] != nil && !given.Computes("path") {
			route = given.Text("path")
		}
		base := "docs"
		if given, written := options["routeBasePath"].(string); written {
			base = given
		}
		layout := d.add(dir, plugin+"/"+folder, path.Join(base, route))
		d.generates = d.generates || given.Computes("path")
		if globs := options.Texts("exclude"); len(globs) > 0 && len(globs) == len(options.List("exclude")) {
			d.excluded[layout] = globs
		} else { // what is computed is mostly the default
			d.excluded[layout] = slices.Concat(globs, partials)
		}
		return layout
	}
	d.docs = append(d.docs, addVersion(cmp.Or(options.Text("path"), "docs"), "current", "current", "next"))
	for _, folder := range d.Files.Names(path.Join(d.Dir, prefix+"versioned_docs")) {
		version := strings.TrimPrefix(folder, "version-")
		layout := addVersion(prefix+"versioned_docs/"+folder, folder, version, version)
		layout.Optional, layout.Old = true, version != last && slices.Index(versions, version) > 0
		if slices.Contains(versions, version) {
			d.docs = append(d.docs, layout)
		} else {
			d.excluded[layout] = []string{"**"}
		}
	}
	d.generates = d.generates || byVersion.HasMoreKeys() || options.Computes("lastVersion") || options.Computes("versions")
}

func (d *generator) MayAddAnchor(file, fragment string, known []string) string {
	if d.editsLinks && known == nil && strings.Contains(fragment, ".") {
		return "a plugin may resolve it"
	}
	if d.editsHeadings && (d.Dialect.KeepsCase || fragment == strings.ToLower(fragment)) {
		page := d.Files.Page(file)
		return cmp.Or(page.MayBeReworded(fragment, known), page.MayBeIncluded(fragment))
	}
	return ""
}
